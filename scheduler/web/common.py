"""What the routes share: a workspace for each request, and the types of their parameters."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from inspect import signature
from typing import Annotated, Any, get_args, get_origin

from fastapi import APIRouter, Depends, Path, Query, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.routing import APIRoute
from pydantic import BaseModel, model_validator

from scheduler.actions.backfill import request as backfill
from scheduler.actions.plan import PlanRequest
from scheduler.actions.workspace import Actor, Workspace
from scheduler.common.errors import Invalid
from scheduler.common.instants import parse_date
from scheduler.common.limits import ID_LENGTH, LARGEST_NUMBER
from scheduler.core.model.states import Reprocess


def _refuse_repeats(request: Request) -> None:
    """Of a query parameter that takes one value, all but the last would be ignored."""
    for name in request.query_params:
        if (times := len(request.query_params.getlist(name))) > 1 and name not in _lists(request):
            raise Invalid(f"The query parameter {name!r} is given {times} times, and takes one value.")


def _lists(request: Request) -> set[str]:
    """Return the route's parameters that take several values."""
    fields = get_flat_params(request.scope["route"].dependant)
    kinds = {field.alias: field.field_info.annotation for field in fields}
    return {name for name, kind in kinds.items() if list in map(get_origin, (kind, *get_args(kind)))}


def _workspace(request: Request) -> Workspace:
    _refuse_repeats(request)
    request.state.notes = []
    for_program = request.scope["path"].startswith("/api/")
    form = None if for_program else request.query_params.get("form")
    if form and not (form.isalnum() and len(form) <= ID_LENGTH):
        raise Invalid("The form's key is not one that this server gave. Open the dialog again.")
    actor = Actor("api" if for_program else "web", request.state.holder.name, form, request.state.holder.dags)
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


class BackfillOptions(BaseModel):
    """What the dialog and the API take alike. Each is named as its flag of `backfill create`."""

    reprocess_behavior: Reprocess = Reprocess.NONE
    max_active_runs: int | None = None
    run_backwards: bool = False
    task_regex: str | None = None
    upstream: bool = False
    downstream: bool = False
    map_key: str | None = None
    max_failures: int | None = None
    max_rate: str | None = None
    cascade: bool = False
    fill_upstream: bool = False
    windows_per_run: int | None = None
    mark_success: bool = False
    note: str | None = None

    def _request(self, **given: Any) -> backfill.Request:
        options = self.model_dump(include=set(BackfillOptions.model_fields))
        return backfill.Request(reprocess=options.pop("reprocess_behavior"), **options | given)


class PlanOptions(BaseModel):
    """Likewise, for `plan` and `apply`."""

    dag_id: list[str] = []
    exclude: list[str] = []
    from_date: str | None = None
    to_date: str | None = None
    only: str | None = None
    max_active_runs: int | None = None
    max_failures: int | None = None
    note: str | None = None
    seen: str | None = None  # no flag: the digest of the plan that was shown

    def plan_request(self) -> PlanRequest:
        first, last = (parse_date(text) if text else None for text in (self.from_date, self.to_date))
        same = self.model_dump(include={"only", "max_active_runs", "max_failures", "note"})
        return PlanRequest(dag_ids=self.dag_id, excluded=self.exclude, first=first, last=last, **same)


class FormFields(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        """The older FastAPI that an installed Airflow asks for passes blank fields on."""
        return {name: value for name, value in given.items() if value != ""}


class _Route(APIRoute):
    """A GET route shows one instant, however many reads it makes."""

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        # Not a dependency, which would hold its connection while the route waits for a thread.
        @wraps(endpoint)
        def in_snapshot(ws: Workspace, **values: Any) -> Any:
            with ws.snapshot(values.get("dag_id")) as still:
                if request := values.get("request"):
                    request.state.snapshot = still
                return endpoint(ws=still, **values)

        only_reads = "GET" in options["methods"] and "ws" in signature(endpoint).parameters
        super().__init__(path, in_snapshot if only_reads else endpoint, **options)


Router = partial(APIRouter, route_class=_Route)
