"""`--cascade` and `--fill-upstream`."""

from collections import Counter
from datetime import timedelta

import pytest

from scheduler import DAG, BashOperator, ExternalTaskMarker, ExternalTaskSensor, Upstream
from scheduler.actions import dags
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.cli.rows import dry_run_rows
from scheduler.common.errors import Conflict, Invalid
from scheduler.core.model.states import Reprocess
from tests.support.chains import deploy, ran, stale


def with_history(sim, dag_ids, last="2026-01-10"):
    for dag_id in dag_ids.split():
        sim.backfill("2026-01-01", last, dag_id)
    sim.drain()
    sim.executor.started.clear()


def restate(sim, first, last, dag_id="a", **options):
    return sim.backfill(f"2026-{first}", f"2026-{last}", dag_id, reprocess=Reprocess.COMPLETED, cascade=True, **options)


@pytest.fixture
def diamond(sim):
    """`a` feeds `b` and `c`, which both feed the weekly `w`. Its weeks begin on Sundays, such as 01-04."""
    deploy(sim, "a")
    deploy(sim, "b", "a")
    deploy(sim, "c", "a")
    deploy(sim, "w", "b c", schedule="@weekly")
    with_history(sim, "a b c w")
    return sim


def test_each_reader_runs_once_as_the_dry_run_says(diamond):
    drafted = diamond.draft("2026-01-05", "2026-01-06", "a", reprocess=Reprocess.COMPLETED, cascade=True)
    plan = dry_run_rows(dry_run(diamond.ws, drafted))
    number = restate(diamond, "01-05", "01-06")
    diamond.drain()
    expected = ["a 01-05", "a 01-06", "b 01-05", "b 01-06", "c 01-05", "c 01-06", "w 01-04"]
    assert sorted(diamond.started) == sorted(f"{row['dag_id']} {row['logical_date']:%m-%d}" for row in plan) == expected
    assert (diamond.started[-1], stale(diamond, "a b c w")) == ("w 01-04", [])
    row = diamond.row(number)
    assert (row["state"], row["total"], row["succeeded"]) == ("success", 7, 7)
    assert diamond.backfills("w")[0]["id"] == diamond.runs("w")[0]["backfill_id"] == number


def test_a_cascade_of_stale_windows_goes_on_below_a_fresh_range(diamond):
    diamond.clear("2026-01-05", "2026-01-05", "a")
    diamond.clear("2026-01-08", "2026-01-08", "a")
    diamond.drain()
    diamond.executor.started.clear()
    diamond.backfill("2026-01-04", "2026-01-06", "a", reprocess=Reprocess.STALE, cascade=True)
    diamond.drain()
    assert sorted(diamond.started)[:2] == ["b 01-05", "c 01-05"]
    assert (ran(diamond, "a"), stale(diamond, "b c")) == ([], ["b 01-08", "c 01-08"])


def test_a_reader_starts_as_soon_as_its_own_inputs_are_done(diamond):
    restate(diamond, "01-05", "01-06")
    diamond.finish("a 01-06")
    assert diamond.running == ["a 01-05", "b 01-06", "c 01-06"]


def test_what_reads_a_failure_stays_stale_and_a_retry_finishes_the_job(diamond):
    number = restate(diamond, "01-05", "01-06")
    diamond.drain("b 01-05")
    row = diamond.row(number)
    assert (row["state"], row["failed"], row["blocked"], row["succeeded"]) == ("failed", 1, 1, 5)
    assert "w: 1 window was not run. The first, 2026-01-04T00:00:00+00:00, lacks b 2026-01-05" in row["reason"]
    assert stale(diamond, "a b c w") == ["w 01-04"]
    diamond.executor.started.clear()
    steer.retry(diamond.ws, number)
    diamond.drain()
    assert (diamond.started, diamond.row(number)["state"], stale(diamond, "w")) == (
        ["b 01-05", "w 01-04"],
        "success",
        [],
    )


