"""The pipeline's tests, as they are written for Airflow."""

from datetime import UTC, datetime
from unittest import mock

import pytest
from airflow.models import DagBag
from airflow.utils.dag_cycle_tester import check_cycle
from airflow.utils.state import DagRunState, TaskInstanceState


@pytest.fixture
def dag():
    bag = DagBag(include_examples=False)
    assert bag.import_errors == {}
    return bag.get_dag("orders")


def test_the_tasks_are_in_a_row(dag):
    check_cycle(dag)
    assert [task.task_id for task in dag.topological_sort()] == ["extract", "load", "check", "export"]


def test_the_load_replaces_its_day(dag):
    load = dag.get_task("load")
    load.render_template_fields({"ds": "2026-02-01", "ti": mock.Mock(xcom_pull=lambda **_: [{"id": 1, "cents": 5}])})
    assert "DELETE FROM orders WHERE day = '2026-02-01'" in load.sql
    assert "VALUES ('2026-02-01', 1, 5)" in load.sql


def test_the_extract_reads_all_pages(dag):
    extract = dag.get_task("extract")
    extract.render_template_fields({"ds": "2026-02-01"})
    assert len(extract.execute({})) == 3


def test_the_export_writes_a_line_for_each_order():
    import orders

    with mock.patch("orders.PostgresHook") as postgres, mock.patch("orders.S3Hook") as s3:
        postgres().get_records.return_value = [(1, 5)]
        assert orders.export.function(ds="2026-02-01") == 1
    s3().load_string.assert_called_once_with("1,5\n", "orders/2026-02-01.csv", "exports", replace=True)


def test_a_day_runs_through(dag):
    with mock.patch("airflow.providers.amazon.aws.hooks.s3.S3Hook.load_string") as upload:
        run = dag.test(logical_date=datetime(2026, 2, 1, tzinfo=UTC))
    assert run.state == DagRunState.SUCCESS
    assert {ti.state for ti in run.get_task_instances()} == {TaskInstanceState.SUCCESS}
    assert upload.call_args.args[0] == "1,100\n2,200\n3,300\n"
