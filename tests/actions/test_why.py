"""What `dags why` answers. It is 11 January 2026, 12:00 UTC."""

import pytest

from scheduler.actions import pools
from scheduler.cli.words import say
from scheduler.common.records import Worker, WorkerState
from scheduler.executors.worker_slots import worker_shortage
from scheduler.wording.waits import warning
from tests.support.sim import make_dag


def test_why_names_a_missing_scheduler_and_a_pause(sim):
    sim.deploy(make_dag())
    assert list(sim.answers()) == ["no_scheduler", "paused"]


def test_why_says_when_the_next_window_closes(sim):
    sim.deploy(make_dag(), live=True)
    assert "open until 2026-01-12T00:00:00" in sim.answers()["window"]


def test_why_names_a_missing_pool(sim):
    sim.deploy(make_dag(task={"pool": "db"}), live=True)
    assert "pool 'db' doesn't exist" in sim.answers("2026-01-10")["pool"]


def test_why_names_a_full_pool(sim):
    pools.set_pools(sim.ws, {"db": {"slots": 1}})
    sim.deploy(make_dag(task={"pool": "db"}), live=True)
    sim.step()
    sim.backfill("2026-01-02", "2026-01-05")
    assert "1 of 1 slot in use" in sim.answers("2026-01-02")["pool"]


def test_why_names_the_dags_cap(sim):
    sim.deploy(make_dag(max_active_runs=1), live=True)
    sim.step()
    sim.trigger("2026-01-01")
    assert "max_active_runs=1" in sim.answers("2026-01-01")["cap"]


def test_why_says_how_to_raise_a_backfills_cap(sim):
    sim.deploy(make_dag())
    sim.backfill("2026-01-02", "2026-01-05", max_active_runs=1)
    assert "backfill update 1" in sim.answers()["cap"]


def test_why_says_when_a_task_is_retried_and_after_what(sim):
    sim.deploy(make_dag(task={"retries": 1}), live=True)
    sim.fail("t 01-10")
    assert "retried at 2026-01-11T12:05:00+00:00, after: boom" in sim.answers("2026-01-10")["retry"]


def test_why_gives_the_import_error(sim):
    sim.deploy(make_dag(), live=True)
    sim.break_file()
    assert "d.py:1: boom" in sim.answers()["import_error"]


def test_why_tells_a_full_scheduler_from_slots_kept_for_live_runs(sim):
    sim.deploy(make_dag(max_active_runs=40))
    sim.backfill("2025-12-01", "2025-12-25", max_active_runs=30)
    assert "kept for live runs" in sim.answers("2025-12-25")["slots"]
    for day in range(1, 10):
        sim.trigger(f"2026-01-0{day}")
    assert "all 32 are in use" in sim.answers("2026-01-09")["slots"]


@pytest.mark.parametrize(("state", "advice"), [("no_broker", "Check Redis"), ("draining", "minisched worker")])
def test_the_advice_fits_why_no_worker_is_ready(state, advice):
    worker = Worker(name="w", host="h", pid=1, state=WorkerState(state), queues=["default"], concurrency=1, timeout=9)
    assert advice in say(warning(worker_shortage("default", "d.py", [worker])))
