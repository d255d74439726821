"""Range runs and marked ranges. The clock stands at noon on 11 January."""

import pytest

from scheduler.actions import dags, history, marks
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.common.errors import Invalid
from scheduler.core.model.states import Reprocess, TaskState
from tests.support.chains import deploy, ran, stale
from tests.support.sim import make_dag


def spans(sim, dag_id="d"):
    """Return the windows of the attempts so far, as "first day-last day"."""
    sim.step()
    started = [one for one in sim.executor.started if one.dag_id == dag_id]
    return [f"{one.data_interval_start.day}-{one.data_interval_end.day - 1}" for one in started]


def days(sim, dag_id="d"):
    """Return the first letter of each closed window's state; a marked one is `=`."""
    sim.step()
    return "".join("=" if state == "marked" else state[0] for _, state in history.window_states(sim.ws, dag_id))


@pytest.fixture
def loaded(sim):
    """Eight days in two runs of four."""
    sim.deploy(make_dag(max_windows_per_run=4))
    sim.backfill("2026-01-01", "2026-01-08")
    sim.drain()
    sim.executor.started.clear()
    return sim


def test_a_backfill_joins_windows_and_counts_them(sim):
    sim.deploy(make_dag(max_windows_per_run=4))
    assert [run.windows for run in dry_run(sim.ws, sim.draft("2026-01-01", "2026-01-10")).runs] == [4, 4, 2]
    number = sim.backfill("2026-01-01", "2026-01-10")
    sim.finish("t 01-01")
    assert spans(sim) == ["1-4", "5-8", "9-10"]
    assert [sim.row(number)[key] for key in ("total", "succeeded", "running")] == [10, 4, 6]
    assert days(sim) == "ssssrrrrrr"


def test_backwards_and_in_fewer_windows(sim):
    sim.deploy(make_dag(max_windows_per_run=4))
    sim.backfill("2026-01-01", "2026-01-07", windows_per_run=3, run_backwards=True, max_active_runs=1)
    sim.drain()
    assert spans(sim) == ["5-7", "2-4", "1-1"]


@pytest.mark.parametrize(("most", "words"), [(1, "needs max_windows_per_run"), (2, "has max_windows_per_run=2")])
def test_more_windows_than_the_dag_allows_are_refused(sim, most, words):
    sim.deploy(make_dag(max_windows_per_run=most))
    with pytest.raises(Invalid, match=words):
        sim.backfill("2026-01-01", "2026-01-07", windows_per_run=3)


def test_a_run_spans_no_window_that_is_left_alone_or_in_flight(sim):
    sim.deploy(make_dag(max_windows_per_run=31))
    sim.trigger("2026-01-03")
    sim.drain()
    sim.trigger("2026-01-06")
    sim.step()
    sim.backfill("2026-01-01", "2026-01-10")
    assert spans(sim) == ["3-3", "6-6", "1-2", "4-5", "7-10"]


def test_catchup_joins_only_closed_windows_and_passes_over_those_with_a_run(sim):
    sim.deploy(make_dag(max_windows_per_run=4, catchup=True))
    sim.trigger("2026-01-06")
    sim.drain()
    dags.unpause(sim.ws, "d")
    sim.drain()
    sim.wait(days=1)
    assert spans(sim) == ["6-6", "1-4", "5-5", "7-10", "11-11"]


@pytest.mark.parametrize("day", [1, 2, 4])
@pytest.mark.parametrize("how", ["clear", "backfill"])
def test_one_day_of_a_range_runs_again_alone(loaded, day, how):
    date = f"2026-01-0{day}"
    loaded.clear(date, date) if how == "clear" else loaded.backfill(date, date, reprocess=Reprocess.COMPLETED)
    loaded.drain(f"t 01-0{day}")
    assert spans(loaded) == [f"{day}-{day}"]
    assert days(loaded) == "s" * (day - 1) + "f" + "s" * (8 - day) + "mm"


def test_clearing_a_whole_range_reruns_that_run(loaded):
    loaded.clear("2026-01-01", "2026-01-04")
    loaded.drain()
    assert (spans(loaded), len(loaded.runs()), loaded.tasks("2026-01-03", key="try_number")) == (["1-4"], 2, {"t": 2})


