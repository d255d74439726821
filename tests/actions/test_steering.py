"""Seeing and steering: gaps, estimates, why, retry, rates, marks. It is 11 January 2026, 12:00 UTC."""

from datetime import timedelta

import pytest

from scheduler.actions import backfill_requests, backfills, dags, history, marks, pools
from scheduler.cli.words import command, say
from scheduler.model.errors import Conflict, Invalid
from scheduler.model.records import Worker
from scheduler.model.states import TaskState, WorkerState
from scheduler.rules.workers import worker_shortage
from scheduler.wording.waits import warning
from tests.support.sim import make_dag

ON_PAST = {"depends_on_past": True}


def gaps(sim):
    sim.step()
    return [f"{g.kind} {g.from_date:%d}-{g.to_date:%d} {g.windows}" for g in history.find_gaps(sim.ws, "d")]


def answers(sim, run=None):
    sim.step()
    return {answer["kind"]: answer["message"] for answer in sim.why(run)}


def test_gaps_are_merged_by_kind_and_leave_out_runs_in_flight(sim):
    sim.deploy(make_dag(chain="a b"))
    sim.backfill("2026-01-03", "2026-01-06")
    sim.backfill("2026-01-07", "2026-01-07", task_regex="a")
    sim.drain("a 01-04", "b 01-05")
    sim.trigger("2026-01-10")
    assert gaps(sim) == ["missing 01-02 2", "failed 04-05 2", "partial 07-07 1", "missing 08-09 2"]
    fill = command(history.filling_backfill("d", history.find_gaps(sim.ws, "d")))
    assert fill.endswith("2026-01-01T00:00:00+00:00 --to-date 2026-01-09T00:00:00+00:00 --reprocess-behavior failed")


def test_what_an_earlier_schedule_filled_is_no_gap(sim):
    sim.deploy(make_dag(catchup=True), live=True)
    sim.drain()
    dags.pause(sim.ws, "d")
    sim.deploy(make_dag(schedule="@hourly"))
    assert gaps(sim) == ["missing 11-11 12"]


def test_skip_missed_starts_from_the_next_window(sim):
    sim.deploy(make_dag(catchup=True))
    dags.unpause(sim.ws, "d", skip_missed=True)
    assert (sim.running, gaps(sim)) == ([], ["missing 01-10 10"])
    sim.wait(hours=12)
    assert sim.running == ["t 01-11"]


@pytest.mark.parametrize(("options", "ran"), [({}, [8, 9, 10]), ({"catchup": False}, [10])])
def test_a_catchup_window_runs_only_what_closed_that_recently(sim, options, ran):
    sim.deploy(make_dag(catchup_window=timedelta(hours=60), **options), live=True)
    sim.drain()
    assert (sim.started, gaps(sim)[0][:10]) == ([f"t 01-{day:02}" for day in ran], "missing 01")


def test_a_late_window_is_not_run_past_its_catchup_window(sim):
    sim.deploy(make_dag(catchup_window=timedelta(hours=1)), live=True)
    assert sim.running == []
    sim.wait(hours=12, minutes=59)
    assert sim.running == ["t 01-11"]


def test_estimates_come_from_how_long_runs_take(sim):
    sim.deploy(make_dag())
    assert backfill_requests.estimate(sim.ws, sim.draft("2026-01-01", "2026-01-08"), 8) is None
    backfill = sim.backfill("2026-01-01", "2026-01-08", max_active_runs=2)
    assert sim.row(backfill)["seconds_left"] is None
    sim.wait(minutes=10)
    sim.finish("t 01-01")
    sim.finish("t 01-02")
    assert [sim.row(backfill)[key] for key in ("percent", "runs_per_hour", "seconds_left")] == [25, 12, 1800]
    assert backfill_requests.estimate(sim.ws, sim.draft("2025-01-01", "2025-01-20"), 20) == 1200
    assert (
        backfill_requests.estimate(sim.ws, sim.draft("2025-01-01", "2025-01-20", max_rate="1/h"), 20) == 19 * 3600 + 600
    )


