"""Estimates, rates and task selection in a request for a backfill. It is 11 January 2026, 12:00 UTC."""

import pytest

from scheduler.actions.backfill import request as backfill_requests
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.common.errors import Invalid
from tests.support.sim import make_dag


def test_estimates_come_from_how_long_runs_take(sim):
    sim.deploy(make_dag())
    assert dry_run(sim.ws, sim.draft("2026-01-01", "2026-01-08")).seconds is None
    backfill = sim.backfill("2026-01-01", "2026-01-08", max_active_runs=2)
    assert sim.row(backfill)["seconds_left"] is None
    sim.wait(minutes=10)
    sim.finish("t 01-01")
    sim.finish("t 01-02")
    assert [sim.row(backfill)[key] for key in ("percent", "runs_per_hour", "seconds_left")] == [25, 12, 1800]
    assert dry_run(sim.ws, sim.draft("2025-01-01", "2025-01-20")).seconds == 1200
    assert dry_run(sim.ws, sim.draft("2025-01-01", "2025-01-20", max_rate="1/h")).seconds == 19 * 3600 + 600


@pytest.mark.parametrize("text", ["30/hour", "30 per hour", " 30/H ", "0.5/min", "1/2 minutes", "720/day", "1/120s"])
def test_a_rate_is_taken_as_typed(text):
    assert backfill_requests.parse_rate(text) == 120


@pytest.mark.parametrize("text", ["30", "0/hour", "-1/hour", "30/fortnight", "1/0h", "5/ms", ""])
def test_a_bad_rate_is_refused(text):
    with pytest.raises(Invalid, match="as in 30/hour"):
        backfill_requests.parse_rate(text)


@pytest.mark.parametrize(("flag", "ran"), [("upstream", "ab"), ("downstream", "bc")])
def test_upstream_and_downstream_widen_the_regex(sim, flag, ran):
    sim.deploy(make_dag(chain="a b c"))
    sim.backfill("2026-01-01", "2026-01-01", task_regex="b", **{flag: True})
    sim.drain()
    assert "".join(label[0] for label in sim.started) == ran