def test_clearing_a_range_leaves_out_the_day_that_another_run_has_taken(loaded):
    loaded.clear("2026-01-02", "2026-01-02")
    loaded.step()
    loaded.clear("2026-01-01", "2026-01-04", only_failed=True)
    loaded.drain()
    loaded.clear("2026-01-01", "2026-01-04")
    assert sorted(spans(loaded)[1:]) == ["1-1", "2-2", "3-4"]


def test_a_range_that_succeeds_mends_the_days_that_had_failed(sim):
    sim.deploy(make_dag(max_windows_per_run=4))
    sim.backfill("2026-01-01", "2026-01-04", windows_per_run=1)
    sim.drain("t 01-02", "t 01-03")
    sim.backfill("2026-01-01", "2026-01-06", reprocess=Reprocess.FAILED)
    sim.drain()
    assert (spans(sim)[4:], days(sim)) == (["2-3", "5-6"], "ssssssmmmm")


def test_a_retry_by_single_windows_finds_the_bad_day(sim):
    sim.deploy(make_dag(max_windows_per_run=4))
    number = sim.backfill("2026-01-01", "2026-01-08")
    sim.drain("t 01-01")
    assert (sim.row(number)["failed"], days(sim)) == (4, "ffffssssmm")
    steer.retry(sim.ws, number, 1)
    sim.drain("t 01-03")
    assert (sim.row(number)["failed"], sim.row(number)["succeeded"], days(sim)) == (1, 7, "ssfsssssmm")


def test_a_date_names_the_range_run_that_has_it(sim):
    sim.deploy(make_dag(max_windows_per_run=4))
    sim.backfill("2026-01-01", "2026-01-04")
    sim.drain("t 01-01")
    assert sim.tasks("2026-01-03") == {"t": "failed"}
    marks.mark(sim.ws, "d", "t", "2026-01-03", TaskState.SUCCESS)
    assert days(sim) == "ssssmmmmmm"


def test_depends_on_past_looks_at_the_window_before_the_range(sim):
    sim.deploy(make_dag(max_windows_per_run=3, task={"depends_on_past": True}))
    number = sim.backfill("2026-01-01", "2026-01-09")
    assert sim.running == ["t 01-01"]
    sim.drain("t 01-04")
    assert (spans(sim), sim.row(number)["state"]) == (["1-3", "4-6"], "paused")


def test_a_reader_waits_for_a_range_and_only_the_restated_day_cascades(sim):
    deploy(sim, "up", max_windows_per_run=4)
    deploy(sim, "down", "up")
    sim.backfill("2026-01-01", "2026-01-04", "up")
    sim.backfill("2026-01-01", "2026-01-04", "down")
    assert sim.running == ["up 01-01"]
    sim.drain()
    sim.backfill("2026-01-03", "2026-01-03", "up", reprocess=Reprocess.COMPLETED, cascade=True)
    sim.drain()
    assert (spans(sim, "up"), ran(sim, "down")[4:], stale(sim, "up down")) == (["1-4", "3-3"], ["01-03"], [])


def test_only_the_window_of_a_range_that_read_the_restated_day_is_stale(sim):
    deploy(sim, "up")
    deploy(sim, "down", "up", max_windows_per_run=4)
    sim.backfill("2026-01-01", "2026-01-04", "down", fill_upstream=True)
    sim.drain()
    sim.clear("2026-01-02", "2026-01-02", "up")
    sim.drain()
    assert stale(sim, "down") == ["down 01-02"]
    sim.backfill("2026-01-01", "2026-01-04", "down", reprocess=Reprocess.STALE)
    sim.drain()
    assert (spans(sim, "down"), stale(sim, "down")) == (["1-4", "2-2"], [])


def test_a_cleared_range_fails_if_the_dag_has_taken_its_word_back(loaded):
    loaded.clear("2026-01-01", "2026-01-04")
    loaded.deploy(make_dag())
    assert (spans(loaded), days(loaded)) == ([], "ffffssssmm")
    assert "max_windows_per_run" in loaded.runs()[0]["reason"]


