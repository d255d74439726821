"""The lineage of DAGs and assets, with the state of each."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import tzinfo

from fastapi import Request, Response

from scheduler.actions import assets, attention, lineage, views
from scheduler.actions.workspace import Workspace
from scheduler.common.links import dag_url
from scheduler.core.model.spec import Edge
from scheduler.core.windows.graph import walk
from scheduler.web.common import Router, Ws
from scheduler.web.ui.graph_layout import MOST_NODES, Node, layout
from scheduler.web.ui.render import render_page, zone_of
from scheduler.web.ui.words import when
from scheduler.wording.figures import in_full

router = Router()

_ASSET = "asset "  # begins an asset's key. No DAG's id has a space.
Parents = dict[str, dict[str, str | None]]


@router.get("/lineage")
def lineage_page(request: Request, ws: Ws, dag: str = "") -> Response:
    """With a DAG, only what lies upstream or downstream of it."""
    spec = ws.dag(dag)[1] if dag else None
    all_assets = {_ASSET + view.asset.name: view for view in assets.list_assets(ws) if view.is_active}
    parents = _parents(lineage.edges(ws), all_assets)
    children = defaultdict(list)
    for key, its_parents in parents.items():
        for parent in its_parents:
            children[parent].append(key)
    order = walk(sorted(parents.keys() | children.keys(), reverse=True), lambda key: children.get(key, []))
    if dag:
        near = {*walk([dag], lambda key: children.get(key, [])), *walk([dag], lambda key: parents.get(key, {}))}
        order = [key for key in order if key in near]
    graph, nodes = None, []
    if 0 < len(order) <= MOST_NODES:
        described = _dag_nodes(ws, set(order))
        nodes = [described.get(key) or _other_node(key, all_assets.get(key), zone_of(request, spec)) for key in order]
        nodes = [node._replace(parents={k: v for k, v in parents[node.key].items() if k in order}) for node in nodes]
        graph = layout(nodes)
    dag_ids = sorted(key for key in order if not key.startswith(_ASSET))
    return render_page(request, ws, "lineage.html", spec, graph=graph, dag_ids=dag_ids, nodes=nodes)


def _parents(edges: list[Edge], all_assets: Mapping[str, assets.AssetView]) -> Parents:
    parents: Parents = defaultdict(dict)
    for edge in edges:
        if edge.kind == "depends_on":
            said = {"back": edge.lookback, "earlier" if edge.offset < 0 else "later": abs(edge.offset)}
            label = ", ".join(f"{in_full(seconds)} {word}" for word, seconds in said.items() if seconds)
            parents[edge.downstream][edge.upstream] = label or None
        elif edge.kind != "asset" or _ASSET + edge.asset not in all_assets:
            parents[edge.downstream].setdefault(edge.upstream, edge.asset or edge.kind)
    for key, view in all_assets.items():
        parents[key] |= dict.fromkeys(dag_id for dag_id, _ in view.producing_tasks)
        for dag_id in [*view.scheduled_dags, *(dag_id for dag_id, _ in view.consuming_tasks)]:
            parents[dag_id][key] = None
    return parents


def _dag_nodes(ws: Workspace, keys: set[str]) -> dict[str, Node]:
    needs, nodes = attention.needs(ws), {}
    for view in views.describe_dags(ws, [pair for pair in views.all_dags(ws) if pair[0].dag_id in keys], 1):
        dag_id = view.dag.dag_id
        said = [f"{need.windows:,} {kind}" if need.windows else kind for kind, need in needs[dag_id].items()]
        latest = view.recent[0].state if view.recent else "missing"
        said = said or [f"latest run: {latest}" if view.recent else "no runs yet"]
        if view.dag.is_paused:
            said.append("paused")
        about = {"state": next(iter(needs[dag_id]), latest), "url": dag_url(dag_id)}
        nodes[dag_id] = Node(dag_id, [dag_id, ", ".join(said)], {}, about=about)
    return nodes


def _other_node(key: str, view: assets.AssetView | None, zone: tzinfo) -> Node:
    if not view:
        return Node(key, [key, "no such DAG"], {}, about={"state": "broken"})
    state = f"updated {when(view.last_event.timestamp, zone)}" if view.last_event else "never updated"
    return Node(key, [view.asset.name, f"asset, {state}"], {}, about={"state": "asset"})
