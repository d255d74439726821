"""`depends_on`: which windows a run waits for, and what turns stale."""

from datetime import timedelta

import pendulum
import pytest

from scheduler import CronTriggerTimetable, Upstream
from scheduler.actions import dags, marks
from scheduler.actions.backfill import steer
from scheduler.core.model.states import Reprocess, TaskState
from scheduler.core.windows.graph import Graph
from scheduler.parsing.specs import dag_spec
from tests.support.chains import deploy, ran, stale
from tests.support.sim import at, make_dag

NEW_YORK = pendulum.datetime(2026, 1, 1, tz="America/New_York")


@pytest.mark.parametrize(
    ("upstream", "downstream", "lookback", "date", "first", "count"),
    [
        ("@hourly", "@daily", 0, "2026-02-03 05:00", "2026-02-03 05:00", 24),
        ("@hourly", "@daily", 0, "2026-03-08 05:00", "2026-03-08 05:00", 23),
        ("@hourly", "@daily", 0, "2026-11-01 04:00", "2026-11-01 04:00", 25),
        ("@daily", "@weekly", 0, "2026-02-01 05:00", "2026-02-01 05:00", 7),
        ("@weekly", "@daily", 0, "2026-02-03 05:00", "2026-02-01 05:00", 1),
        ("@daily", "@daily", 6, "2026-02-10 05:00", "2026-02-04 05:00", 7),
        ("@daily", "@daily", 1, "2026-03-09 04:00", "2026-03-08 05:00", 2),  # whole days count on the DAG's clock
        ("@hourly", "@daily", 1, "2026-11-02 05:00", "2026-11-01 04:00", 49),
        ("@daily", "0 2 * * *", 0, "2026-02-03 07:00", "2026-02-03 05:00", 2),
        ("@hourly", CronTriggerTimetable("0 0 * * *", timezone="UTC"), 0, "2026-02-03", "2026-02-02", 24),
        (CronTriggerTimetable("0 * * * *", timezone="UTC"), "@daily", 0, "2026-02-03 05:00", "2026-02-03 06:00", 24),
    ],
)
def test_a_window_reads_those_that_overlap_it(upstream, downstream, lookback, date, first, count):
    depends_on = [Upstream("up", lookback=timedelta(days=lookback))]
    up, down = (
        dag_spec(make_dag("up", upstream, start_date=NEW_YORK)),
        dag_spec(make_dag("down", downstream, start_date=NEW_YORK, depends_on=depends_on)),
    )
    graph = Graph([up, down])
    own = graph.grid("down").at([at(date)])
    read = graph.needs(down.edges[0], graph.reader("down", own))
    assert (read.start, graph.grid("up").count(read)) == (at(first), count)
    for window in graph.grid("up").windows(read):
        assert at(date) in graph.readers(down.edges[0], graph.grid("up").at([window.start]))


def test_a_waiting_run_holds_no_slot_and_later_windows_go_ahead(sim):
    deploy(sim, "up")
    deploy(sim, "down", "up", catchup=True, max_active_runs=1, live=True)
    assert (sim.running, set(sim.states("down").values())) == ([], {"queued"})
    sim.backfill("2026-01-07", "2026-01-07", "up")
    sim.finish("up 01-07")
    assert sim.running == ["down 01-07"]


def test_a_manual_run_waits_too_and_why_names_the_command(sim):
    deploy(sim, "up", schedule="@hourly")
    deploy(sim, "down", "up")
    sim.backfill("2026-01-03", "2026-01-03 20:00", "up")
    sim.drain()
    sim.trigger("2026-01-03", "down")
    assert sim.running == []
    (wait,) = [row["message"] for row in sim.why(dag_id="down") if row["kind"] == "upstream"]
    assert "3 windows (no run yet)" in wait
    assert "--dag-id up --from-date 2026-01-03T21:00:00+00:00 --to-date 2026-01-03T23:00:00+00:00`" in wait


def test_windows_outside_the_upstreams_dates_are_not_waited_for(sim):
    deploy(sim, "up", start_date="2026-01-03", end_date="2026-01-03")
    deploy(sim, "down", "up")
    sim.backfill("2026-01-02", "2026-01-04", "down")
    assert sim.running == ["down 01-02", "down 01-04"]


def test_an_unknown_upstream_holds_a_run_until_it_is_there(sim):
    deploy(sim, "down", "up", live=True)
    assert sim.running == []
    deploy(sim, "up", live=True)
    sim.finish("up 01-10")
    assert sim.running == ["down 01-10"]


def test_dropping_the_dependency_frees_what_waited(sim):
    deploy(sim, "down", "up", live=True)
    sim.backfill("2026-01-02", "2026-01-02", "down")
    assert sim.running == []
    deploy(sim, "down")
    assert sim.running == ["down 01-02", "down 01-10"]


def test_marking_the_failed_input_frees_the_run(sim):
    deploy(sim, "up", live=True)
    deploy(sim, "down", "up", live=True)
    sim.fail("up 01-10")
    marks.mark(sim.ws, "up", "up", "2026-01-10", TaskState.SUCCESS)
    assert sim.running == ["down 01-10"]


def test_a_pause_keeps_the_waiting_windows_even_without_catchup(sim):
    deploy(sim, "up")
    deploy(sim, "down", "up", live=True)
    sim.step()
    sim.wait(days=1)
    dags.pause(sim.ws, "down")
    sim.backfill("2026-01-10", "2026-01-11", "up")
    sim.drain()
    assert ran(sim, "down") == []
    dags.unpause(sim.ws, "down")
    assert sim.running == ["down 01-10", "down 01-11"]


