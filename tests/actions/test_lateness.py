"""Where the time of a run went."""

from contextlib import closing
from datetime import timedelta

import pytest

from scheduler.actions import pools
from scheduler.actions.alerts import Outbox
from scheduler.cli.alert_sender import paragraphs_of
from tests.support import chains
from tests.support.sim import Sim, at, make_dag

SLOW = "ingest 2026-01-14T00:00:00+00:00 ingest took 41m, usually 4m"
SAID = f"ended 55m after it was due: {SLOW}; then mart waited 12m for the pool warehouse."


ADDRESS = "json://127.0.0.1/hook"


@pytest.fixture
def sim(tmp_path, db):
    with closing(Sim(tmp_path, db, alert_urls=(ADDRESS,))) as sim:
        yield sim


def path(sim, run="2026-01-14", dag_id="mart"):
    return next(row["message"] for row in sim.why(run, dag_id) if row["kind"] == "critical_path")


def night(sim, day, minutes):
    sim.now = at(f"2026-{day}") + timedelta(days=1)
    sim.step()
    sim.wait(minutes=minutes)
    sim.finish(f"ingest {day}")


@pytest.fixture
def late(sim):
    """After two usual nights, ingest is slow, and then another DAG has the mart's pool. Return the alert."""
    pools.set_pools(sim.ws, {"warehouse": {"slots": 1}})
    chains.deploy(sim, "hog", schedule=None, task={"pool": "warehouse"})
    chains.deploy(sim, "ingest", start_date="2026-01-12", live=True)
    options = {"task": {"pool": "warehouse"}, "deadline": timedelta(minutes=50)}
    chains.deploy(sim, "mart", "ingest", start_date="2026-01-12", live=True, **options)
    for day in "01-12", "01-13":
        night(sim, day, 4)
        sim.drain()
    sim.trigger("2026-01-01", "hog")
    sim.step()
    night(sim, "01-14", 41)
    sim.wait(minutes=12)
    with closing(Outbox(sim.ws, ADDRESS, [ADDRESS])) as outbox:
        alert = paragraphs_of(sim.ws, outbox.next_batch(ADDRESS, at_once=True))
    sim.finish("hog 01-01")
    sim.wait(minutes=2)
    sim.drain()
    return str(alert)


def test_the_path_goes_on_upstream_and_outlasts_a_restatement(sim, late):
    assert path(sim).endswith(SAID)
    sim.wait(hours=1)
    sim.backfill("2026-01-14", "2026-01-14", "ingest", cascade=True, reprocess="completed")
    sim.drain()
    assert path(sim).endswith(f"first {SAID}")


def test_a_missed_deadlines_alert_says_where_the_time_has_gone(sim, late):
    assert SLOW in late


def test_a_failed_try_and_the_wait_for_its_retry_are_steps(sim):
    sim.deploy(make_dag(task={"retries": 1, "retry_delay": timedelta(minutes=30)}))
    sim.trigger("2026-01-01")
    sim.step()
    sim.wait(minutes=10)
    sim.fail("t 01-01")
    sim.wait(minutes=30)
    sim.drain()
    assert path(sim, "2026-01-01", "d").endswith("took 40m: t failed after 10m; then t waited 30m for its retry.")
