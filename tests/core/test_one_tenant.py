"""`--map-key`. It is 11 January 2026, 12:00 UTC."""

import pytest

from scheduler import DAG, task, task_group
from scheduler.actions.backfill.dry_run import dry_run
from scheduler.common.errors import UserError
from scheduler.common.workloads import Result
from scheduler.core.model.states import Reprocess
from scheduler.wording.backfills import summary
from tests.support.chains import deploy, ran
from tests.support.sim import make_dag

TENANTS = {"01-01": ["acme", "bolt"], "01-02": ["bolt", "core", "acme"], "01-03": ["bolt"]}


def step(*values):
    return values


def drain(sim, *failing):
    """Return the attempts, but for those that count copies."""
    before = len(sim.started)
    while sim.running:
        for token, workload in list(sim.executor.running.items()):
            names = TENANTS[f"{workload.logical_date:%m-%d}"]
            if workload.expand:
                sim.executor.end(token, Result.EXPANDED, copies=len(names), map_keys=names)
            else:
                sim.executor.end(token, Result.FAILED if sim.label(workload) in failing else Result.SUCCESS)
    return sorted(sim.label(one) for one in sim.executor.started[before:] if not one.expand)


@pytest.fixture
def tenants(sim):
    with DAG("d", schedule="@daily", start_date="2026-01-01", auto_register=False) as dag:

        @task_group(prefix_group_id=False)
        def each(name):
            return task(step, task_id="check")(task(step, task_id="load")(name))

        task(step, task_id="total")(each.expand(name=task(step, task_id="names")()))
    sim.deploy(dag)
    deploy(sim, "mart", "d")
    sim.backfill("2026-01-01", "2026-01-03", cascade=True)
    drain(sim)
    return sim


ACME = ["check[0] 01-01", "check[2] 01-02", "load[0] 01-01", "load[2] 01-02", "total 01-01", "total 01-02"]


def test_a_backfill_reruns_the_copy_wherever_it_stands_and_what_is_downstream(tenants):
    sim = tenants
    assert [row["map_key"] for row in sim.task_rows("2026-01-02") if row["task_id"] == "check"] == TENANTS["01-02"]
    assert "1 with no such copy" in summary(dry_run(sim.ws, sim.draft("2026-01-01", "2026-01-03", map_key="acme")))
    sim.backfill("2026-01-01", "2026-01-03", map_key=" acme ")
    assert drain(sim) == ACME


def test_a_cascade_goes_on_from_there(tenants):
    tenants.backfill("2026-01-01", "2026-01-03", map_key="acme", cascade=True)
    assert drain(tenants) == sorted([*ACME, "mart 01-01", "mart 01-02"])
    assert len(ran(tenants, "mart")) == 5


def test_a_clear_does_the_same(tenants):
    tenants.clear(map_key="acme")
    assert (drain(tenants), tenants.notes[-2]) == (ACME, "1 run is left alone, with no copy named 'acme'.")


def test_with_failed_it_leaves_the_runs_that_have_succeeded(tenants):
    tenants.clear("2026-01-01", "2026-01-01", map_key="acme")
    drain(tenants, "load[0] 01-01")
    assert "load[acme] failed" in tenants.why("2026-01-01")[-1]["message"]
    tenants.backfill("2026-01-01", "2026-01-03", map_key="acme", reprocess=Reprocess.FAILED)
    assert drain(tenants) == [one for one in ACME if "01-01" in one]


def test_a_dag_with_no_mapped_task_is_refused(sim):
    sim.deploy(make_dag())
    with pytest.raises(UserError, match="mapped"):
        sim.backfill("2026-01-01", "2026-01-03", map_key="acme")
