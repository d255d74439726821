"""A DAG's page, its switch, and its Trigger dialog."""

from collections.abc import Iterator
from itertools import islice
from statistics import median
from typing import NamedTuple

from fastapi import Request, Response

from scheduler.actions import attention, dags, runs, staleness, versions, views, why
from scheduler.actions.workspace import parse_conf
from scheduler.common.instants import parse_date
from scheduler.common.links import dag_url
from scheduler.core.model.records import Run
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import RunType, TriggerRule
from scheduler.web.common import Router, Ws
from scheduler.web.ui.calendar import calendar
from scheduler.web.ui.graph_layout import MOST_NODES, Node, layout
from scheduler.web.ui.project_pages import latest_backfills, latest_changes
from scheduler.web.ui.render import ROWS, Count, Flag, Text, done, render, render_page, url_of, zone_of
from scheduler.wording import waits, windows

router = Router()

_GRID_RUNS, _TIMED_RUNS = 30, 90


class Durations(NamedTuple):
    runs: list[tuple[Run, float]]  # each with its seconds
    longest: float
    median: float


@router.get("/dags/{dag_id}")
def dag_page(
    request: Request,
    ws: Ws,
    dag_id: str,
    zoom: str | None = None,
    at: str = "",
    until: str = "",
    backfills: Count = 8,
    changes: Count = 10,
) -> Response:
    dag, spec = ws.dag(dag_id)
    task_ids = list(islice(spec.tasks, ROWS))
    latest = views.latest_runs(ws, dag_id, parse_date(until).at if until else None, _TIMED_RUNS)
    needs, around = attention.needs(ws, dag_id)[dag_id], parse_date(at).at if at else None
    return render_page(
        request,
        ws,
        "dag.html",
        spec,
        view=views.describe_dags(ws, [(dag, spec)])[0],
        errors=[error for error in dags.import_errors(ws) if error.path == dag.path],
        needs=needs,
        staleness="stale" in needs and staleness.stale_stretches(ws, dag_id),
        calendar=spec.schedule.repeats and calendar(ws, dag, spec, zoom, around, zone_of(request, spec)),
        grid=views.grid(ws, latest[-_GRID_RUNS:], task_ids),
        not_current=staleness.not_current(ws, latest[-_GRID_RUNS:]),
        earlier=latest[-_GRID_RUNS - 1].logical_date if len(latest) > _GRID_RUNS else None,
        until=until,
        task_ids=task_ids,
        durations=_durations(latest),
        graph=0 < len(spec.tasks) <= MOST_NODES and layout(list(_nodes(spec))),
        outdated=(outdated := versions.outdated_windows(ws, dag_id)),
        outdated_words=outdated and windows.outdated(outdated),
        asset_waits=list(map(waits.describe, why.awaited_assets(ws, dag_id))) if spec.asset_condition else [],
        **latest_backfills(ws, dag_id, backfills),
        **latest_changes(ws, dag_id, changes),
    )


def _durations(latest: list[Run]) -> Durations | None:
    ran = (run for run in latest if run.run_type != RunType.MARKED)
    timed = [(run, (run.end_date - run.start_date).total_seconds()) for run in ran if run.start_date and run.end_date]
    seconds = [took for _, took in timed]
    return Durations(timed, max(seconds), median(seconds)) if timed else None


def _nodes(spec: DagSpec) -> Iterator[Node]:
    for task in spec.tasks.values():
        traits = ["mapped"] if task.mapped else []
        if task.trigger_rule != TriggerRule.ALL_SUCCESS:
            traits.append(task.trigger_rule)
        *groups, name = task.path
        lines = [name, task.operator, *([", ".join(traits)] if traits else [])]
        parents = dict.fromkeys(task.upstream) | dict(task.labels)
        yield Node(task.task_id, lines, parents, (*reversed(task.unprefixed_groups), *groups))


@router.get("/dags/{dag_id}/schedule")
def unpause_dialog(request: Request, ws: Ws, dag_id: str) -> Response:
    dag, spec = ws.dag(dag_id)
    return render(request, "dialogs/unpause.html", spec, due=dags.runs_due(ws, dag, spec))


@router.post("/dags/{dag_id}/schedule")
def switch(request: Request, ws: Ws, dag_id: str, paused: Flag, ask: Flag = False, skip_missed: Flag = False) -> Json:
    """With `ask`, a dialog comes first if more than one run would start."""
    if paused:
        dags.pause(ws, dag_id)
    elif ask and dags.runs_due(ws, *ws.dag(dag_id)) > 1:
        return {"dialog": f"{dag_url(dag_id)}/schedule"}
    else:
        dags.unpause(ws, dag_id, skip_missed=skip_missed)
    return done(request)


@router.get("/dags/{dag_id}/runs")
def trigger_dialog(request: Request, ws: Ws, dag_id: str) -> Response:
    return render(request, "dialogs/trigger.html", ws.dag(dag_id)[1])


@router.post("/dags/{dag_id}/runs")
def trigger(ws: Ws, dag_id: str, logical_date: Text = "", conf: Text = "") -> Json:
    date = parse_date(logical_date) if logical_date.strip() else None
    return {"go": url_of(runs.trigger(ws, dag_id, date, parse_conf(conf.strip() or None)))}
