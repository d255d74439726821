"""The dialogs of a run's page: clearing, cancelling, marking, and a task's templates and XComs.

One that changes something sends back what it showed as `seen`, and is refused if that no longer holds.
"""

import hashlib
import json
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Depends, Form, Request, Response

from scheduler.actions import clearing, logs, marks, runs, tasks, views
from scheduler.actions.masking import masker
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Conflict, UserError
from scheduler.common.instants import TypedDate, parse_date
from scheduler.common.links import dag_url, run_url
from scheduler.common.masking import secrets_in
from scheduler.common.messages import counted
from scheduler.core.model.records import UNMAPPED, Run, TaskInstance
from scheduler.core.model.spec import Json
from scheduler.core.model.states import TaskState
from scheduler.web.common import MapIndex, Router, Ws
from scheduler.web.ui.render import Flag, Text, Whole, done, render, url_of

router = Router(prefix="/dags/{dag_id}/runs/{date}")

_RENDER_SECONDS = 30
_MOST_SHOWN = 20_000  # characters of one value


class _Clear:
    def __init__(
        self,
        ws: Ws,
        dag_id: str,
        date: str,
        task: Text = "",
        index: Whole = UNMAPPED,
        only_failed: Flag = False,
        until: Text = "",
    ) -> None:
        """With `until`, it is of all windows from the date to that one, whichever runs they have."""
        run = views.one_run(ws, dag_id, date)
        first, last, tasks = TypedDate(run.logical_date), TypedDate(run.last_date), [(task, index)] if task else []
        its_run = clearing.Clearing(dag_id=dag_id, first=first, last=last, run_id=run.run_id)
        if until:
            its_run = clearing.Clearing(dag_id=dag_id, first=parse_date(date), last=parse_date(until))
        self.request = replace(its_run, tasks=tasks, downstream=True, only_failed=only_failed, and_after=only_failed)
        self.planned = clearing.plan_clear(ws, self.request)
        self.count = sum(each.instances for each in self.planned)
        self.tasks = [view.task for view in clearing.instances(ws, self.planned)]
        self.new = sorted(
            {name for each in self.planned for name, _ in each.keys} - {one.task_id for one in self.tasks}
        )
        # A mapped task counts once, or else a busy one could never be cleared.
        succeeded = sorted({one.task_id for one in self.tasks if one.state == TaskState.SUCCESS})
        self.seen = hashlib.sha256(
            repr(([each.run.clear_number for each in self.planned], succeeded)).encode()
        ).hexdigest()


@router.get("/clear")
def clear_dialog(
    request: Request,
    ws: Ws,
    dag_id: str,
    date: str,
    task: str = "",
    index: MapIndex = UNMAPPED,
    until: str = "",
    only_failed: bool = False,
) -> Response:
    run = views.one_run(ws, dag_id, date)
    chosen = [view.task for view in views.tasks_of_run(ws, run) if not task or view.task.key == (task, index)]
    has_failed = only_failed if until else not task and any(one.state == TaskState.FAILED for one in chosen)
    shown: Json = {"address": run_url(dag_id, None, parse_date(date).at) if until else url_of(run), "until": until}
    return render(
        request, "dialogs/clear.html", ws.dag(dag_id)[1], **shown, task=task, index=index, has_failed=has_failed
    )


@router.post("/clear/preview")
def clear_preview(request: Request, plan: Annotated[_Clear, Depends()]) -> Response:
    return render(request, "dialogs/clear_preview.html", plan=plan)


@router.post("/clear")
def clear(request: Request, ws: Ws, plan: Annotated[_Clear, Depends()], seen: Text = "") -> Json:
    if seen and seen != plan.seen:
        raise Conflict("The run has moved on since this was shown, so nothing was cleared. Look again.")
    clearing.clear(ws, plan.request, plan.planned)
    return done(request, f"{counted(plan.count, 'task')} cleared.")


@router.get("/cancel")
def cancel_dialog(request: Request, ws: Ws, dag_id: str, date: str) -> Response:
    return render(request, "dialogs/cancel_run.html", run=views.one_run(ws, dag_id, date))


@router.post("/cancel")
def cancel(ws: Ws, dag_id: str, date: str) -> Json:
    return {"go": dag_url(runs.cancel(ws, dag_id, date).dag_id)}


def _find(ws: Workspace, dag_id: str, date: str, task: str, index: int) -> tuple[Run, TaskInstance]:
    return logs.find_task(ws, ws.dag(dag_id)[1], date, task, index)


def _seen(task: TaskInstance) -> str:
    return f"{task.state} {task.try_number}"


@router.get("/mark")
def mark_dialog(request: Request, ws: Ws, dag_id: str, date: str, task: str, index: MapIndex = UNMAPPED) -> Response:
    run, found = _find(ws, dag_id, date, task, index)
    return render(request, "dialogs/mark.html", run=run, task=found, seen=_seen(found))


@router.post("/mark")
def mark(
    request: Request,
    ws: Ws,
    dag_id: str,
    date: str,
    task: Text,
    state: Annotated[Literal["success", "failed"], Form()],
    seen: Text,
    index: Whole = UNMAPPED,
    note: Text = "",
) -> Json:
    run, found = _find(ws, dag_id, date, task, index)
    if seen != _seen(found):
        now = f"{found.name} has moved on, and is now {found.state.replace('_', ' ')}"
        raise Conflict(f"{now}, so it was not marked. Close this, and look again.")
    marks.mark(ws, dag_id, task, run.run_id, TaskState(state), note, index)
    return done(request, f"{found.name} is marked as {state}.")


@router.get("/details")
def details(request: Request, ws: Ws, dag_id: str, date: str, task: str, index: MapIndex = UNMAPPED) -> Response:
    run, found = _find(ws, dag_id, date, task, index)
    xcoms, rendered, refusal = tasks.xcoms_of(ws, found), {}, None
    try:
        rendered = tasks.render_task(ws, dag_id, task, run.run_id, index, seconds=_RENDER_SECONDS)
    except UserError as error:
        refusal = str(error)
    mask = masker(ws).knowing(secrets_in([xcoms, run.conf]))

    def shown(text: str) -> str:
        text = mask(text)
        return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}… ({len(text):,} characters in all)"

    xcoms = {key: shown(json.dumps(value, ensure_ascii=False, indent=2)) for key, value in mask.value(xcoms).items()}
    rendered = {name: shown(text) for name, text in rendered.items()}
    refusal = refusal and shown(refusal)
    return render(request, "dialogs/details.html", task=found, xcoms=xcoms, rendered=rendered, refusal=refusal)
