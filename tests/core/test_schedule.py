"""It is 11 January 2026, 12:00 UTC, until a test waits."""

from datetime import datetime, timedelta
from itertools import pairwise

import pytest

from scheduler.actions import dags
from scheduler.cli.words import say
from scheduler.common.errors import Conflict
from tests.support.sim import at, make_dag


def days(first, last, state="success"):
    return {f"01-{day:02}": state for day in range(first, last + 1)}


def assert_tiles(windows, start, end):
    assert all(earlier[1] == later[0] for earlier, later in pairwise(windows)), windows
    assert (windows[0][0], windows[-1][1]) == (at(start), at(end))


def test_a_run_is_due_when_its_window_has_closed(sim):
    sim.deploy(make_dag(start_date="2026-01-11"), live=True)
    sim.wait(hours=11, minutes=59, seconds=59)
    assert sim.runs() == []
    sim.wait(seconds=1)
    [run] = sim.runs()
    assert run["run_id"] == "scheduled__2026-01-11T00:00:00+00:00"
    assert sim.windows() == [(at("2026-01-11"), at("2026-01-12"))]


def test_catchup_runs_each_closed_window_once_oldest_first_and_queues_only_the_next(sim):
    sim.deploy(make_dag(catchup=True, max_active_runs=2), live=True)
    assert "10 runs are now due." in sim.notes
    assert sim.states() == days(1, 2, "running") | {"01-03": "queued"}
    sim.finish("t 01-02")
    assert sim.running == ["t 01-01", "t 01-03"]
    sim.drain()
    assert sim.started == [f"t {day}" for day in days(1, 10)]


def test_start_and_end_date_bound_the_logical_dates_inclusively(sim):
    sim.deploy(make_dag(catchup=True, start_date="2026-01-02", end_date="2026-01-04"), live=True)
    sim.deploy(make_dag("late", end_date="2026-01-04"), live=True)
    sim.drain()
    assert (sim.states(), sim.states("late")) == (days(2, 4), {})


def test_without_catchup_an_outage_is_skipped_and_logged_with_its_command(sim):
    sim.deploy(make_dag(), live=True)
    sim.drain()
    sim.wait(days=4)
    assert list(sim.states()) == ["01-10", "01-14"]
    [event] = sim.log.named("windows_skipped")
    assert event["count"] == 3
    assert event["to_fill_them"].endswith("--from-date 2026-01-11T00:00:00+00:00 --to-date 2026-01-13T00:00:00+00:00")


@pytest.mark.parametrize("catchup", [True, False])
def test_once_runs_once(sim, catchup):
    sim.deploy(make_dag(schedule="@once", catchup=catchup), live=True)
    sim.drain()
    sim.restart()
    sim.wait(days=3)
    assert sim.states() == {"01-01": "success"}


def test_backfills_and_manual_runs_do_not_move_the_schedule(sim):
    sim.deploy(make_dag(catchup=True))
    sim.backfill("2026-01-08", "2026-01-09")
    sim.backfill("2025-12-20", "2025-12-20")
    sim.trigger("2026-01-05")
    sim.drain()
    dags.unpause(sim.ws, "d")
    assert "7 runs are now due." in sim.notes
    sim.drain()
    assert sorted(sim.started) == sorted(f"t {day}" for day in [*days(1, 10), "12-20"])


@pytest.mark.parametrize("catchup", [True, False])
@pytest.mark.parametrize("schedule", ["0 6 * * *", "@hourly", "@weekly", timedelta(hours=7)], ids=str)
def test_editing_a_schedule_loses_no_time_and_covers_none_twice(sim, catchup, schedule):
    sim.deploy(make_dag(start_date="2026-01-10", catchup=catchup), live=True)
    sim.drain()
    sim.deploy(make_dag(schedule=schedule, start_date="2026-01-10", catchup=catchup))
    for _ in range(8 * 4 if schedule == "@weekly" else 20):
        sim.drain()
        sim.wait(hours=6 if schedule == "@weekly" else 1)
    ends = {"0 6 * * *": "2026-01-12 06:00", "@hourly": "2026-01-12 08:00", "@weekly": "2026-01-18"}
    assert_tiles(sim.windows(), "2026-01-10", ends.get(schedule, "2026-01-12 08:00"))


def test_an_edit_does_not_start_a_flood_when_catchup_is_off(sim):
    sim.deploy(make_dag(), live=True)
    sim.drain()
    sim.deploy(make_dag(schedule="* * * * *"))
    sim.drain()
    assert len(sim.runs()) == 2
    assert sim.log.named("windows_skipped")[0]["count"] == 719


