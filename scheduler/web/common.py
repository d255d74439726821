"""What the routes share: a workspace for each request, and the types of their parameters."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Path, Query, Request

from scheduler.actions.workspace import Actor, Workspace
from scheduler.model.errors import Invalid
from scheduler.model.limits import ID_LENGTH, LARGEST_NUMBER


def _workspace(request: Request) -> Workspace:
    request.state.notes = []
    for_program = request.scope["path"].startswith("/api/")
    form = None if for_program else request.query_params.get("form")
    if form and not (form.isalnum() and len(form) <= ID_LENGTH):
        raise Invalid("The form's key is not one that this server gave. Open the dialog again.")
    actor = Actor("api" if for_program else "web", request.state.holder.name, form)
    ws: Workspace = replace(request.app.state.workspace, notify=request.state.notes.append, actor=actor)
    # A change waits a moment for a file that was just edited, as a command does. A page that only looks doesn't.
    ws.reads_files = ws.reads_files and (request.method != "GET" or not ws.scheduler_is_active())
    if form:  # each change checks too, but a repeat shouldn't first be refused for what its original did
        with ws.db.read() as tx:
            ws.refuse_repeat(tx)
    return ws


Ws = Annotated[Workspace, Depends(_workspace)]
BackfillId = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
MapIndex = Annotated[int, Query(ge=-1, le=LARGEST_NUMBER)]
