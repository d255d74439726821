"""`restate_last`. It is 11 January 2026, 12:00 UTC."""

import pytest

from scheduler.actions.backfill import steer
from scheduler.core.model.states import Reprocess
from tests.support.chains import deploy, ran, stale


@pytest.fixture
def caught_up(sim):
    deploy(sim, "d", start_date="2026-01-05", catchup=True, restate_last=2, live=True)
    deploy(sim, "mart", "d", start_date="2026-01-05", catchup=True, live=True)
    sim.drain()
    sim.wait(seconds=2)
    sim.drain()
    sim.executor.started.clear()
    return sim


def next_day(sim, *failing):
    sim.wait(days=1)
    sim.drain(*failing)
    sim.wait(seconds=2)
    sim.drain(*failing)


def test_a_scheduled_run_is_followed_by_the_windows_before_it_and_their_readers(caught_up):
    sim = caught_up
    next_day(sim)
    assert (ran(sim, "d"), sorted(ran(sim, "mart"))) == (["01-11", "01-09", "01-10"], ["01-09", "01-10", "01-11"])
    assert (stale(sim, "d mart"), sim.backfills()[0]["note"]) == ([], "late data, by restate_last")


@pytest.mark.parametrize("cap", [1, 16])
def test_a_catchup_does_not_repeat_it_for_each_window(sim, cap):
    deploy(sim, "d", catchup=True, restate_last=3, max_active_runs=cap, live=True)
    sim.drain()
    sim.wait(seconds=2)
    sim.drain()
    assert ran(sim, "d")[10:] == ["01-07", "01-08", "01-09"]


def test_a_failure_a_clear_and_a_backfill_owe_none(caught_up):
    sim = caught_up
    sim.clear("2026-01-10", "2026-01-10")
    sim.backfill("2026-01-08", "2026-01-08", reprocess=Reprocess.COMPLETED)
    sim.drain()
    next_day(sim, "d 01-11")
    assert sorted(ran(sim, "d")) == ["01-08", "01-10", "01-11"]


def test_it_never_piles_up_and_what_was_owed_meanwhile_is_not_lost(caught_up):
    sim, before = caught_up, len(caught_up.backfills())
    sim.wait(days=1)
    sim.finish("d 01-11")
    steer.pause(sim.ws, number := sim.backfills()[0]["id"])
    for _ in range(3):
        next_day(sim)
    assert (len(sim.backfills()), "late_data" in sim.answers()) == (before + 1, True)
    steer.unpause(sim.ws, number)
    sim.drain()
    sim.executor.started.clear()
    sim.wait(seconds=2)
    sim.drain()
    assert (ran(sim, "d"), len(sim.backfills())) == (["01-10", "01-11", "01-12", "01-13"], before + 2)


@pytest.mark.parametrize("after", range(0, 60, 5))
def test_it_happens_once_wherever_the_scheduler_is_killed(caught_up, after):
    sim = caught_up
    sim.wait(days=1)
    sim.executor.end(next(iter(sim.executor.running)), "success")
    sim.crash("sql", after)
    sim.drain()
    sim.restart()
    sim.wait(seconds=2)
    sim.drain()
    assert ran(sim, "d") == ["01-11", "01-09", "01-10"]
