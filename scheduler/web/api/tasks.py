"""The routes that clear tasks, set a task's state and read its log, with their bodies and replies."""

from typing import Annotated, Literal

from fastapi import Header, Path, Query, Response
from pydantic import Field

from scheduler.actions import clearing, filters, logs, marks, views
from scheduler.actions.workspace import Workspace
from scheduler.common.errors import Conflict, Invalid, NotFound
from scheduler.common.instants import TypedDate
from scheduler.common.limits import LARGEST_NUMBER, REMOTE_LOG_BYTES
from scheduler.core.model.records import UNMAPPED, task_name
from scheduler.core.model.states import TaskState
from scheduler.web.api.replies import Reply, TaskInstanceCollectionResponse, TaskInstanceResponse
from scheduler.web.api.shapes import Instant, Strict
from scheduler.web.common import MapIndex, Router, Ws

router = Router(prefix="/dags/{dag_id}")
_TASK = "/dagRuns/{dag_run_id:path}/taskInstances/{task_id}"
_NDJSON = "application/x-ndjson"


class ClearTaskInstancesBody(Strict):
    dry_run: bool = True
    start_date: Instant | None = None
    end_date: Instant | None = None
    dag_run_id: str | None = None
    task_ids: list[str | tuple[str, int]] | None = None
    only_failed: bool = True
    only_running: bool = False
    include_upstream: bool = False
    include_downstream: bool = False
    include_future: bool = False
    include_past: bool = False
    prevent_running_task: bool = False
    note: str | None = None
    reset_dag_runs: Literal[True] = Field(True, description="A run with a cleared task is always queued again.")
    run_on_latest_version: bool | None = Field(None, description="Has no effect: a rerun always takes today's DAG.")


class PatchTaskInstanceBody(Strict):
    new_state: Literal["success", "failed"]
    note: str | None = None
    include_upstream: Literal[False] = False
    include_downstream: Literal[False] = False
    include_future: Literal[False] = False
    include_past: Literal[False] = False


class StructuredLogMessage(Reply):
    event: str


class TaskInstancesLogResponse(Reply):
    content: list[StructuredLogMessage]
    continuation_token: str | None


def _collection(found: list[views.TaskView]) -> TaskInstanceCollectionResponse:
    page = list(map(TaskInstanceResponse.of, found))
    return TaskInstanceCollectionResponse(task_instances=page, total_entries=len(found))


def _clearing(ws: Workspace, dag_id: str, body: ClearTaskInstancesBody) -> clearing.Clearing:
    if body.only_failed and body.only_running:
        raise Invalid("only_failed and only_running are both true. Set one of them to false.")
    if body.task_ids == []:
        raise Invalid("task_ids is empty. Name a task, or leave it out to mean all.")
    first, last, run_id = body.start_date, body.end_date, None
    if body.dag_run_id is not None:
        if first or last:
            raise Invalid("Give dag_run_id or a range of dates, not both.")
        run = views.one_run(ws, dag_id, body.dag_run_id)
        first = None if body.include_past else run.logical_date
        last = None if body.include_future else run.last_date
        run_id = run.run_id if first and last else None
    return clearing.Clearing(
        dag_id=dag_id,
        first=TypedDate(first) if first else None,
        last=TypedDate(last) if last else None,
        run_id=run_id,
        tasks=[(task, UNMAPPED) if isinstance(task, str) else task for task in body.task_ids or ()],
        upstream=body.include_upstream,
        downstream=body.include_downstream,
        **body.model_dump(include={"only_failed", "only_running", "note"}),
    )


@router.post("/clearTaskInstances")
def post_clear_task_instances(ws: Ws, dag_id: str, body: ClearTaskInstancesBody) -> TaskInstanceCollectionResponse:
    """Answers with the task instances as they were before."""
    planned = clearing.plan_clear(ws, request := _clearing(ws, dag_id, body))
    found = clearing.instances(ws, planned)
    if not body.dry_run:
        if body.prevent_running_task and (busy := [view for view in found if view.task.is_busy]):
            raise Conflict(f"Task {busy[0].task.name} of run {busy[0].run.run_id} is running, so nothing was cleared.")
        clearing.clear(ws, request, planned)
    return _collection(found)


@router.get(_TASK + "/logs/{try_number}", response_model=TaskInstancesLogResponse)
def get_log(
    ws: Ws,
    dag_id: str,
    dag_run_id: str,
    task_id: str,
    try_number: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)],
    full_content: bool = False,
    map_index: MapIndex = UNMAPPED,
    token: Annotated[int, Query(ge=0, le=2**62)] | None = None,
    accept: Annotated[str, Header()] = "*/*",
) -> Response | TaskInstancesLogResponse:
    """While there is or may be more, `continuation_token` is what to give as `token` next."""
    run, task = logs.find_task(ws, ws.dag(dag_id)[1], dag_run_id, task_id, map_index)
    pieces = [piece := logs.read_lines(ws, run, task, try_number, token or 0)]
    while full_content and piece.data and piece.end < min(piece.size, pieces[0].start + REMOTE_LOG_BYTES):
        pieces.append(piece := logs.read_lines(ws, run, task, try_number, piece.end))
    lines = b"".join(one.data for one in pieces).splitlines()
    content = [StructuredLogMessage(event=line.decode(errors="replace")) for line in lines]
    further = str(piece.end) if piece.running or piece.end < piece.size else None
    if accept == _NDJSON:
        text = "".join(f"{line.model_dump_json()}\n" for line in content)
        return Response(text, headers={"Airflow-Continuation-Token": further} if further else {}, media_type=_NDJSON)
    return TaskInstancesLogResponse(content=content, continuation_token=further)


def _instances(ws: Workspace, dag_id: str, run_id: str, task_id: str, map_index: int | None) -> list[views.TaskView]:
    run = views.one_run(ws, dag_id, run_id)
    found = [view for view in views.tasks_of_run(ws, run) if view.task.task_id == task_id]
    if not (found := [view for view in found if map_index in (None, view.task.map_index)]):
        filters.check_task(ws, dag_id, task_id)
        name = task_name(task_id, UNMAPPED if map_index is None else map_index)
        raise NotFound(f"Run {run.run_id} has no task instance {name}.")
    return found


@router.get(_TASK)
def get_task_instance(ws: Ws, dag_id: str, dag_run_id: str, task_id: str) -> TaskInstanceResponse:
    return TaskInstanceResponse.of(_instances(ws, dag_id, dag_run_id, task_id, UNMAPPED)[0])


@router.patch(_TASK)
@router.patch(_TASK + "/{map_index}")
def patch_task_instance(
    ws: Ws,
    dag_id: str,
    dag_run_id: str,
    task_id: str,
    body: PatchTaskInstanceBody,
    map_index: int | None = None,
    update_mask: Annotated[list[Literal["new_state", "note"]] | None, Query()] = None,
) -> TaskInstanceCollectionResponse:
    """Without a map index, all copies of a mapped task are marked."""
    if update_mask and "new_state" not in update_mask:
        raise Invalid("A note is kept only with a change of state. Put new_state in update_mask.")
    _instances(ws, dag_id, dag_run_id, task_id, map_index)
    index = UNMAPPED if map_index is None else map_index
    marks.mark(ws, dag_id, task_id, dag_run_id, TaskState(body.new_state), body.note, index)
    return _collection(_instances(ws, dag_id, dag_run_id, task_id, map_index))
