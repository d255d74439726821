"""The edges between DAGs."""

from dataclasses import replace

from scheduler.actions.workspace import Workspace
from scheduler.common.assets import AssetSpec
from scheduler.core.model.spec import DagSpec, Edge
from scheduler.core.windows.graph import Graph
from scheduler.core.windows.lineage import Lineage


def edges(ws: Workspace, dag_id: str | None = None) -> list[Edge]:
    """Return all edges, or those that lead to or from one DAG through any depth."""
    ws.refresh()
    if dag_id is not None:
        ws.dag(dag_id)
    with ws.db.read() as tx:
        known = Lineage.load(tx).graph
    writers = [(spec.dag_id, asset) for spec in known.specs.values() for asset in spec.output_assets]
    specs = (replace(spec, edges=(*spec.edges, *_asset_edges(spec, writers))) for spec in known.specs.values())
    graph = Graph(specs, known.learned)
    found = [edge for edge in graph.edges if not edge.reads_past]
    if dag_id is not None:
        above, below = set(graph.above(dag_id)), set(graph.below(dag_id))
        found = [edge for edge in found if edge.downstream in above or edge.upstream in below]
    return sorted(found, key=lambda edge: (edge.upstream, edge.downstream, edge.task_id, edge.asset))


def _asset_edges(reader: DagSpec, writers: list[tuple[str, AssetSpec]]) -> set[Edge]:
    pairs = [(dag_id, out) for read in reader.input_assets for dag_id, out in writers if read.matches(out.event_key)]
    return {Edge(dag_id, reader.dag_id, "asset", asset=written.name) for dag_id, written in pairs}