@pytest.fixture
def chain(sim):
    """Three DAGs in a row, each with the days 01-02 to 01-04 done."""
    for name, upstream in (("a", ""), ("b", "a"), ("c", "b")):
        deploy(sim, name, upstream)
        sim.backfill("2026-01-02", "2026-01-04", name)
    sim.drain()
    assert len(sim.started) == 9 and stale(sim, "a b c") == []
    sim.executor.started.clear()
    return sim


def test_a_clear_makes_all_that_read_the_window_stale(chain):
    chain.clear("2026-01-03", "2026-01-03", "a")
    chain.drain()
    assert stale(chain, "a b c") == ["b 01-03", "c 01-03"]
    assert set(chain.states("c").values()) == {"success"}
    assert "stale" in [row["kind"] for row in chain.why("2026-01-03", "c")]


def test_a_run_that_reads_a_stale_one_is_stale(chain):
    chain.clear("2026-01-03", "2026-01-03", "a")
    chain.drain()
    chain.clear("2026-01-03", "2026-01-03", "c")
    chain.drain()
    assert stale(chain, "c") == ["c 01-03"]


def test_reprocessing_stale_reruns_just_those_in_order(chain):
    chain.clear("2026-01-03", "2026-01-03", "a")
    chain.drain()
    for name in "cb":
        chain.backfill("2026-01-01", "2026-01-09", name, reprocess=Reprocess.STALE)
    chain.drain()
    assert (chain.started, stale(chain, "a b c")) == (["a 01-03", "b 01-03", "c 01-03"], [])


def test_a_run_stays_stale_while_it_keeps_a_task_that_read_the_old_data(sim):
    deploy(sim, "up", live=True)
    sim.deploy(make_dag("down", chain="x y", depends_on=["up"]), live=True)
    sim.drain()
    sim.clear("2026-01-10", "2026-01-10", "up")
    sim.drain()
    sim.clear("2026-01-10", "2026-01-10", "down", task_regex="y")
    sim.drain()
    assert stale(sim, "down") == ["down 01-10"]


def test_a_backfill_waits_for_a_rerun_that_is_still_to_come_and_a_live_run_does_not(chain):
    first = chain.backfill("2026-01-02", "2026-01-04", "a", reprocess=Reprocess.COMPLETED)
    steer.pause(chain.ws, first)
    second = chain.backfill("2026-01-02", "2026-01-02", "b", reprocess=Reprocess.COMPLETED)
    chain.clear("2026-01-04", "2026-01-04", "b")
    assert chain.running == ["b 01-04"]
    assert f"backfill {first} has yet to run" in chain.row(second)["reason"]
    assert chain.states("b")["01-02"] == "success"
    steer.unpause(chain.ws, first)
    chain.drain()
    assert (chain.row(second)["state"], stale(chain, "b")) == ("success", ["b 01-03", "b 01-04"])


def test_cancelling_the_upstreams_backfill_frees_the_one_that_waited(chain):
    first = chain.backfill("2026-01-02", "2026-01-04", "a", reprocess=Reprocess.COMPLETED)
    steer.pause(chain.ws, first)
    chain.backfill("2026-01-02", "2026-01-02", "b", reprocess=Reprocess.COMPLETED)
    assert chain.running == []
    steer.cancel(chain.ws, first)
    assert chain.running == ["b 01-02"]


def test_a_cleared_run_that_keeps_a_task_turns_stale_while_it_is_queued(sim):
    deploy(sim, "up", live=True)
    sim.deploy(make_dag("down", chain="x y", depends_on=["up"]), live=True)
    sim.drain()
    sim.clear("2026-01-10", "2026-01-10", "up")
    sim.clear("2026-01-10", "2026-01-10", "down", task_regex="y")
    sim.drain()
    assert stale(sim, "down") == ["down 01-10"]


def test_a_run_that_reads_while_a_manual_run_writes_is_stale(sim):
    deploy(sim, "up", live=True)
    deploy(sim, "down", "up", live=True)
    sim.drain()
    sim.trigger(dag_id="up")
    sim.step()
    sim.backfill("2026-01-10", "2026-01-10", "down", reprocess=Reprocess.STALE)
    sim.finish("down 01-10")
    sim.drain()
    assert stale(sim, "down") == ["down 01-10"]


def test_one_hour_of_an_earlier_schedule_is_no_day(sim):
    deploy(sim, "up", schedule="@hourly")
    sim.backfill("2026-01-03", "2026-01-03", "up")
    sim.drain()
    deploy(sim, "up")
    deploy(sim, "down", "up")
    sim.backfill("2026-01-03", "2026-01-03", "down")
    assert sim.running == []
    sim.backfill("2026-01-03", "2026-01-03", "up")
    sim.finish("up 01-03")
    assert sim.running == ["down 01-03"]


def test_a_reader_of_an_earlier_schedule_turns_stale(sim):
    deploy(sim, "up")
    deploy(sim, "down", "up", schedule="@weekly")
    sim.backfill("2026-01-04", "2026-01-04", "down", fill_upstream=True)
    sim.drain()
    deploy(sim, "down", "up")
    sim.clear("2026-01-07", "2026-01-07", "up")
    sim.drain()
    assert stale(sim, "down") == [f"down 01-{day:02}" for day in range(4, 11)]


def test_a_run_of_an_earlier_schedule_wakes_the_reader_of_the_window_that_it_completes(sim):
    deploy(sim, "up", schedule="0 6 * * *")
    sim.backfill("2026-01-02", "2026-01-04", "up")
    sim.drain("up 01-03")
    deploy(sim, "up")
    deploy(sim, "down", "up")
    sim.trigger("2026-01-03", "down")
    sim.clear("2026-01-03 06:00", "2026-01-03 06:00", "up")
    sim.finish("up 01-03")
    assert sim.running == ["down 01-03"]
