"""Tasks within a run, clearing, depends_on_past, and who gets a slot."""

from collections import Counter
from datetime import timedelta

import pytest

from scheduler import DAG, BashOperator, EmptyOperator
from scheduler.actions import dags
from scheduler.actions.backfill import steer
from scheduler.common.workloads import Result
from scheduler.core.engine import engine
from tests.support.sim import make_dag

ON_PAST = {"depends_on_past": True}


def wide_dag(dag_id, count, **options):
    with DAG(dag_id, schedule="@daily", start_date="2026-01-01", **options) as dag:
        for index in range(count):
            BashOperator(task_id=f"{dag_id}{index}", bash_command="true")
    return dag


def test_a_failure_fails_what_is_downstream_and_then_the_run(sim):
    sim.deploy(make_dag(chain="a b c"), live=True)
    sim.drain("b 01-10")
    assert sim.tasks("2026-01-10") == {"a": "success", "b": "failed", "c": "upstream_failed"}
    assert [(run["state"], run["reason"]) for run in sim.runs()] == [("failed", "b: boom")]


def test_only_leaves_decide_a_run(sim):
    sim.deploy(make_dag(chain="a b", task={"trigger_rule": "all_done"}), live=True)
    sim.drain("a 01-10")
    assert sim.states() == {"01-10": "success"}


def test_empty_tasks_take_no_slot(sim):
    with DAG("d", schedule="@daily", start_date="2025-01-01", catchup=True) as dag:
        EmptyOperator(task_id="a") >> EmptyOperator(task_id="b")
    sim.deploy(dag, live=True)
    assert Counter(run["state"] for run in sim.runs()) == {"success": 375}
    assert sim.started == []


def test_retries_wait_their_delay_and_a_clear_gives_them_all_back(sim):
    sim.deploy(make_dag(task={"retries": 1}), live=True)
    for tries in (2, 4):
        sim.fail("t 01-10")
        sim.wait(minutes=4, seconds=59)
        assert (sim.running, sim.tasks("2026-01-10")) == ([], {"t": "up_for_retry"})
        assert not sim.engine.is_idle(sim.now)
        sim.wait(seconds=1)
        sim.fail("t 01-10")
        assert (sim.states(), sim.tasks("2026-01-10", key="try_number")) == ({"01-10": "failed"}, {"t": tries})
        sim.clear()


def test_a_start_that_came_to_nothing_uses_no_try(sim):
    sim.deploy(make_dag(), live=True)
    sim.finish("t 01-10", Result.NOT_STARTED)
    sim.drain()
    assert (sim.states(), sim.tasks("2026-01-10", key="try_number")) == ({"01-10": "success"}, {"t": 1})


def test_clearing_a_running_task_stops_it_before_it_runs_again(sim):
    sim.deploy(make_dag(), live=True)
    sim.step()
    sim.clear()
    assert sim.running == ["t 01-10"]
    assert [workload.try_number for workload in sim.executor.running.values()] == [2]


@pytest.mark.parametrize(
    ("options", "again"),
    [
        ({}, "b"),
        ({"downstream": True}, "b c"),
        ({"upstream": True}, "a b"),
        ({"downstream": True, "only_failed": True}, "c"),
    ],
)
def test_clear_takes_the_tasks_asked_for(sim, options, again):
    sim.deploy(make_dag(chain="a b c", schedule="0 6 * * *"), live=True)
    sim.drain("c 01-10")
    sim.clear("2026-01-10", "2026-01-10", task_regex="b", **options)
    sim.drain()
    assert sim.started[3:] == [f"{name} 01-10" for name in again.split()]


