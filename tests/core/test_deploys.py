"""Files that fail to load for a moment."""

from dataclasses import replace
from datetime import timedelta

import pytest

from scheduler import DAG, BranchPythonOperator
from scheduler.actions import dags
from scheduler.catalog.readers import Declared, Reading
from scheduler.common.workloads import Result
from scheduler.parsing.specs import dag_spec
from tests.support.pipelines import shell
from tests.support.sim import make_dag


def test_a_poke_that_could_not_start_keeps_its_try_and_its_xcoms(sim):
    sim.deploy(make_dag(task={"retries": 1, "retry_delay": 0}), live=True)
    sim.fail("t 01-10")
    sim.finish("t 01-10", Result.RESCHEDULED, again_at=sim.now + timedelta(seconds=5), xcoms={"child": '"one"'})
    sim.wait(seconds=5)
    sim.finish("t 01-10", Result.NOT_STARTED, reason="d.py:1: boom")
    sim.wait(seconds=5)
    first_poke, _, third_poke = sim.executor.started[1:]
    assert (third_poke.try_number, third_poke.task_start_date) == (2, first_poke.task_start_date)
    with sim.ws.db.read() as tx:
        assert tx.exec_driver_sql("SELECT value FROM xcom").scalar() == '"one"'


def test_what_the_database_refuses_is_that_files_import_error(sim):
    spec = replace(dag_spec(make_dag("bad")), is_paused_upon_creation="true")
    sim.catalog(
        lambda publisher: publisher.publish(Reading("bad.py", {"bad.py": "1"}, [Declared(spec, "", 1, {})]), ())
    )
    sim.deploy(make_dag(), live=True)
    assert sim.running == ["t 01-10"]
    assert "bad.py: what it declares can't be stored" in dags.import_errors(sim.ws)[0].error


@pytest.mark.parametrize("first", ["branch", "fails"])
def test_a_branch_decides_whichever_upstream_task_ends_first(sim, first):
    with DAG("d", schedule="@daily", start_date="2026-01-01") as dag:
        [BranchPythonOperator(task_id="branch", python_callable=print), shell("fails")] >> shell("x")
    sim.deploy(dag, live=True)
    for name in sorted(["branch", "fails"], key=lambda name: name != first):
        sim.finish("branch 01-10", skips=["x"]) if name == "branch" else sim.fail("fails 01-10")
    assert sim.tasks("2026-01-10")["x"] == "skipped"