def test_update_changes_the_pace_at_once(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-09", max_active_runs=1)
    backfills.update(sim.ws, backfill, max_active_runs=3)
    assert len(sim.running) == 3
    backfills.update(sim.ws, backfill, max_active_runs=1)
    sim.finish("t 01-01")
    assert sim.running == ["t 01-02", "t 01-03"]


def test_max_failures_pauses_and_counts_anew_after_an_unpause(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-09", max_active_runs=1, max_failures=2)
    for failed in (2, 4):
        sim.drain(*(f"t 01-0{day}" for day in range(1, 10)))
        row = sim.row(backfill)
        assert (row["state"], row["failed"], "--max-failures is 2" in row["reason"]) == ("paused", failed, True)
        backfills.unpause(sim.ws, backfill)


def test_max_rate_spaces_out_starts_across_a_restart(sim):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-09", max_rate="30/hour")
    sim.step()
    sim.restart()
    sim.wait(seconds=119)
    assert (sim.running, "12:02:00" in answers(sim)["rate"]) == (["t 01-01"], True)
    sim.wait(hours=1)
    assert sim.running == ["t 01-01", "t 01-02"]


@pytest.mark.parametrize("text", ["30/hour", "30 per hour", " 30/H ", "0.5/min", "1/2 minutes", "720/day", "1/120s"])
def test_a_rate_is_taken_as_typed(text):
    assert backfill_requests.parse_rate(text) == 120


@pytest.mark.parametrize("text", ["30", "0/hour", "-1/hour", "30/fortnight", "1/0h", "5/ms", ""])
def test_a_bad_rate_is_refused(text):
    with pytest.raises(Invalid, match="as in 30/hour"):
        backfill_requests.parse_rate(text)


@pytest.mark.parametrize("stop", [backfills.pause, backfills.cancel, None])
def test_retry_reruns_the_failed_points_and_goes_on(sim, stop):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-05", max_active_runs=1)
    sim.fail("t 01-01")
    sim.fail("t 01-02")
    if stop:
        stop(sim.ws, backfill)
    sim.drain()
    sim.clear("2026-01-02", "2026-01-02")  # mended by hand meanwhile
    sim.drain()
    backfills.retry(sim.ws, backfill)
    sim.drain()
    assert (sim.row(backfill)["state"], set(sim.states().values())) == ("success", {"success"})
    assert [sim.started.count(f"t 01-0{day}") for day in range(1, 6)] == [2, 2, 1, 1, 1]
    with pytest.raises(Conflict, match="ended as success"):
        backfills.retry(sim.ws, backfill)


def test_retry_gets_past_its_own_failed_day_and_a_cancel_stops_it(sim):
    dag = make_dag(chain="a b")
    dag.get_task("b").depends_on_past = True
    sim.deploy(dag)
    backfill = sim.backfill("2026-01-01", "2026-01-04", max_active_runs=2)
    sim.drain("b 01-01")
    assert "backfill retry" in sim.row(backfill)["reason"]
    backfills.retry(sim.ws, backfill)
    sim.drain()
    assert sim.row(backfill)["succeeded"] == 4

    other = sim.backfill("2025-01-01", "2025-01-03", max_active_runs=1, task_regex="a")
    sim.drain("a 01-01", "a 01-02", "a 01-03")
    backfills.retry(sim.ws, other)
    sim.step()
    backfills.cancel(sim.ws, other)
    sim.drain()
    assert [run["state"] for run in sim.runs()[:3]] == ["partial", "failed", "failed"]
    sim.backfill("2025-01-03", "2025-01-04")
    with pytest.raises(Conflict, match="overlap"):
        backfills.retry(sim.ws, other)


def test_cancel_with_kill_fails_the_running_runs_with_that_reason(sim):
    sim.deploy(make_dag(chain="a b", task={"retries": 3}), live=True)
    backfill = sim.backfill("2026-01-01", "2026-01-05", max_active_runs=2)
    sim.step()
    backfills.cancel(sim.ws, backfill, kill=True)
    assert sim.running == ["a 01-10"]
    reason = f"killed: backfill {backfill} was cancelled, and its tasks stopped"
    assert [(run["state"], run["reason"]) for run in sim.runs()[:2]] == [("failed", reason)] * 2


@pytest.mark.parametrize(("flag", "ran"), [("upstream", "ab"), ("downstream", "bc")])
def test_upstream_and_downstream_widen_the_regex(sim, flag, ran):
    sim.deploy(make_dag(chain="a b c"))
    sim.backfill("2026-01-01", "2026-01-01", task_regex="b", **{flag: True})
    sim.drain()
    assert "".join(label[0] for label in sim.started) == ran


def test_marking_gets_depends_on_past_over_a_lost_day(sim):
    sim.deploy(make_dag(chain="a b", catchup=True, end_date="2026-01-03", task=ON_PAST), live=True)
    sim.drain("a 01-01")
    assert "scheduled__2026-01-01T00:00:00+00:00, which is failed" in answers(sim, "2026-01-03")["past"]
    marks.mark(sim.ws, "d", "a", "2026-01-01", TaskState.SUCCESS)
    sim.drain()
    assert (set(sim.states().values()), sim.started.count("a 01-01")) == ({"success"}, 1)
    marks.mark(sim.ws, "d", "b", "2026-01-02", TaskState.FAILED)
    assert sim.runs()[1]["reason"] == "b: marked as failed by hand"


def test_marking_a_running_task_stops_it(sim):
    sim.deploy(make_dag(chain="a b"), live=True)
    sim.step()
    marks.mark(sim.ws, "d", "a", "2026-01-10", TaskState.SUCCESS)
    assert sim.running == ["b 01-10"]


def test_why_names_each_thing_that_holds_work_back(sim):
    sim.deploy(make_dag(max_active_runs=1, task={"retries": 1, "pool": "db"}))
    assert list(answers(sim)) == ["no_scheduler", "paused"]
    dags.unpause(sim.ws, "d")
    assert "open until 2026-01-12T00:00:00" in answers(sim)["window"]
    assert "pool 'db' doesn't exist" in answers(sim, "2026-01-10")["pool"]
    pools.set_pools(sim.ws, {"db": {"slots": 1}})
    sim.trigger("2026-01-01")
    assert "max_active_runs=1" in answers(sim, "2026-01-01")["cap"]
    sim.backfill("2026-01-02", "2026-01-05", max_active_runs=1)
    assert "1 of 1 slot(s) in use" in answers(sim, "2026-01-02")["pool"]
    assert "backfill update 1" in answers(sim)["cap"]
    sim.fail("t 01-10")
    assert "retried at 2026-01-11T12:05:00+00:00, after: boom" in answers(sim, "2026-01-10")["retry"]
    sim.break_file()
    assert "d.py:1: boom" in answers(sim)["import_error"]


def test_why_tells_a_full_scheduler_from_slots_kept_for_live_runs(sim):
    sim.deploy(make_dag(max_active_runs=40))
    sim.backfill("2025-12-01", "2025-12-25", max_active_runs=30)
    assert "kept for live runs" in answers(sim, "2025-12-25")["slots"]
    for day in range(1, 10):
        sim.trigger(f"2026-01-0{day}")
    assert "all 32 are in use" in answers(sim, "2026-01-09")["slots"]


def test_a_killed_run_names_the_task_that_was_running(sim):
    sim.deploy(make_dag(chain="m a z"))
    backfill = sim.backfill("2026-01-01", "2026-01-03")
    sim.step()
    backfills.cancel(sim.ws, backfill, kill=True)
    sim.drain()
    assert [point["failed_task"] for point in sim.points(backfill)] == ["m"] * 3
    assert sim.row(backfill)["runs_per_hour"] is None


def test_gaps_inside_a_paused_backfill_point_to_it(sim):
    sim.deploy(make_dag())
    backfills.pause(sim.ws, backfill := sim.backfill("2026-01-02", "2026-01-03"))
    assert history.find_gaps(sim.ws, "d")
    assert f"`minisched backfill retry {backfill}`" in sim.notes[-1]


@pytest.mark.parametrize(("state", "advice"), [("no_broker", "Check Redis"), ("draining", "minisched worker")])
def test_the_advice_fits_why_no_worker_is_ready(state, advice):
    worker = Worker(name="w", host="h", pid=1, state=WorkerState(state), queues=["default"], concurrency=1, timeout=9)
    assert advice in say(warning(worker_shortage("default", "d.py", [worker])))
