"""Pools, priorities, retries' delays, tasks' own dates, and trigger timetables."""

from datetime import timedelta

import pytest

from scheduler import DAG, BashOperator, CronDataIntervalTimetable, CronTriggerTimetable, DeltaTriggerTimetable
from scheduler.actions import dags, pools
from scheduler.common.workloads import Outcome, Result
from tests.support.sim import at, make_dag


def dag_of(dag_id="d", options=None, **tasks):
    with DAG(dag_id, schedule="@daily", start_date="2026-01-01", **options or {}) as dag:
        for name, arguments in tasks.items():
            BashOperator(task_id=name, bash_command="true", **arguments)
    return dag


def test_a_pool_binds_live_and_backfill_tasks_alike_and_holds_up_no_others(sim):
    pools.set_pools(sim.ws, {"db": {"slots": 2}})
    sim.deploy(dag_of(a={"pool": "db"}, free={}))
    sim.backfill("2026-01-01", "2026-01-03")
    assert sim.running == ["a 01-01", "a 01-02", "free 01-01", "free 01-02", "free 01-03"]
    dags.unpause(sim.ws, "d")
    sim.finish("a 01-01")
    assert sim.running[:2] == ["a 01-02", "a 01-10"]
    pools.set_pools(sim.ws, {"db": {"slots": -1}})
    assert "a 01-03" in sim.running


def test_a_task_that_needs_several_slots_of_a_pool_is_not_starved(sim):
    pools.set_pools(sim.ws, {"db": {"slots": 2}})
    sim.deploy(dag_of(small={"pool": "db"}), dag_of("live", big={"pool": "db", "pool_slots": 2}))
    sim.backfill("2026-01-01", "2026-01-09")
    sim.step()
    dags.unpause(sim.ws, "live")
    sim.finish("small 01-01")
    sim.finish("small 01-02")
    assert sim.running == ["big 01-10"]


def test_a_pool_that_is_too_small_is_named(sim):
    pools.set_pools(sim.ws, {"db": {"slots": 1}})
    sim.deploy(dag_of(big={"pool": "db", "pool_slots": 2}, small={"pool": "db"}), live=True)
    assert sim.running == ["small 01-10"]
    assert "minisched pools set db 2" in sim.log.named("dag_warning")[0]["warning"] == sim.warnings()[0]


def test_priority_counts_across_dags_and_lifts_what_is_upstream(sim):
    sim.restart(parallelism=1, reserved_live_slots=0)
    dag = dag_of("z", plain={}, before={}, urgent={"priority_weight": 9}, low={"priority_weight": -5})
    dag.get_task("before") >> dag.get_task("urgent")
    sim.deploy(dag_of(other={}), dag, live=True)
    sim.drain()
    assert [label.split()[0] for label in sim.started] == ["before", "urgent", "other", "plain", "low"]


def test_max_active_tis_per_dag_spans_runs(sim):
    sim.deploy(dag_of(one={"max_active_tis_per_dag": 1}, any={}), live=True)
    sim.backfill("2026-01-01", "2026-01-02")
    assert sim.running == ["any 01-01", "any 01-02", "any 01-10", "one 01-10"]


def test_exponential_delays_double_up_to_their_limit(sim):
    task = {"retries": 4, "retry_delay": 10, "retry_exponential_backoff": True, "max_retry_delay": 50}
    sim.deploy(make_dag(task=task), live=True)
    for delay in (10, 20, 40, 50):
        sim.fail("t 01-10")
        sim.wait(seconds=delay - 1)
        assert sim.running == []
        sim.wait(seconds=1)
    assert sim.running == ["t 01-10"]


def test_wait_for_downstream_waits_for_the_past_of_the_next_task_too(sim):
    dag = dag_of(options={"catchup": True, "end_date": "2026-01-02"}, a={"wait_for_downstream": True}, b={})
    dag.get_task("a") >> dag.get_task("b")
    sim.deploy(dag, live=True)
    sim.finish("a 01-01")
    assert sim.running == ["b 01-01"]
    sim.finish("b 01-01")
    assert sim.running == ["a 01-02"]


