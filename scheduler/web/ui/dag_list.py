"""The list of DAGs, which begins with what needs attention."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from fastapi import Request, Response

from scheduler.actions import attention, dags, views
from scheduler.actions.staleness import not_current
from scheduler.actions.workspace import Workspace
from scheduler.common.instants import ALL_TIME
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import DagStatus
from scheduler.core.runs.schedule import next_window
from scheduler.web.common import Router, Ws
from scheduler.web.ui.render import PageNumber, Pages, render_page

router = Router()

_RECENT_RUNS = 14
Sort = Literal["name", "attention", "latest", "next"]


@router.get("/")
def dag_list(
    request: Request,
    ws: Ws,
    q: str = "",
    tag: str = "",
    need: attention.Kind | Literal[""] = "",
    paused: Literal["", "yes", "no"] = "",
    sort: Sort = "name",
    page: PageNumber = 1,
) -> Response:
    everything, needs = views.all_dags(ws), attention.needs(ws)
    errors = dags.import_errors(replace(ws, reads_files=False))
    found = [
        (dag, spec)
        for dag, spec in everything
        if q.strip().casefold() in " ".join([dag.dag_id, *spec.tags]).casefold()
        and (not tag or tag in spec.tags)
        and (not paused or dag.is_paused == (paused == "yes"))
    ]
    counts = {kind: sum(kind in needs[dag.dag_id] for dag, _ in found) for kind in attention.KINDS}
    counted = {dag.path for dag, _ in everything if "broken" in needs[dag.dag_id]}
    counts["broken"] += len({error.path for error in errors} - counted)
    found = [(dag, spec) for dag, spec in found if not need or need in needs[dag.dag_id]]
    if sort == "attention":
        found.sort(key=lambda pair: [kind not in needs[pair[0].dag_id] for kind in ("broken", *attention.KINDS)])
    elif sort != "name":
        key = _by_latest_run(ws) if sort == "latest" else _by_next_run(ws)
        found.sort(key=lambda pair: key(*pair))
    pages = Pages.of(len(found), page)
    return render_page(
        request,
        ws,
        "dags.html",
        dags=(shown := views.describe_dags(ws, found[pages.rows], _RECENT_RUNS)),
        not_current=not_current(ws, [run for view in shown for run in view.recent]),
        needs=needs,
        counts=counts,
        tags=sorted({name for _, spec in everything for name in spec.tags} | {tag} - {""}),
        chosen={"q": q, "tag": tag, "need": need, "paused": paused, "sort": sort},
        errors=errors,
        has_any=bool(everything),
        folder=ws.project.dags_folder,
        pages=pages,
    )


def _by_latest_run(ws: Workspace) -> Callable[[Dag, DagSpec], float]:
    latest = views.latest_dates(ws)
    return lambda dag, _: -(latest.get(dag.dag_id) or ALL_TIME.start).timestamp()


def _by_next_run(ws: Workspace) -> Callable[[Dag, DagSpec], float]:
    now = ws.now()

    def key(dag: Dag, spec: DagSpec) -> float:
        coming = None if dag.is_paused or dag.status != DagStatus.OK else next_window(dag, spec, now)
        return (coming.due if coming else ALL_TIME.end).timestamp()

    return key
