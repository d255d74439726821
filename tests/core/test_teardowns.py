"""Work never runs without its setup, and a teardown comes last and comes always."""

import pytest

from scheduler import DAG
from scheduler.actions import marks
from scheduler.actions.backfill import steer
from scheduler.common.workloads import Result
from scheduler.core.model.states import TaskState
from scheduler.parsing.specs import dag_spec
from tests.support.pipelines import shell


def scope(*, beside=False, **options):
    with DAG("d", schedule="@daily", start_date="2026-01-01", **options) as dag:
        up = shell("up")
        (
            up
            >> [shell("work"), *([shell("slow")] if beside else [])]
            >> shell("last")
            >> shell("down").as_teardown(setups=up)
        )
    return dag


def names(sim, after=0):
    return [label.split()[0] for label in sim.started[after:]]


def test_a_teardown_waits_for_all_work_in_its_scope(sim):
    sim.deploy(scope(beside=True), live=True)
    sim.finish("up 01-10")
    sim.fail("work 01-10")
    assert sim.running == ["slow 01-10"]
    sim.finish("slow 01-10")
    assert sim.running == ["down 01-10"]


@pytest.mark.parametrize("how", ["kill", "timeout"])
def test_a_stopped_run_runs_its_teardown_and_then_fails(sim, how):
    sim.deploy(scope(dagrun_timeout=60))
    backfill = sim.backfill("2026-01-10", "2026-01-10")
    sim.finish("up 01-10")
    steer.cancel(sim.ws, backfill, kill=True) if how == "kill" else sim.wait(seconds=60)
    assert sim.running == ["down 01-10"]
    sim.finish("down 01-10")
    assert sim.tasks("2026-01-10") == {"up": "success", "work": "failed", "last": "failed", "down": "success"}
    assert sim.states() == {"01-10": "failed"}


def test_a_running_teardown_is_not_stopped_with_its_run(sim):
    sim.deploy(scope())
    backfill = sim.backfill("2026-01-10", "2026-01-10")
    for name in ("up", "work", "last"):
        sim.finish(f"{name} 01-10")
    steer.cancel(sim.ws, backfill, kill=True)
    assert sim.running == ["down 01-10"]


def test_a_setup_that_got_through_just_before_the_kill_is_torn_down(sim):
    sim.deploy(scope())
    backfill = sim.backfill("2026-01-10", "2026-01-10")
    sim.step()
    sim.executor.end(*sim.executor.running, Result.SUCCESS)
    steer.cancel(sim.ws, backfill, kill=True)
    assert sim.running == ["down 01-10"]


def test_a_run_that_is_cancelled_while_it_waits_on_its_past_is_torn_down(sim):
    dag = scope()
    dag.get_task("work").depends_on_past = True
    sim.deploy(dag)
    backfill = sim.backfill("2026-01-09", "2026-01-10")
    sim.drain("work 01-09")
    steer.cancel(sim.ws, backfill)
    sim.drain()
    assert (sim.tasks("2026-01-10")["down"], sim.states()["01-10"]) == ("success", "failed")


def test_under_a_run_timeout_a_teardown_has_a_timeout_of_its_own():
    assert dag_spec(scope(dagrun_timeout=60)).tasks["down"].timeout == 600


def test_work_that_a_mark_frees_gets_its_setup_again(sim):
    sim.deploy(scope(), live=True)
    sim.drain("work 01-10")
    marks.mark(sim.ws, "d", "work", "2026-01-10", TaskState.SUCCESS)
    sim.drain()
    assert names(sim, 3) == ["up", "last", "down"]


def test_work_that_completes_a_partial_run_gets_its_setup_again(sim):
    sim.deploy(scope(beside=True))
    sim.backfill("2026-01-10", "2026-01-10", task_regex="work")
    sim.drain()
    sim.deploy(scope(beside=True), live=True)
    sim.drain()
    assert names(sim, 3) == ["up", "slow", "last", "down"]


def test_rerunning_some_failed_tasks_takes_their_setup_along(sim):
    sim.deploy(scope(beside=True), live=True)
    sim.drain("work 01-10")
    sim.backfill("2026-01-10", "2026-01-10", task_regex="work", only_failed_tasks=True)
    sim.drain()
    assert names(sim, 4) == ["up", "work", "last", "down"]


@pytest.mark.parametrize("fail_fast", [True, False])
def test_a_clear_lets_a_running_teardown_end_and_then_the_work_runs_again(sim, fail_fast):
    sim.deploy(scope(fail_fast=fail_fast), live=True)
    sim.finish("up 01-10")
    sim.fail("work 01-10")
    sim.clear(only_failed=True)
    sim.restart()
    assert sim.running == ["down 01-10"]
    sim.drain()
    assert (names(sim, 2), sim.states()) == (["down", "up", "work", "last", "down"], {"01-10": "success"})
