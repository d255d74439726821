"""Files that are half written, or that fail to load for a moment."""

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


def both(chain="extract load"):
    return make_dag("d", chain=chain), make_dag("b", chain=chain)


def test_a_file_that_is_cut_short_for_a_moment_loses_no_task_and_no_dag(sim):
    sim.deploy(*both(), path="d.py")
    backfills = [sim.backfill("2026-01-01", "2026-01-06", dag_id, max_active_runs=2) for dag_id in "db"]
    sim.step()
    sim.deploy(make_dag(chain="extract"), path="d.py", age=0)
    for _ in range(3):
        sim.drain()
        sim.wait(seconds=1)
    sim.deploy(*both(), path="d.py", age=0)
    sim.wait(seconds=10)
    sim.drain()
    assert [sim.row(backfill)["state"] for backfill in backfills] == ["success", "success"]
    assert sum(label.startswith("load") for label in sim.started) == 12


def test_a_lost_edge_holds_new_runs_until_the_file_has_settled(sim):
    sim.deploy(make_dag(chain="a b"))
    sim.deploy(make_dag(chain="b a"), age=4)
    sim.trigger("2026-01-01")
    sim.wait(seconds=5)
    assert (sim.running, sim.why("2026-01-01")[-1]["kind"]) == ([], "settling")
    sim.wait(seconds=1)
    assert sim.running == ["b 01-01"]


def test_a_file_that_grows_slowly_is_held_until_it_stands_still(sim):
    sim.deploy(make_dag(chain="a b c"))
    sim.trigger("2026-01-01")
    for chain in ("a", "a b"):
        sim.deploy(make_dag(chain=chain), age=0)
        sim.wait(seconds=8)
    assert sim.running == []


def test_a_new_task_holds_nothing_up(sim):
    sim.deploy(make_dag(chain="a"))
    sim.deploy(make_dag(chain="a b"), live=True, age=0)
    assert sim.running == ["a 01-10"]


def test_a_dag_that_stays_away_is_given_up_once_the_file_has_settled(sim):
    sim.deploy(*both(), path="d.py")
    backfill = sim.backfill("2026-01-01", "2026-01-06", "b", max_active_runs=1)
    sim.deploy(both()[0], path="d.py", age=0)
    assert sim.row(backfill)["state"] == "running"
    sim.wait(seconds=10)
    assert sim.row(backfill)["state"] == "paused"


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
    sim.catalog(lambda publisher: publisher.publish(Reading("bad.py", {"bad.py": "1"}, [Declared(spec, "", 1)]), ()))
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