def test_a_failure_blocks_through_every_depth(diamond):
    number = restate(diamond, "01-05", "01-06")
    diamond.drain("a 01-05")
    blocked = [f"{p['dag_id']} {p['logical_date']:%m-%d}" for p in diamond.points(number) if p["outcome"] == "blocked"]
    assert (sorted(blocked), diamond.row(number)["state"]) == (["b 01-05", "c 01-05", "w 01-04"], "failed")


def test_a_missing_other_input_is_named_and_the_cascade_ends(sim):
    deploy(sim, "a")
    deploy(sim, "other")
    deploy(sim, "b", "a other")
    number = restate(sim, "01-05", "01-05")
    sim.drain()
    row = sim.row(number)
    assert row["state"] == "failed" and "other 2026-01-05T00:00:00+00:00 (no run yet)" in row["reason"]


def test_only_the_readers_of_windows_that_run_are_run(diamond):
    diamond.clear("2026-01-02", "2026-01-02", "a")
    diamond.drain("a 01-02")
    diamond.executor.started.clear()
    diamond.backfill("2026-01-01", "2026-01-10", "a", reprocess=Reprocess.FAILED, cascade=True)
    diamond.drain()
    assert sorted(diamond.started) == ["a 01-02", "b 01-02", "c 01-02"]  # that week began before w's start_date


def test_a_lookback_reaches_later_windows_as_far_as_they_have_closed(sim):
    deploy(sim, "a")
    deploy(sim, "b", depends_on=[Upstream("a", lookback=timedelta(days=6))])
    with_history(sim, "a b")
    restate(sim, "01-08", "01-08")
    sim.drain()
    assert sorted(ran(sim, "b")) == ["01-08", "01-09", "01-10"]


def test_one_id_pauses_and_cancels_the_whole(diamond):
    number = restate(diamond, "01-05", "01-06")
    diamond.step()
    steer.pause(diamond.ws, number)
    diamond.drain()
    assert (ran(diamond, "b"), diamond.row(number)["state"]) == ([], "paused")
    steer.cancel(diamond.ws, number)
    assert (diamond.row(number)["state"], diamond.states("b")["01-05"]) == ("cancelled", "success")
    steer.retry(diamond.ws, number)
    diamond.drain()
    assert (diamond.row(number)["state"], len(diamond.started), stale(diamond, "b c w")) == ("success", 7, [])


def test_a_cascade_into_an_open_backfill_is_refused_whole(diamond):
    other = diamond.backfill("2026-01-05", "2026-01-05", "c", reprocess=Reprocess.COMPLETED)
    with pytest.raises(Conflict, match=f"Backfill {other} of DAG 'c'"):
        restate(diamond, "01-05", "01-06")
    assert diamond.running == ["c 01-05"]


def test_a_reader_in_flight_on_old_data_is_run_again(diamond):
    diamond.clear("2026-01-05", "2026-01-05", "b")
    diamond.step()
    number = restate(diamond, "01-05", "01-05")
    diamond.finish("a 01-05")
    diamond.drain()
    assert (ran(diamond, "b"), diamond.row(number)["state"], stale(diamond, "b w")) == (["01-05"] * 2, "success", [])


@pytest.fixture
def beside(sim):
    """`b` reads `a`, and also `other`, which reads `source`."""
    deploy(sim, "a")
    deploy(sim, "source")
    deploy(sim, "other", "source")
    deploy(sim, "b", "a other")
    return sim


@pytest.mark.parametrize(("failing", "ending"), [((), "success"), (("source 01-05",), "failed")])
def test_an_input_that_waits_in_turn_is_waited_for_while_its_own_is_coming(beside, failing, ending):
    beside.trigger("2026-01-05", "source")
    beside.trigger("2026-01-05", "other")
    number = restate(beside, "01-05", "01-05")
    beside.finish("a 01-05")
    assert (beside.row(number)["state"], beside.row(number)["blocked"]) == ("running", 0)
    beside.drain(*failing)
    assert beside.row(number)["state"] == ending


