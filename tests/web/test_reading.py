"""What a command or a page reads: one instant, and nothing for a name that is mistyped."""

from contextlib import contextmanager

import pytest
import sqlalchemy as sa

from tests.support.sim import make_dag


@contextmanager
def counting_transactions():
    begun = []
    sa.event.listen(sa.Engine, "begin", note := lambda connection: begun.append(connection))
    yield begun
    sa.event.remove(sa.Engine, "begin", note)


def test_a_page_is_read_in_one_transaction(sim, web):
    sim.deploy(make_dag())
    sim.backfill("2026-01-01", "2026-01-02")
    sim.step()
    run, backfill = "/dags/d/runs/2026-01-01", f"/backfills/{sim.backfills()[0]['id']}"
    for path in "/", "/dags/d", run, f"{run}/log?task=t", backfill, "/lineage":
        with counting_transactions() as begun:
            assert web.get(path).status_code == 200
        assert len(begun) == 1, path


@pytest.mark.parametrize(
    ("path", "near"),
    [
        ("backfills?dag_id=ordrs", "orders"),
        ("assets?dag_ids=ordrs", "orders"),
        ("assets/events?source_dag_id=ordrs", "orders"),
        ("assets/events?source_task_id=laod", "load"),
        ("assets/events?asset_id=99", "no asset 99"),
        ("dags/orders/dagRuns/~/taskInstances?task_id=laod", "load"),
        ("dags/~/dagRuns/~/taskInstances?task_id=laod", "load"),
    ],
)
def test_a_filter_with_a_typo_is_refused(sim, web, path, near):
    sim.deploy(make_dag("orders", chain="load"))
    reply = web.get(f"/api/v2/{path}")
    assert reply.status_code == 404 and near in reply.json()["detail"]
    if "asset_id" not in path:
        assert web.get(f"/api/v2/{path.replace('ordrs', near).replace('laod', near)}").json()["total_entries"] == 0


def test_a_filter_may_name_a_task_that_only_the_history_has(sim, web):
    sim.deploy(make_dag(chain="old"))
    sim.trigger("2026-01-01")
    sim.drain()
    sim.deploy(make_dag(chain="new"))
    assert web.get("/api/v2/dags/d/dagRuns/~/taskInstances?task_id=old&state=failed").json()["total_entries"] == 0
