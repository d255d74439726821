"""The edges between DAGs."""

from scheduler.actions.workspace import Workspace
from scheduler.model.spec import Edge
from scheduler.store import snapshots


def edges(ws: Workspace, dag_id: str | None = None) -> list[Edge]:
    """Return all edges, or those that lead to or from one DAG through any depth."""
    ws.refresh()
    if dag_id is not None:
        ws.dag(dag_id)
    with ws.db.read() as tx:
        _, lineage = snapshots.lineage(tx)
    found = lineage.edges
    if dag_id is not None:
        above, below = set(lineage.above(dag_id)), set(lineage.below(dag_id))
        found = [edge for edge in found if edge.downstream in above or edge.upstream in below]
    return sorted(found, key=lambda edge: (edge.upstream, edge.downstream, edge.task_id))