def test_a_run_that_is_cleared_and_then_lacks_an_input_does_not_hang_the_cascade(beside):
    with_history(beside, "a source other b")
    number = restate(beside, "01-05", "01-06")
    beside.finish("a 01-05")
    beside.finish("b 01-05")
    beside.clear("2026-01-05", "2026-01-05", "other")
    beside.clear("2026-01-05", "2026-01-05", "b")
    beside.drain("other 01-05")
    row = beside.row(number)
    assert (row["state"], row["blocked"], beside.states("b")["01-05"]) == ("failed", 1, "queued")
    beside.clear("2026-01-05", "2026-01-05", "other")
    steer.retry(beside.ws, number)
    beside.drain()
    assert (beside.row(number)["state"], stale(beside, "b")) == ("success", [])


def test_a_run_behind_a_failed_past_does_not_hang_the_cascade(sim):
    deploy(sim, "a")
    deploy(sim, "other", task={"depends_on_past": True})
    deploy(sim, "b", "a other")
    sim.trigger("2026-01-04", "other")
    sim.trigger("2026-01-05", "other")
    number = restate(sim, "01-05", "01-05")
    sim.finish("a 01-05")
    sim.fail("other 01-04")
    row = sim.row(number)
    assert row["state"] == "failed" and "other 2026-01-05T00:00:00+00:00 (its run is held up" in row["reason"]


def test_a_run_of_a_paused_schedule_does_not_hang_the_cascade(beside):
    deploy(beside, "other", "source", live=True)
    beside.step()
    dags.pause(beside.ws, "other")
    beside.trigger("2026-01-10", "source")
    number = restate(beside, "01-10", "01-10")
    beside.drain()
    assert (beside.states("other"), beside.row(number)["state"]) == ({"01-10": "queued"}, "failed")


def test_each_dag_keeps_its_own_cap(sim):
    deploy(sim, "a")
    deploy(sim, "b", "a", max_active_runs=1)
    restate(sim, "01-05", "01-07", max_active_runs=3)
    for day in "567":
        sim.finish(f"a 01-0{day}")
    assert sim.running == ["b 01-05"]


def test_a_reader_that_depends_on_its_past_runs_in_order(sim):
    deploy(sim, "a")
    deploy(sim, "b", "a", task={"depends_on_past": True})
    with_history(sim, "a b")
    number = restate(sim, "01-05", "01-07")
    sim.finish("a 01-07")
    sim.finish("a 01-06")
    assert sim.running == ["a 01-05"]
    sim.drain()
    assert (ran(sim, "b"), sim.row(number)["state"]) == ([f"01-{day:02}" for day in range(5, 11)], "success")


def test_a_part_that_pauses_itself_does_not_hang_the_rest(diamond):
    number = restate(diamond, "01-05", "01-07", max_failures=1, max_active_runs=1)
    diamond.drain("a 01-05")
    assert diamond.row(number)["state"] == "paused"
    steer.retry(diamond.ws, number)
    diamond.drain()
    assert (diamond.row(number)["state"], stale(diamond, "b c w")) == ("success", [])


def test_fill_upstream_runs_only_what_is_needed_and_lacking(sim):
    deploy(sim, "a")
    deploy(sim, "b", "a")
    deploy(sim, "w", "b", schedule="@weekly")
    sim.backfill("2026-01-01", "2026-01-09", "a")
    sim.backfill("2026-01-01", "2026-01-07", "b")
    sim.drain("a 01-09")
    sim.executor.started.clear()
    number = sim.backfill("2026-01-04", "2026-01-04", "w", fill_upstream=True)
    sim.drain()
    assert sorted(sim.started) == ["a 01-09", "a 01-10", "b 01-08", "b 01-09", "b 01-10", "w 01-04"]
    assert sim.row(number)["state"] == "success"


