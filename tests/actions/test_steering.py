"""Changing, retrying and cancelling backfills. It is 11 January 2026, 12:00 UTC."""

import pytest

from scheduler.actions.backfill import steer
from scheduler.common.errors import Conflict
from tests.support.sim import make_dag


def test_update_changes_the_pace_at_once(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-09", max_active_runs=1)
    steer.update(sim.ws, backfill, max_active_runs=3)
    assert len(sim.running) == 3
    steer.update(sim.ws, backfill, max_active_runs=1)
    sim.finish("t 01-01")
    assert sim.running == ["t 01-02", "t 01-03"]


def test_max_failures_pauses_and_counts_anew_after_an_unpause(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2026-01-01", "2026-01-09", max_active_runs=1, max_failures=2)
    for failed in (2, 4):
        sim.drain(*(f"t 01-0{day}" for day in range(1, 10)))
        row = sim.row(backfill)
        assert (row["state"], row["failed"], "--max-failures is 2" in row["reason"]) == ("paused", failed, True)
        steer.unpause(sim.ws, backfill)


def test_max_rate_spaces_out_starts_across_a_restart(sim):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-09", max_rate="30/hour")
    sim.step()
    sim.restart()
    sim.wait(seconds=119)
    assert (sim.running, "12:02:00" in sim.answers()["rate"]) == (["t 01-01"], True)
    sim.wait(hours=1)
    assert sim.running == ["t 01-01", "t 01-02"]


@pytest.mark.parametrize("stop", [steer.pause, steer.cancel, None])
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
    steer.retry(sim.ws, backfill)
    sim.drain()
    assert (sim.row(backfill)["state"], set(sim.states().values())) == ("success", {"success"})
    assert [sim.started.count(f"t 01-0{day}") for day in range(1, 6)] == [2, 2, 1, 1, 1]
    with pytest.raises(Conflict, match="ended as success"):
        steer.retry(sim.ws, backfill)


def test_retry_gets_past_its_own_failed_day(sim):
    dag = make_dag(chain="a b")
    dag.get_task("b").depends_on_past = True
    sim.deploy(dag)
    backfill = sim.backfill("2026-01-01", "2026-01-04", max_active_runs=2)
    sim.drain("b 01-01")
    assert "backfill retry" in sim.row(backfill)["reason"]
    steer.retry(sim.ws, backfill)
    sim.drain()
    assert sim.row(backfill)["succeeded"] == 4


def test_a_cancel_stops_a_retry(sim):
    sim.deploy(make_dag(chain="a b"))
    backfill = sim.backfill("2025-01-01", "2025-01-03", max_active_runs=1, task_regex="a")
    sim.drain("a 01-01", "a 01-02", "a 01-03")
    steer.retry(sim.ws, backfill)
    sim.step()
    steer.cancel(sim.ws, backfill)
    sim.drain()
    assert [run["state"] for run in sim.runs()] == ["partial", "failed", "failed"]


def test_retry_is_refused_if_an_open_backfill_overlaps(sim):
    sim.deploy(make_dag())
    backfill = sim.backfill("2025-01-01", "2025-01-03")
    steer.cancel(sim.ws, backfill)
    sim.backfill("2025-01-03", "2025-01-04")
    with pytest.raises(Conflict, match="overlap"):
        steer.retry(sim.ws, backfill)


def test_cancel_with_kill_fails_the_running_runs_with_that_reason(sim):
    sim.deploy(make_dag(chain="a b", task={"retries": 3}), live=True)
    backfill = sim.backfill("2026-01-01", "2026-01-05", max_active_runs=2)
    sim.step()
    steer.cancel(sim.ws, backfill, kill=True)
    assert sim.running == ["a 01-10"]
    reason = f"killed: backfill {backfill} was cancelled, and its tasks stopped"
    assert [(run["state"], run["reason"]) for run in sim.runs()[:2]] == [("failed", reason)] * 2


def test_a_killed_run_names_the_task_that_was_running(sim):
    sim.deploy(make_dag(chain="m a z"))
    backfill = sim.backfill("2026-01-01", "2026-01-03")
    sim.step()
    steer.cancel(sim.ws, backfill, kill=True)
    sim.drain()
    assert [point["failed_task"] for point in sim.points(backfill)] == ["m"] * 3
    assert sim.row(backfill)["runs_per_hour"] is None