def test_catchup_goes_by_single_windows_once_the_dag_has_taken_its_word_back(sim):
    sim.deploy(make_dag(max_windows_per_run=4, max_active_runs=1, catchup=True), live=True)
    assert [(run["state"], run["windows"]) for run in sim.runs()] == [("running", 4), ("queued", 4)]
    sim.deploy(make_dag(max_active_runs=1, catchup=True))
    sim.drain()
    assert (spans(sim), days(sim)) == (["1-4", *(f"{day}-{day}" for day in range(5, 11))], "s" * 10)


class TestMarking:
    def test_it_runs_nothing_and_shows_as_marked(self, sim):
        sim.deploy(make_dag(catchup=True, on_success_callback=print))
        number = sim.backfill("2026-01-01", "2026-01-08", mark_success=True, note="loaded from the dump")
        row = sim.row(number)
        assert (row["state"], row["marked"], row["note"]) == ("success", 8, "loaded from the dump")
        assert (sim.started, days(sim), sim.outcomes(number)) == ([], "========mm", ["marked"] * 8)
        assert "loaded from the dump" in sim.runs()[0]["reason"]
        dags.unpause(sim.ws, "d")
        assert sim.running == ["t 01-09", "t 01-10"]

    @pytest.mark.parametrize(("reprocess", "after"), [("none", "sf=r="), ("failed", "s==r="), ("completed", "===r=")])
    def test_it_follows_the_reprocess_table(self, sim, reprocess, after):
        sim.deploy(make_dag())
        sim.backfill("2026-01-01", "2026-01-02")
        sim.drain("t 01-02")
        sim.trigger("2026-01-04")
        sim.step()
        sim.backfill("2026-01-01", "2026-01-05", mark_success=True, reprocess=Reprocess(reprocess))
        assert days(sim)[:5] == after

    def test_a_marked_window_frees_its_readers_and_the_next_day(self, sim):
        deploy(sim, "up", task={"depends_on_past": True})
        deploy(sim, "down", "up")
        sim.backfill("2026-01-02", "2026-01-02", "down")
        assert sim.running == []
        sim.backfill("2026-01-01", "2026-01-03", "up", mark_success=True)
        sim.backfill("2026-01-04", "2026-01-04", "up")
        assert sim.running == ["down 01-02", "up 01-04"]

    @pytest.mark.parametrize("how", ["clear", "backfill"])
    def test_one_marked_day_can_be_run_after_all(self, sim, how):
        sim.deploy(make_dag())
        sim.backfill("2026-01-01", "2026-01-10", mark_success=True)
        day = "2026-01-05", "2026-01-05"
        sim.clear(*day) if how == "clear" else sim.backfill(*day, reprocess=Reprocess.COMPLETED)
        sim.drain()
        assert (spans(sim), days(sim)) == (["5-5"], "====s=====")

    def test_it_takes_no_flag_that_is_about_running(self, sim):
        sim.deploy(make_dag())
        with pytest.raises(Invalid, match="runs nothing"):
            sim.backfill("2026-01-01", "2026-01-10", mark_success=True, cascade=True)


def test_marking_a_task_by_one_date_says_that_it_holds_for_the_whole_range(loaded):
    marks.mark(loaded.ws, "d", "t", "2026-01-02", TaskState.FAILED)
    assert days(loaded).startswith("ffffssss")
    assert "covers 4 windows, and the mark holds for all of them" in loaded.notes[-1]


def test_a_day_that_is_split_off_in_an_open_backfill_counts_in_its_record(sim):
    sim.deploy(make_dag(max_windows_per_run=4))
    number = sim.backfill("2026-01-01", "2026-01-08")
    sim.fail("t 01-01")
    sim.clear("2026-01-02", "2026-01-03")
    sim.drain()
    assert "".join(point["state"][0] for point in sim.points(number)) == "fssfssss"


def test_a_long_history_is_restated_in_one_run(sim):
    sim.deploy(make_dag(schedule="@hourly", start_date="2025-12-01", max_windows_per_run=1000))
    sim.backfill("2025-12-01", "2025-12-31", windows_per_run=300)
    sim.drain()
    sim.backfill("2025-12-01", "2025-12-31", reprocess=Reprocess.COMPLETED)
    assert [run["windows"] for run in sim.runs() if run["state"] == "running"] == [721]