def test_a_cascade_with_nothing_to_do_ends_at_once(diamond):
    row = diamond.row(diamond.backfill("2026-01-05", "2026-01-06", "a", cascade=True))
    assert (row["state"], row["percent"], diamond.started) == ("success", 100, [])


def sensing(dag_id, upstream, **options):
    with DAG(dag_id, schedule="@daily", start_date="2026-01-01", auto_register=False) as dag:
        ExternalTaskSensor(task_id=dag_id, external_dag_id=upstream, **options)
    return dag


def test_a_sensors_delta_shifts_the_window_and_its_run_waits_for_the_rerun(sim):
    deploy(sim, "a")
    sim.deploy(sensing("b", "a", execution_delta=timedelta(days=1)))
    with_history(sim, "a b")
    restate(sim, "01-05", "01-05")
    assert (sim.running, stale(sim, "b")) == (["a 01-05"], ["b 01-06"])
    sim.drain()
    assert (sim.started, stale(sim, "b")) == (["a 01-05", "b 01-06"], [])


@pytest.mark.parametrize("in_flight", [False, True])
def test_a_marker_makes_an_edge(sim, in_flight):
    with DAG("a", schedule="@daily", start_date="2026-01-01", auto_register=False) as dag:
        ExternalTaskMarker(task_id="a", external_dag_id="b", external_task_id="b")
    sim.deploy(dag)
    deploy(sim, "b")
    with_history(sim, "a b")
    if in_flight:
        sim.clear("2026-01-05", "2026-01-05", "b")
        sim.step()
    restate(sim, "01-05", "01-05")
    sim.drain()
    assert sim.started[in_flight:] == ["a 01-05", "b 01-05"]


def test_unpausing_is_refused_if_another_backfill_has_taken_a_parts_range(diamond):
    number = restate(diamond, "01-05", "01-07", max_failures=1, max_active_runs=1)
    diamond.drain("a 01-05")
    diamond.backfill("2026-01-06", "2026-01-06", "b", reprocess=Reprocess.COMPLETED)
    with pytest.raises(Conflict, match="of DAG 'b'"):
        steer.unpause(diamond.ws, number)


def test_a_dag_whose_function_senses_its_own_runs_cannot_run_backwards(sim):
    sim.deploy(sensing("a", "a", execution_date_fn=lambda date: date - timedelta(days=1)))
    with pytest.raises(Invalid, match="oldest first"):
        sim.backfill("2026-01-02", "2026-01-05", "a", run_backwards=True)


def test_dags_whose_tasks_wait_for_each_other_run_side_by_side(sim):
    with DAG("a", schedule="@daily", start_date="2026-01-01", auto_register=False) as dag:
        first = BashOperator(task_id="first", bash_command="true")
        first >> ExternalTaskSensor(task_id="a", external_dag_id="b")
    sim.deploy(dag)
    sim.deploy(sensing("b", "a", external_task_id="first"))
    restate(sim, "01-05", "01-05")
    assert sim.running == ["b 01-05", "first 01-05"]


def test_a_dag_that_senses_its_own_yesterday_is_backfilled_in_order(sim):
    sim.deploy(sensing("a", "a", execution_delta=timedelta(days=1)))
    sim.backfill("2026-01-02", "2026-01-05", "a", run_backwards=True)
    assert sim.running == ["a 01-02"]
    sim.drain()
    assert Counter(sim.started) == Counter(f"a 01-0{day}" for day in "2345")


def test_its_slowest_dag_sets_its_pace(sim):
    deploy(sim, "a")
    deploy(sim, "b", "a")
    number = restate(sim, "01-01", "01-04", max_active_runs=1)
    sim.step()
    for day in range(1, 5):
        sim.wait(minutes=60)
        sim.finish(f"a 01-0{day}")
        sim.wait(seconds=1)
        sim.finish(f"b 01-0{day}")
        if day == 1:
            assert [sim.row(number)[key] for key in ("runs_per_hour", "seconds_left")] == [2, 10800]
    assert [sim.row(number)[key] for key in ("state", "runs_per_hour")] == ["success", 2]
