"""A run's page."""

from collections import defaultdict

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from scheduler.actions import runs, staleness, versions, views
from scheduler.actions.why import path_of, why
from scheduler.common import waits
from scheduler.common.links import task_query
from scheduler.core.model.records import UNMAPPED, TaskInstance
from scheduler.web.common import MapIndex, Router, Ws
from scheduler.web.ui.render import ROWS, PageNumber, Pages, render_page, url_of
from scheduler.wording.lateness import critical_path
from scheduler.wording.waits import describe

router = Router()

_SHOWN_ELSEWHERE = waits.NoScheduler, waits.Running, waits.RunEnded, waits.CriticalPath


@router.get("/dags/{dag_id}/runs/{date}")
def run_page(
    request: Request,
    ws: Ws,
    dag_id: str,
    date: str,
    page: PageNumber = 1,
    task: str | None = None,
    index: MapIndex | None = None,
) -> Response:
    """With a task, it is the page that holds that task."""
    run = views.one_run(ws, dag_id, date)
    found = views.tasks_of_run(ws, run)
    places = (at for at, view in enumerate(found) if view.task.task_id == task and index in (None, view.task.map_index))
    place = next(places, None) if task else None
    pages = Pages.of(len(found), page if place is None else place // ROWS + 1)
    copies: dict[str, list[TaskInstance]] = defaultdict(list)
    for view in found:
        if view.task.map_index != UNMAPPED:
            copies[view.task.task_id].append(view.task)
    answers = [answer for answer in why(ws, dag_id, run.run_id) if not isinstance(answer.cause, _SHOWN_ELSEWHERE)]
    inputs, events = staleness.inputs_of(ws, run)
    return render_page(
        request,
        ws,
        "run.html",
        ws.dag(dag_id)[1],
        run=run,
        tasks=found[pages.rows],
        sought=None if place is None else found[place].task,
        copies=copies,
        waits=list(map(describe, answers)),
        is_stale=any(isinstance(answer.cause, waits.Stale) for answer in answers),
        is_outdated=any(isinstance(answer.cause, waits.Outdated) for answer in answers),
        version=next(
            (pair for pair in enumerate(versions.records_of(ws, dag_id), 1) if pair[1].version == run.code_version),
            None,
        ),
        path=(path := path_of(ws, run)),
        path_words=path and ("It ", *critical_path(path)),
        former=views.former_attempts(ws, run),
        changes=views.changes(ws, dag_id, limit=20, naming=run.run_id),
        can_cancel=runs.can_be_cancelled(run, ws.now()),
        inputs=inputs,
        events=events,
        pages=pages,
    )


@router.get("/dags/{dag_id}/find")
def find(ws: Ws, dag_id: str, run: str, task: str | None = None, index: MapIndex = UNMAPPED) -> Response:
    """Lead to a run, or a task's log, by a run id that may not fit in a path."""
    address = url_of(views.one_run(ws, dag_id, run))
    return RedirectResponse(f"{address}/log{task_query(task, index)}" if task else address, 303)