def test_moving_the_start_date_forward_leaves_no_run_from_before_it(sim):
    sim.deploy(make_dag(catchup=True, max_active_runs=1), live=True)
    sim.finish("t 01-01")
    dags.pause(sim.ws, "d")
    sim.drain()
    sim.deploy(make_dag(catchup=True, max_active_runs=1, start_date="2026-01-09"), live=True)
    sim.drain()
    assert sim.states() == days(1, 2) | days(9, 10)


def test_pausing_withdraws_the_queued_run_and_lets_the_running_one_finish(sim):
    sim.deploy(make_dag(chain="a b", catchup=True, max_active_runs=1), live=True)
    assert sim.states() == {"01-01": "running", "01-02": "queued"}
    dags.pause(sim.ws, "d")
    sim.drain()
    assert (sim.states(), sim.started) == ({"01-01": "success"}, ["a 01-01", "b 01-01"])
    dags.unpause(sim.ws, "d")
    sim.drain()
    assert sim.states() == days(1, 10)


def test_a_paused_dag_runs_what_a_person_asks_for(sim):
    sim.deploy(make_dag(), live=True)
    sim.drain()
    backfill = sim.backfill("2026-01-01", "2026-01-01")
    dags.pause(sim.ws, "d")
    assert any(f"Backfill {backfill} goes on" in note for note in sim.notes)
    sim.trigger("2026-01-05")
    sim.clear("2026-01-10", "2026-01-10")
    assert sim.running == ["t 01-01", "t 01-05", "t 01-10"]


def test_a_manual_run_on_a_point_gets_that_window_once_it_has_closed(sim):
    sim.deploy(make_dag(schedule="@monthly", catchup=True), live=True)
    sim.trigger("2026-01-01")
    sim.trigger("2025-12-15")
    assert sim.running == ["t 12-15"]  # the waiting one holds up no other
    sim.drain()
    sim.wait(days=21)
    sim.drain()
    assert sim.windows() == [(at("2025-11-01"), at("2025-12-01")), (at("2026-01-01"), at("2026-02-01"))]
    assert sim.started == ["t 12-15", "t 01-01"]


def test_a_date_that_has_a_run_is_refused_but_now_never_is(sim):
    sim.deploy(make_dag(schedule="0 6 * * *"))
    assert sim.trigger("2026-01-03")["run_id"] == "manual__2026-01-03T06:00:00+00:00"
    with pytest.raises(Conflict, match="already has the run") as refusal:
        sim.trigger("2026-01-03 06:00")
    assert "minisched tasks clear d" in say(refusal.value.message)
    for _ in range(3):
        sim.now += timedelta(microseconds=5)
        sim.trigger()
    assert len(sim.runs()) == 4


def test_a_moving_start_date_keeps_its_earliest_value_and_warns(sim):
    for _ in range(3):
        sim.deploy(make_dag(start_date=datetime.combine(sim.now.date(), datetime.min.time())), live=True, source="same")
        sim.wait(days=1)
        sim.drain()
    assert sim.states() == days(11, 13)
    assert "start_date moves" in sim.warnings()[0]
    sim.deploy(make_dag(start_date="2026-01-12"), source="mended")
    assert sim.warnings() == []


def test_microseconds_in_a_start_date_warn_at_the_first_reading(sim):
    sim.deploy(make_dag(start_date=datetime(2026, 1, 1, 1, 2, 3, 4)))
    assert len(sim.log.named("dag_warning")) == len(sim.warnings()) == 1


@pytest.mark.parametrize("catchup", [True, False])
def test_a_jump_of_the_clock_repeats_no_run_and_skips_none_that_catchup_owes(sim, catchup):
    sim.deploy(make_dag(start_date="2026-01-10", catchup=catchup), live=True)
    for jump in (0, -3, 1, 1, 1, 1, 3, -2, 2):
        sim.wait(days=jump)
        sim.drain()
    assert sim.started == [f"t {day}" for day in (days(10, 14) if catchup else ["01-10", "01-11", "01-14"])]


def test_next_execution_gives_the_coming_instants_whatever_is_overdue(sim):
    sim.deploy(make_dag(catchup=True, end_date="2026-01-12"))
    assert dags.next_executions(sim.ws, "d", 5) == [at("2026-01-12"), at("2026-01-13")]
