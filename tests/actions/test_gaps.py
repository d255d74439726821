"""Gaps, and the windows that a schedule leaves out. It is 11 January 2026, 12:00 UTC."""

import random
from contextlib import suppress
from datetime import timedelta

import pytest

from scheduler.actions import dags, history
from scheduler.actions.backfill import steer
from scheduler.cli.words import command
from scheduler.common.errors import UserError
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import Reprocess
from scheduler.core.windows import store as windows
from scheduler.core.windows.lineage import Lineage
from tests.support.sim import at, make_dag


def gaps(sim):
    sim.step()
    return [f"{g.kind} {g.from_date:%d}-{g.to_date:%d} {g.windows}" for g in history.find_gaps(sim.ws, "d").found]


def test_gaps_are_merged_by_kind_and_leave_out_runs_in_flight(sim):
    sim.deploy(make_dag(chain="a b"))
    sim.backfill("2026-01-03", "2026-01-06")
    sim.backfill("2026-01-07", "2026-01-07", task_regex="a")
    sim.drain("a 01-04", "b 01-05")
    sim.trigger("2026-01-10")
    assert gaps(sim) == ["missing 01-02 2", "failed 04-05 2", "partial 07-07 1", "missing 08-09 2"]
    fill = command(history.find_gaps(sim.ws, "d").remedy)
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


def test_gaps_inside_a_paused_backfill_point_to_it(sim):
    sim.deploy(make_dag())
    steer.pause(sim.ws, backfill := sim.backfill("2026-01-02", "2026-01-03"))
    assert history.find_gaps(sim.ws, "d").found
    assert f"`minisched backfill retry {backfill}`" in sim.notes[-1]


@pytest.mark.parametrize("seed", [0, 1, 18])
def test_the_short_cut_through_a_long_history_gives_what_reading_each_window_does(sim, monkeypatch, seed):
    dice, days = random.Random(seed), [f"2025-12-{day:02}" for day in range(1, 32)]
    for schedule in dice.sample(["@daily", "0 1 * * *", "0 */12 * * *"], 3):
        sim.deploy(make_dag(schedule=schedule, start_date="2025-12-01", max_windows_per_run=4))
        for _ in range(2):
            first = dice.randrange(25)
            dates = days[first], days[min(first + dice.randrange(2, 14), 30)]
            sim.backfill(*dates, reprocess=Reprocess.COMPLETED, mark_success=dice.random() < 0.15)
            with suppress(UserError):
                sim.trigger(dice.choice(days) + dice.choice(["T01:00", "T12:00"]))
            sim.drain(f"t {dice.choice(days)[5:]}")
    with sim.ws.db.read() as tx:
        lineage, month = Lineage.load(tx), Spans.of(at("2025-11-30"), at("2026-01-02"))
        month = lineage.graph.grid("d").snap(month)

        def answers():
            states = {state: spans for state, spans in lineage.states("d", month).items() if spans}
            return states, lineage.filled("d", month)

        by_rows = answers()
        monkeypatch.setattr(windows, "_MANY_WINDOWS", 0)
        assert windows.plain(tx, lineage.dags["d"], lineage.graph.grid("d"), month)
        assert answers() == by_rows
