"""Advice that works, and counts that agree. It is 11 January 2026, 12:00 UTC."""

import shlex
import time
from datetime import timedelta

import pendulum
import pytest

from scheduler import Asset, Upstream
from scheduler.actions import history, pools, staleness
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.cli.words import command
from scheduler.common.errors import Invalid
from scheduler.core.model.states import Reprocess
from tests.support.chains import deploy, stale
from tests.support.sim import at, make_dag, typed

LIVE = {"catchup": True, "live": True}


@pytest.fixture
def chain(sim):
    for name, upstream in (("ingest", ""), ("clean", "ingest"), ("mart", "clean")):
        deploy(sim, name, upstream, **LIVE)
    sim.drain()
    return sim


def rerun(sim, dag_id, *days, failing=()):
    for day in days:
        sim.clear(f"2026-01-0{day}", f"2026-01-0{day}", dag_id)
    sim.drain(*failing)


def follow(sim, dag_id):
    """Create the backfill that `dags gaps` prints, and return its flags."""
    remedy = history.find_gaps(sim.ws, dag_id).remedy
    options = {"reprocess": remedy.reprocess, "cascade": remedy.cascade, "fill_upstream": remedy.fill_upstream}
    sim.backfill(remedy.first.isoformat(), remedy.last.isoformat(), remedy.dag_id, **options)
    sim.drain()
    assert history.find_gaps(sim.ws, dag_id).found == []
    return " ".join(shlex.split(command(remedy))[9:])


def test_the_remedy_ends_staleness_from_its_root_and_why_gives_the_same(chain):
    rerun(chain, "ingest", 2)
    remedy = command(history.find_gaps(chain.ws, "mart").remedy)
    for run in (None, "2026-01-02"):
        (said,) = [row["message"] for row in chain.why(run, "mart") if row["kind"] == "stale"]
        assert "where ingest 2026-01-02T00:00:00+00:00 has changed" in said and remedy in said
    assert follow(chain, "mart") == "--reprocess-behavior stale --fill-upstream"


def test_one_backfill_ends_gaps_of_every_kind(chain):
    rerun(chain, "ingest", 2, 4, failing=["ingest 01-04"])
    rerun(chain, "mart", 3, failing=["mart 01-03"])
    assert follow(chain, "mart") == "--reprocess-behavior gaps --fill-upstream"


@pytest.mark.parametrize("named", ["mart", "report"])
def test_the_remedy_mends_the_stale_inputs_of_an_accepted_window_that_it_runs_again(sim, named):
    deploy(sim, "ingest", **LIVE)
    deploy(sim, "clean", "ingest", **LIVE)
    deploy(sim, "mart", depends_on=[Upstream("clean", lookback=timedelta(days=1))], **LIVE)
    deploy(sim, "report", "mart", **LIVE)
    sim.drain()
    rerun(sim, "ingest", 2, 3)
    history.accept(sim.ws, "mart", typed("2026-01-03"), typed("2026-01-04"), None)
    assert stale(sim, named) == [f"{named} 01-02"]
    assert follow(sim, named) == "--reprocess-behavior stale --fill-upstream --cascade"
    assert stale(sim, "clean mart report") == []


def test_the_remedy_for_a_missing_window_does_that_too(sim):
    deploy(sim, "ingest", **LIVE)
    deploy(sim, "clean", "ingest", **LIVE)
    deploy(sim, "total", "clean", task={"depends_on_past": True}, end_date="2026-01-03")
    sim.drain()
    sim.backfill("2026-01-02", "2026-01-03", "total")
    sim.drain()
    rerun(sim, "ingest", 3)
    history.accept(sim.ws, "total", None, None, None)
    assert follow(sim, "total") == "--reprocess-behavior gaps --fill-upstream --cascade"


def test_filling_a_hole_in_a_running_total_takes_the_later_days_along(sim):
    deploy(sim, "total", task={"depends_on_past": True}, end_date="2026-01-04")
    sim.backfill("2026-01-03", "2026-01-04", "total")
    sim.drain()
    assert follow(sim, "total") == "--cascade"


def test_the_stale_card_has_each_stretch(chain):
    rerun(chain, "ingest", 1, 3, 7, 8)
    found = staleness.stale_stretches(chain.ws, "mart").found
    assert [(gap.from_date.day, gap.windows) for gap in found] == [(1, 1), (3, 1), (7, 2)]
    assert [root.changed[0].first.day for gap in found for root in gap.roots] == [1, 3, 7]


def test_rerunning_a_failed_task_runs_what_only_it_had_kept_from_running(sim):
    sim.deploy(make_dag(chain="extract load report"), live=True)
    sim.drain("load 01-10")
    number = sim.backfill("2026-01-10", "2026-01-10", reprocess=Reprocess.FAILED, task_regex="^load$")
    sim.drain()
    assert (sim.started[2:], sim.row(number)["state"]) == (["load 01-10", "report 01-10"], "success")


