"""The pages. None of them changes anything."""

import codecs
import re
from dataclasses import replace
from itertools import chain, islice
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from scheduler.actions import backfill_status, dags, logs, upkeep, views
from scheduler.actions.why import why
from scheduler.actions.workspace import Workspace
from scheduler.model.errors import NotFound
from scheduler.model.instants import parse_date
from scheduler.model.limits import LARGEST_NUMBER
from scheduler.model.records import UNMAPPED
from scheduler.model.spec import Json
from scheduler.model.states import OPEN_BACKFILL, OPEN_RUN, RunState
from scheduler.model.waits import NoScheduler, Running
from scheduler.web import graph_layout
from scheduler.web.calendar import calendar
from scheduler.web.common import BackfillId, Ws
from scheduler.web.render import render
from scheduler.wording.waits import describe

router = APIRouter()

ROWS = 100  # on a page of DAGs, points or tasks
_GRID_RUNS, _RECENT_RUNS, _ENDED_BACKFILLS = 30, 14, 8
_COLOURS = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
Page = Annotated[int, Query(ge=1, le=LARGEST_NUMBER // ROWS)]
Number = Annotated[int | None, Query(ge=0, le=2**62)]


def _page(ws: Workspace, template: str, **values: Any) -> Response:
    return render(template, health=upkeep.status(ws), rows=ROWS, **values)


def _part(items: list[Any], page: int) -> list[Any]:
    return items[(page - 1) * ROWS :][:ROWS]


@router.get("/")
def dag_list(ws: Ws, q: str = "", page: Page = 1) -> Response:
    wanted = q.strip().casefold()
    found = [(dag, spec) for dag, spec in views.all_dags(ws) if wanted in " ".join([dag.dag_id, *spec.tags]).casefold()]
    shown = views.describe_dags(ws, _part(found, page), _RECENT_RUNS)
    errors, folder = dags.import_errors(replace(ws, reads_files=False)), ws.project.dags_folder
    return _page(ws, "dags.html", dags=shown, total=len(found), errors=errors, folder=folder, q=q, page=page)


@router.get("/dags/{dag_id}")
def dag_page(ws: Ws, dag_id: str, zoom: str | None = None, at: str = "", until: str = "") -> Response:
    dag, spec = ws.dag(dag_id)
    task_ids = list(islice(spec.tasks, ROWS))
    grid = views.grid(ws, dag_id, task_ids, parse_date(until).at if until else None, _GRID_RUNS + 1)
    stored = backfill_status.stored(ws, dag_id)
    shown = [b for index, b in enumerate(stored) if index < _ENDED_BACKFILLS or b.state in OPEN_BACKFILL]
    return _page(
        ws,
        "dag.html",
        view=views.describe_dags(ws, [(dag, spec)])[0],
        errors=[error for error in dags.import_errors(ws) if error.path == dag.path],
        calendar=spec.schedule.repeats and calendar(ws, dag, spec, zoom, parse_date(at).at if at else None),
        grid=grid[-_GRID_RUNS:],
        earlier=grid[0][0].logical_date if len(grid) > _GRID_RUNS else None,
        until=until,
        task_ids=task_ids,
        graph=0 < len(spec.tasks) <= graph_layout.MOST_TASKS and graph_layout.graph(spec),
        backfills=[backfill_status.describe(ws, backfill.id) for backfill in shown],
        more_backfills=len(stored) - len(shown),
    )


@router.get("/backfills/{backfill_id}")
def backfill_page(ws: Ws, backfill_id: BackfillId, page: Page = 1, only: RunState | None = None) -> Response:
    points = backfill_status.points(ws, backfill_id, only=only, limit=ROWS, offset=(page - 1) * ROWS)
    return _page(
        ws, "backfill.html", progress=backfill_status.describe(ws, backfill_id), points=points, page=page, only=only
    )


@router.get("/dags/{dag_id}/runs/{date}")
def run_page(ws: Ws, dag_id: str, date: str, page: Page = 1) -> Response:
    run = views.one_run(ws, dag_id, date)
    found, answers = views.tasks_of_run(ws, run), why(ws, dag_id, date) if run.state in OPEN_RUN else []
    shown_elsewhere = NoScheduler, Running
    waits = [describe(answer) for answer in answers if not isinstance(answer.cause, shown_elsewhere)]
    return _page(ws, "run.html", run=run, tasks=_part(found, page), total=len(found), waits=waits, page=page)


def _text(piece: logs.Piece) -> Json:
    """A character that the piece's end cuts in two is left for the next."""
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    text = decoder.decode(piece.data, final=not piece.running and piece.end >= piece.size)
    end = piece.end - len(decoder.getstate()[0])
    return {
        "text": _COLOURS.sub("", text),
        "start": piece.start,
        "end": end,
        "size": piece.size,
        "running": piece.running,
    }


@router.get("/dags/{dag_id}/runs/{date}/log")
def log_page(
    ws: Ws, dag_id: str, date: str, task: str, index: int = UNMAPPED, attempt: Number = None, start: Number = None
) -> Response:
    run, found = logs.find_task(ws, ws.dag(dag_id)[1], date, task, index)
    values: Json = {"run": run, "task": found, "attempt": attempt or found.try_number, "step": logs.PIECE_BYTES}
    try:
        piece = logs.read_piece(ws, run, found, attempt, start)
    except NotFound as error:
        return _page(ws, "log.html", **values, absent=error.message)
    return _page(ws, "log.html", **values, piece=piece, shown=_text(piece), follows=piece.running and start is None)


@router.get("/dags/{dag_id}/runs/{date}/log.json")
def log_piece(
    ws: Ws, dag_id: str, date: str, task: str, index: int = UNMAPPED, attempt: Number = None, start: Number = None
) -> Json:
    run, found = logs.find_task(ws, ws.dag(dag_id)[1], date, task, index)
    piece = logs.read_piece(ws, run, found, attempt, start)
    far_behind = piece.size - piece.end > 4 * logs.PIECE_BYTES
    return _text(logs.read_piece(ws, run, found, attempt) if far_behind else piece)


@router.get("/dags/{dag_id}/runs/{date}/log.txt")
def whole_log(ws: Ws, dag_id: str, date: str, task: str, index: int = UNMAPPED, attempt: Number = None) -> Response:
    pieces = logs.read_log(ws, dag_id, task, date, attempt, index, follow=False)
    first = next(pieces)  # so that a refusal comes before the headers
    return StreamingResponse(
        chain([first], pieces), headers={"Content-Disposition": "attachment"}, media_type="text/plain"
    )
