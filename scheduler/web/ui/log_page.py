"""A log's page. It shows one piece; by default the last, so that it follows the log as the page is kept fresh."""

from itertools import chain
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import StreamingResponse

from scheduler.actions import logs, views
from scheduler.common.errors import NotFound
from scheduler.core.model.records import UNMAPPED
from scheduler.core.model.spec import Json
from scheduler.web.common import MapIndex, Router, Ws
from scheduler.web.ui import terminal
from scheduler.web.ui.render import render_page

router = Router(prefix="/dags/{dag_id}/runs/{date}")

Number = Annotated[int | None, Query(ge=0, le=2**62)]


@router.get("/log")
def log_page(
    request: Request,
    ws: Ws,
    dag_id: str,
    date: str,
    task: str,
    index: MapIndex = UNMAPPED,
    attempt: Number = None,
    start: Number = None,
    end: Number = None,
) -> Response:
    spec = ws.dag(dag_id)[1]
    run, found = logs.find_task(ws, spec, date, task, index)
    states = {one.try_number: one.state for one in views.attempts_of(ws, found)}
    if found.start_date or not states:  # the latest try's is the task's own, unless that was cleared
        states[found.try_number] = found.state
    values: Json = {"run": run, "task": found, "attempt": attempt or found.try_number, "states": states}
    try:
        piece = logs.read_lines(ws, run, found, attempt, start, end)
    except NotFound as error:
        return render_page(request, ws, "log.html", spec, **values, absent=error.message)
    values |= {"piece": piece, "blocks": terminal.blocks(piece.data, piece.start), "is_tail": start is None and not end}
    values["next_is_last"] = piece.size - piece.end < logs.PIECE_BYTES
    return render_page(request, ws, "log.html", spec, **values)


@router.get("/log.json")
def log_piece(
    ws: Ws, dag_id: str, date: str, task: str, index: MapIndex = UNMAPPED, attempt: Number = None, start: Number = None
) -> Json:
    piece = logs.read_lines(ws, *logs.find_task(ws, ws.dag(dag_id)[1], date, task, index), attempt, start)
    text = terminal.plain(piece.data.decode(errors="replace"))
    return {"text": text, "start": piece.start, "end": piece.end, "size": piece.size, "running": piece.running}


@router.get("/log.txt")
def whole_log(
    ws: Ws, dag_id: str, date: str, task: str, index: MapIndex = UNMAPPED, attempt: Number = None
) -> Response:
    pieces = logs.read_log(ws, dag_id, task, date, attempt, index, follow=False)
    first = next(pieces)  # so that a refusal comes before the headers
    headers = {"Content-Disposition": "attachment"}
    return StreamingResponse(chain([first], pieces), headers=headers, media_type="text/plain")