class TestBareDates:
    @pytest.fixture(autouse=True)
    def monthly(self, sim):
        sim.deploy(make_dag(schedule="@monthly", start_date=pendulum.datetime(2025, 1, 1, tz="Europe/Berlin")))

    def test_stay_utc_with_a_note_on_what_that_leaves_out(self, sim):
        assert sim.draft("2025-01-01", "2025-03-31").total == 2
        (note,) = sim.notes
        assert "2024-12-31T23:00:00+00:00" in note and "--local-days" in note and "2025-03-31T22" not in note

    def test_are_whole_days_in_the_dags_zone_if_asked(self, sim):
        plan = sim.draft("2025-01-01", "2025-03-31", local_days=True).plan
        assert (plan.first_point, plan.last_point, sim.notes) == (at("2024-12-31 23:00"), at("2025-02-28 23:00"), [])


@pytest.mark.parametrize("reprocess", [Reprocess.NONE, Reprocess.COMPLETED])
def test_a_retry_of_points_that_were_mended_has_nothing_to_run(sim, reprocess):
    sim.deploy(make_dag())
    number = sim.backfill("2026-01-01", "2026-01-02", reprocess=reprocess)
    sim.drain("t 01-01", "t 01-02")
    sim.backfill("2026-01-01", "2026-01-02", reprocess=Reprocess.FAILED)
    sim.drain()
    steer.retry(sim.ws, number)
    assert "2 failed points have been run again since. There is nothing to run." in sim.notes
    assert (sim.row(number)["state"], len(sim.started)) == ("failed", 4)


def test_the_same_request_resumes_a_backfill_whose_cap_was_changed(sim):
    sim.deploy(make_dag())
    number = sim.backfill("2026-01-01", "2026-01-09")
    steer.update(sim.ws, number, max_active_runs=2)
    steer.pause(sim.ws, number)
    assert steer.create(sim.ws, sim.draft("2026-01-01", "2026-01-09"), attach=True).id == number
    assert len(sim.running) == 2


def test_a_cascade_has_one_id_everywhere_and_takes_no_others(chain):
    numbers = []
    for _ in range(2):
        numbers.append(
            chain.backfill("2026-01-02", "2026-01-02", "ingest", reprocess=Reprocess.COMPLETED, cascade=True)
        )
        chain.drain()
    logged = {event["backfill_id"] for event in chain.log.events if "backfill_id" in event}
    assert numbers == sorted(logged) == [row["id"] for row in chain.backfills()][::-1] == [1, 2]


def test_a_preview_names_the_consumers_of_the_assets_that_a_cascade_updates(sim):
    deploy(sim, "src")
    deploy(sim, "mart", "src", task={"outlets": [Asset("mart")]})
    deploy(sim, "export", schedule=[Asset("mart")])
    sim.draft("2026-01-02", "2026-01-02", "src", cascade=True)
    assert any("will run too: export." in note for note in sim.notes)


def test_a_preview_of_a_mark_names_the_readers_that_turn_stale(chain):
    chain.notes.clear()
    chain.backfill("2026-01-02", "2026-01-02", "ingest", mark_success=True, reprocess=Reprocess.COMPLETED)
    assert chain.notes == ["The runs of clean, mart that read these windows will be stale."]
    assert stale(chain, "clean mart") == ["clean 01-02", "mart 01-02"]


def test_an_estimate_goes_by_the_pool_and_not_by_the_wait_for_it(sim):
    pools.set_pools(sim.ws, {"one": {"slots": 1}})
    sim.deploy(make_dag(task={"pool": "one"}))

    def estimate_after(first, last):
        sim.backfill(first, last)
        while running := sim.running:
            sim.wait(seconds=3)
            sim.finish(*running)
        return dry_run(sim.ws, sim.draft("2026-01-01", "2026-01-10", reprocess=Reprocess.COMPLETED)).seconds

    assert (estimate_after("2025-12-31", "2025-12-31"), estimate_after("2026-01-01", "2026-01-10")) == (30, 30)


def test_filling_more_than_the_limit_is_refused_at_once(sim):
    deploy(sim, "minutes", schedule="* * * * *", start_date="2000-01-01")
    deploy(sim, "years", "minutes", schedule="@yearly", start_date="2000-01-01")
    began = time.process_time()
    with pytest.raises(Invalid, match="more than 1,000,000 windows of 'minutes'"):
        sim.backfill("2000-01-01", "2025-01-01", "years", fill_upstream=True)
    assert time.process_time() - began < 5  # Listing them would take a minute.


@pytest.mark.parametrize("reader_is_marked", [False, True])
def test_a_first_mark_says_whether_it_makes_a_later_day_stale(sim, reader_is_marked):
    deploy(sim, "total", task={"depends_on_past": True})
    sim.backfill("2026-01-03", "2026-01-03", "total", mark_success=reader_is_marked)
    sim.drain()
    sim.backfill("2026-01-02", "2026-01-02", "total", mark_success=True)
    is_told = any("1 other window will be stale" in note for note in sim.notes)
    assert is_told == bool(stale(sim, "total")) == (not reader_is_marked)


def test_no_task_is_said_to_be_left_older_than_its_input_if_it_will_run(sim):
    sim.deploy(make_dag(chain="load report"))
    sim.backfill("2026-01-01", "2026-01-01")
    sim.drain("load 01-01")
    sim.draft("2026-01-01", "2026-01-01", reprocess=Reprocess.FAILED, task_regex="load")
    assert not [note for note in sim.notes if "older" in note]