def test_a_run_keeps_its_graph_and_a_rerun_takes_todays(sim):
    sim.deploy(make_dag(chain="a b"), live=True)
    sim.step()
    sim.deploy(make_dag(chain="a b c"))
    sim.drain()
    assert list(sim.tasks("2026-01-10")) == ["a", "b"]
    sim.deploy(make_dag(chain="a c"))
    sim.clear()
    sim.drain()
    assert sim.tasks("2026-01-10", key="try_number") == {"a": 2, "c": 1}
    sim.deploy(make_dag(chain="b"))
    sim.clear()
    assert sim.tasks("2026-01-10", key="try_number") == {"b": 2}  # so its first log is not written over


def test_a_deleted_file_lets_its_runs_finish_and_is_given_up_after_five_minutes(sim):
    sim.deploy(make_dag(chain="a b", catchup=True, max_active_runs=1), live=True)
    sim.step()
    sim.delete_file()
    sim.finish("a 01-01")
    sim.wait(minutes=4)
    assert (sim.running, sim.tasks("2026-01-01")["b"], len(dags.import_errors(sim.ws))) == (["b 01-01"], "running", 1)
    sim.wait(minutes=1)
    sim.finish("b 01-01")
    assert (sim.states(), dags.list_dags(sim.ws), dags.import_errors(sim.ws)) == ({"01-01": "success"}, [], [])
    sim.deploy(make_dag(chain="a b", catchup=True, max_active_runs=1))
    assert sim.running == ["a 01-02"]


def test_max_active_tasks_is_per_run(sim):
    sim.deploy(wide_dag("d", 5, max_active_tasks=2, catchup=True, end_date="2026-01-02"), live=True)
    assert sim.running == ["d0 01-01", "d0 01-02", "d1 01-01", "d1 01-02"]


def test_the_cap_holds_however_runs_came_to_be_queued(sim):
    sim.deploy(make_dag(max_active_runs=2))
    sim.backfill("2026-01-01", "2026-01-03")
    sim.drain()
    sim.trigger("2026-01-07")
    sim.clear()
    dags.unpause(sim.ws, "d")
    for expected in (["01-01", "01-02"], ["01-02", "01-03"], ["01-03", "01-07"], ["01-07", "01-10"]):
        assert sim.running == [f"t {day}" for day in expected]
        sim.finish(f"t {expected[0]}")


def test_clearing_the_failed_day_unblocks_the_next_under_a_cap_of_one(sim):
    sim.deploy(make_dag(catchup=True, max_active_runs=1, end_date="2026-01-02", task=ON_PAST), live=True)
    sim.drain("t 01-01")
    assert (sim.states(), sim.engine.is_idle(sim.now)) == ({"01-01": "failed", "01-02": "running"}, True)
    sim.clear("2026-01-01", "2026-01-01")
    assert sim.states() == {"01-01": "running", "01-02": "queued"}
    sim.drain()
    assert sim.started == ["t 01-01", "t 01-01", "t 01-02"]


def test_a_history_of_scheduled_and_backfill_runs_reruns_in_date_order(sim):
    sim.deploy(make_dag(catchup=True, max_active_runs=3, task=ON_PAST))
    sim.backfill("2026-01-04", "2026-01-06")
    sim.trigger("2026-01-02 13:00")
    sim.drain("t 01-02")  # a run off the points is nobody's past
    dags.unpause(sim.ws, "d")
    sim.drain()
    sim.executor.started.clear()
    sim.clear("2026-01-03")
    for day in range(3, 11):
        assert sim.running == [f"t 01-{day:02}"]
        sim.finish(f"t 01-{day:02}")


def test_a_past_without_the_task_holds_nothing_up(sim):
    sim.deploy(make_dag(chain="old"), live=True)
    sim.drain("old 01-10")
    sim.deploy(make_dag(chain="new", task=ON_PAST))
    sim.wait(days=1)
    assert sim.running == ["new 01-11"]


def test_a_backfill_runs_while_many_live_runs_stay_busy(sim):
    sim.deploy(make_dag(schedule="@hourly", catchup=True, max_active_runs=25), live=True)
    assert len(sim.running) == 25
    sim.backfill("2025-12-01", "2025-12-01")
    assert "t 12-01" in sim.running


