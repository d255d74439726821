"""What the routes share: a workspace for each request, and the types of their parameters."""

from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Path, Request

from scheduler.actions.workspace import Actor, Workspace
from scheduler.model.limits import LARGEST_NUMBER


def _workspace(request: Request) -> Workspace:
    request.state.notes = []
    actor = Actor("api" if request.scope["path"].startswith("/api/") else "web", request.state.holder.name)
    ws: Workspace = replace(request.app.state.workspace, notify=request.state.notes.append, actor=actor)
    # A change waits a moment for a file that was just edited, as a command does. A page that only looks doesn't.
    ws.reads_files = ws.reads_files and (request.method != "GET" or not ws.scheduler_is_active())
    return ws


Ws = Annotated[Workspace, Depends(_workspace)]
BackfillId = Annotated[int, Path(ge=0, le=LARGEST_NUMBER)]
