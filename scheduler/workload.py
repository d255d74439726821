"""Writes the workload for one attempt. The scheduler does that, and so does a task that is tried by hand."""

from collections.abc import Mapping

from scheduler.common.workloads import Workload
from scheduler.core.model.records import UNMAPPED, Run, TaskInstance
from scheduler.core.model.spec import DagSpec, Json
from scheduler.timetables.points import timetable


def make_workload(
    path: str,
    spec: DagSpec,
    run: Run,
    task: TaskInstance | None,
    token: str,
    worker: str | None = None,
    copies: Mapping[int, TaskInstance] | None = None,
) -> Workload:
    """With no task, the workload is for the run as a whole."""
    previous = following = None
    if spec.schedule.repeats:
        points = timetable(spec.schedule)
        previous, following = points.neighbours(run.logical_date)[0], points.neighbours(run.last_date)[1]
    of_task: Json = {"task_id": ""}
    if task:
        declared = spec.tasks[task.task_id]
        of_task = {
            "task_id": task.task_id,
            "map_index": task.map_index,
            "try_number": task.try_number,
            "timeout": declared.timeout,
            "grace": declared.grace,
            "wait": task.wait,
            "task_start_date": task.start_date,
            "max_tries": task.tries_before + declared.retries,
            "expand": bool(declared.mapped) and task.map_index == UNMAPPED,
            "copies": len(copies) if copies else None,
            "map_items": [copies[at].map_item for at in sorted(copies)] if copies and task.map_item else (),
            "downstream": tuple(name for name in spec.downstream[task.task_id] if name not in spec.teardowns),
        }
    return Workload(
        token=token,
        worker=worker,
        path=path,
        code_version=run.code_version,
        dag_id=run.dag_id,
        run_id=run.run_id,
        run_number=run.id,
        run_type=run.run_type,
        conf=run.conf,
        logical_date=run.logical_date,
        data_interval_start=run.data_interval_start,
        data_interval_end=run.data_interval_end,
        run_after=run.run_after,
        run_start_date=run.start_date or run.run_after,
        previous_point=previous,
        next_point=following,
        windows=run.windows,
        **of_task,
    )