def test_a_tasks_own_dates_bind_the_schedule_and_not_a_backfill(sim):
    sim.deploy(dag_of(options={"catchup": True}, t={"start_date": "2026-01-03", "end_date": "2026-01-04"}), live=True)
    sim.backfill("2025-12-31", "2025-12-31")
    sim.drain()
    assert (sorted(sim.started), sim.tasks("2026-01-02")) == (["t 01-03", "t 01-04", "t 12-31"], {"t": "skipped"})


def test_a_cleared_task_is_skipped_again_by_its_branch_and_takes_its_setup_along(sim):
    dag = dag_of(up={}, branch={}, left={}, right={}, down={})
    up, branch, left, right, down = dag.tasks
    up >> branch >> [left, right] >> down.as_teardown(setups=up)
    sim.deploy(dag, live=True)
    sim.finish("up 01-10")
    [token] = sim.executor.running
    sim.executor.end(token, Result.SUCCESS)
    sim.executor.outcomes[token] = Outcome(Result.SUCCESS, skips=["right"])
    sim.drain()
    sim.clear(task_regex="right")
    sim.drain()
    assert [label.split()[0] for label in sim.started] == ["up", "branch", "left", "down", "up", "down"]


@pytest.mark.parametrize(
    ("schedule", "windows"),
    [
        (CronTriggerTimetable("0 7 * * *", timezone="Europe/Berlin"), ["10 06:00-10 06:00", "11 06:00-11 06:00"]),
        (
            CronTriggerTimetable("@daily", timezone="UTC", interval=timedelta(days=7)),
            ["03 00:00-10 00:00", "04 00:00-11 00:00"],
        ),
        (DeltaTriggerTimetable(timedelta(hours=20)), ["10 00:00-10 00:00", "10 20:00-10 20:00"]),
        (CronDataIntervalTimetable("0 7 * * *", "Europe/Berlin"), ["10 06:00-11 06:00"]),
    ],
)
def test_a_named_timetable_gives_the_same_windows_live_and_in_a_backfill(sim, schedule, windows):
    sim.deploy(make_dag(schedule=schedule, start_date="2026-01-10", catchup=True, max_active_runs=1), live=True)
    sim.deploy(make_dag("filled", schedule, start_date="2026-01-10"))
    sim.step()
    dags.pause(sim.ws, "d")
    dags.unpause(sim.ws, "d")
    sim.backfill(f"2026-01-{windows[0][:2]}", "2026-01-31", "filled", max_active_runs=1)
    sim.drain()
    for dag_id in ("d", "filled"):
        assert [f"{start:%d %H:%M}-{end:%d %H:%M}" for start, end in sim.windows(dag_id)] == windows


def test_changing_to_and_from_a_trigger_timetable_repeats_no_date(sim):
    for schedule in ("@daily", CronTriggerTimetable("@daily", timezone="UTC"), "@daily", "@daily"):
        sim.deploy(make_dag(schedule=schedule), live=True)
        sim.drain()
        sim.wait(days=1)
        sim.drain()
    assert [run["logical_date"] for run in sim.runs()] == [at(f"2026-01-{day}") for day in range(10, 15)]


def test_a_run_in_which_every_task_is_outside_its_dates_says_that_nothing_ran(sim):
    sim.deploy(dag_of(t={"end_date": "2026-01-04"}), live=True)
    [run] = sim.runs()
    assert run["state"] == "success"
    assert run["reason"].startswith("nothing ran: t was skipped, because the run is outside")


def test_concurrency_counts_the_tasks_of_all_runs(sim):
    sim.deploy(dag_of(options={"concurrency": 1}, a={}, b={}))
    sim.backfill("2026-01-01", "2026-01-04")
    assert sim.running == ["a 01-01"]