def test_a_live_run_starts_at_once_beside_a_long_backfill(sim):
    sim.restart(parallelism=10, reserved_live_slots=2)
    sim.deploy(make_dag(start_date="2026-01-11"), live=True)
    sim.backfill("2025-01-01", "2025-12-31", max_active_runs=50)
    assert len(sim.running) == 8
    sim.wait(hours=12)
    assert "t 01-11" in sim.running


def test_a_freed_slot_goes_to_live_work_first(sim):
    sim.restart(parallelism=1, reserved_live_slots=0)
    sim.deploy(make_dag(chain="a b"))
    sim.backfill("2026-01-01", "2026-01-02")
    sim.step()
    sim.trigger("2026-01-09")
    sim.drain()
    assert sim.started == ["a 01-01", "a 01-09", "b 01-09", "b 01-01", "a 01-02", "b 01-02"]


def test_thousands_of_waiting_runs_do_not_hide_another_dag(sim):
    sim.deploy(make_dag(schedule="* * * * *", catchup=True, max_active_runs=1), live=True)
    sim.deploy(make_dag("other", chain="o", start_date="2026-01-11"), live=True)
    sim.wait(hours=12)
    assert sim.running == ["o 01-11", "t 01-01"]


@pytest.mark.parametrize("live", [True, False])
def test_dags_and_backfills_take_turns(sim, live):
    sim.restart(parallelism=1, reserved_live_slots=0)
    for name in "abc":
        sim.deploy(wide_dag(name, 3), live=live)
        if not live:
            sim.backfill("2026-01-10", "2026-01-10", name)
    sim.drain()
    assert [label[0] for label in sim.started] == list("abcabcabc")


def test_an_error_in_one_dags_step_is_that_dags_alone(sim, monkeypatch):
    def faulty(p, dag_state):
        real(p, dag_state)
        assert dag_state.dag.dag_id != "bad"

    real, sim.faults_allowed = engine.start_live_runs, True
    monkeypatch.setattr(engine, "start_live_runs", faulty)
    sim.deploy(make_dag("bad", chain="x"), make_dag(), live=True)
    sim.drain()
    sim.wait(minutes=1)
    assert (sim.states(), sim.states("bad"), len(sim.log.named("dag_step_failed"))) == ({"01-10": "success"}, {}, 1)
    monkeypatch.undo()
    sim.wait(minutes=1)
    assert sim.running == ["x 01-10"]


def test_an_idle_scheduler_logs_nothing(sim):
    sim.deploy(make_dag(task={"retry_delay": timedelta(0)}), live=True)
    steer.pause(sim.ws, sim.backfill("2026-01-01", "2026-01-02"))
    sim.drain()
    sim.log.events.clear()
    for _ in range(20):
        sim.deploy(make_dag(task={"retry_delay": timedelta(0)}))
        sim.wait(minutes=5)
    assert sim.log.events == []


def test_fail_fast_stops_the_other_tasks_of_the_run(sim):
    dag = make_dag(chain="a", fail_fast=True)
    BashOperator(task_id="b", bash_command="true", dag=dag)
    sim.deploy(dag, live=True)
    sim.fail("a 01-10")
    assert (sim.running, sim.states(), sim.tasks("2026-01-10")) == (
        [],
        {"01-10": "failed"},
        {"a": "failed", "b": "failed"},
    )


def test_a_dag_pauses_itself_after_so_many_failures_in_a_row(sim):
    sim.deploy(make_dag(catchup=True, max_active_runs=1, max_consecutive_failed_dag_runs=2), live=True)
    sim.drain("t 01-01", "t 01-03", "t 01-04")
    assert list(sim.states().values()) == ["failed", "success", "failed", "failed"]
    assert "paused" in [row["kind"] for row in sim.why()]
