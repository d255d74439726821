"""Tests as a user writes them. `test_testing.py` runs these in a process of their own."""

import os
import time
from datetime import UTC, datetime
from unittest import mock

import pytest

import scheduler.testing  # noqa: F401

# isort: split
from airflow import DAG
from airflow.decorators import task
from airflow.exceptions import AirflowSkipException
from airflow.hooks.base import BaseHook
from airflow.models import DagBag, Variable
from airflow.operators.bash import BashOperator
from airflow.operators.python import PythonOperator
from airflow.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sensors.python import PythonSensor
from airflow.utils.state import State

DAY = datetime(2026, 1, 5, tzinfo=UTC)


def states(run):
    return {
        (ti.task_id, ti.map_index) if ti.map_index >= 0 else ti.task_id: ti.state for ti in run.get_task_instances()
    }


def test_a_bag_has_the_dags_and_the_import_errors_of_a_folder(tmp_path):
    head = "from airflow import DAG\nfrom airflow.operators.empty import EmptyOperator\n"
    for name, text in {
        "good.py": head + "with DAG('good') as dag: EmptyOperator(task_id='t')",
        "importer.py": "from good import dag",
        "cycle.py": head + "with DAG('cycle'): a = EmptyOperator(task_id='a'); a >> EmptyOperator(task_id='b') >> a",
        "twin.py": head + "dag = DAG('good')",
        "provider.py": "import airflow.providers.oracle",
        "ignored.py": "import airflow; 1 / 0",
        ".airflowignore": "ignored.py",
    }.items():
        (tmp_path / name).write_text(text)
    bag = DagBag(dag_folder=tmp_path, include_examples=False)
    errors = {os.path.basename(path): text for path, text in bag.import_errors.items()}
    assert list(bag.dags) == ["good"]
    assert bag.get_dag("good").task_ids == ["t"]
    assert bag.get_dag("cycle") is None
    assert sorted(errors) == ["cycle.py", "provider.py", "twin.py"]
    assert "has a cycle" in errors["cycle.py"]
    assert "pip install apache-airflow-providers-oracle" in errors["provider.py"]
    assert DagBag(tmp_path / "good.py").dag_ids == ["good"]


def test_a_run_has_its_window_conf_states_and_xcoms():
    with DAG("d", schedule="@daily", start_date=datetime(2026, 1, 1), catchup=True) as dag:
        items = task(task_id="items")(lambda params: params["items"])()
        doubled = task(task_id="double")(lambda n: 2 * n).expand(n=items)
        task(task_id="total")(lambda ns, data_interval_end: [sum(ns), data_interval_end.day])(doubled)
    run = dag.test(logical_date=DAY, run_conf={"items": [1, 2]})
    again = dag.test(logical_date=DAY, run_conf={"items": [5]})
    assert run.state == State.SUCCESS
    assert set(states(run)) == {"items", ("double", 0), ("double", 1), "total"}
    assert run.get_task_instance("total").xcom_pull("total") == [6, 6]
    assert again.get_task_instance("total").xcom_pull("total") == [10, 6]


def test_a_failure_is_retried_at_once_calls_back_and_fails_the_run():
    work = mock.Mock(side_effect=ValueError)
    told = mock.Mock()
    with DAG("d", on_failure_callback=told.dag) as dag:
        first = PythonOperator(
            task_id="a", python_callable=lambda: work(), retries=2, on_failure_callback=told.task, pool="p"
        )
        first >> BashOperator(task_id="b", bash_command="true")
    run = dag.test()
    assert run.state == "failed"
    assert states(run) == {"a": "failed", "b": "upstream_failed"}
    assert work.call_count == 3
    assert [call[0] for call in told.mock_calls if "." not in call[0]] == ["task", "dag"]


def test_a_task_times_out():
    with DAG("d") as dag:
        PythonOperator(task_id="t", python_callable=lambda: time.sleep(30), execution_timeout=0.05)
    assert dag.test().state == "failed"


def test_a_rescheduled_sensor_and_a_triggered_dag_run_to_their_end():
    answers = iter([False, True])
    ran = []
    with DAG("child"):
        PythonOperator(task_id="t", python_callable=lambda: ran.append(1))
    with DAG("d") as dag:
        sensor = PythonSensor(task_id="s", python_callable=lambda: next(answers), mode="reschedule", poke_interval=0.01)
        sensor >> TriggerDagRunOperator(task_id="t", trigger_dag_id="child", wait_for_completion=True)
    assert dag.test().state == "success"
    assert ran == [1]


def test_files_give_variables_and_connections_and_a_pattern_marks_tasks(tmp_path):
    (tmp_path / "c.yaml").write_text("db: {conn_type: postgres, host: h}")
    (tmp_path / "v.env").write_text("region=eu")
    with DAG("d") as dag:
        reads = task(task_id="t")(lambda: [Variable.get("region"), BaseHook.get_connection("db").host])()
        BashOperator(task_id="wait_long", bash_command="false") >> reads
    files = {"conn_file_path": str(tmp_path / "c.yaml"), "variable_file_path": str(tmp_path / "v.env")}
    run = dag.test(mark_success_pattern="wait_.*", **files)
    assert run.get_task_instance("t").xcom_pull("t") == ["eu", "h"]
    assert Variable.get("region", None) is None


def test_an_operator_in_no_dag_renders_and_executes():
    operator = BashOperator(task_id="t", bash_command="echo {{ ds }}")
    operator.render_template_fields({"ds": "2026-01-05"})
    assert operator.execute({}) == "2026-01-05"
    with pytest.raises(AirflowSkipException):
        BashOperator(task_id="t", bash_command="exit 99").execute(context={})


@pytest.mark.parametrize("context", [{}, None])
def test_python_tasks_and_sensors_execute_with_an_empty_context(context):
    answers = iter([False, True])
    assert PythonOperator(task_id="t", python_callable=lambda n: n + 1, op_args=[1]).execute(context) == 2
    PythonSensor(task_id="s", python_callable=lambda: next(answers), poke_interval=0).execute(context)
    assert list(answers) == []


def test_variables_come_from_the_environment_a_default_or_the_test(monkeypatch):
    monkeypatch.setenv("AIRFLOW_VAR_A", "1")
    Variable.set("c", "3")
    assert [Variable.get("a"), Variable.get("b", default_var="2"), Variable.get("c")] == ["1", "2", "3"]
    with pytest.raises(KeyError):
        Variable.get("b")
