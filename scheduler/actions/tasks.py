"""Looking at tasks and their logs, and trying one out."""

import json
import secrets
from dataclasses import replace

from scheduler.actions.airflow_setup import refuse_unsupported
from scheduler.actions.dates import one_date
from scheduler.actions.runs import find_run
from scheduler.actions.workspace import Workspace, check_params
from scheduler.common.errors import NotFound, suggest
from scheduler.common.instants import ALL_TIME, TypedDate, parse_date
from scheduler.common.messages import Message, See
from scheduler.common.workloads import Outcome, Workload
from scheduler.core.model.records import Run, TaskInstance, TaskKey, new_run
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import OPEN_RUN, RunType
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.schedule import manual_run
from scheduler.store import dags, xcoms
from scheduler.timetables.points import timetable
from scheduler.workload import make_workload


def task_states(ws: Workspace, dag_id: str, run_name: str) -> tuple[Run, list[TaskInstance]]:
    """Return a run with its tasks, upstream ones first."""
    _, spec = ws.dag(dag_id)
    with ws.db.read() as tx:
        run = find_run(tx, spec, run_name)
        rows = tasks.of_run(tx, run.id)
        position = (dags.spec(tx, run.spec_id) if run.spec_id else spec).position
    if not rows and run.state in OPEN_RUN:
        rows = [TaskInstance(run=run.id, task_id=task_id) for task_id in spec.tasks]
    return run, sorted(rows, key=lambda task: (position.get(task.task_id, -1), task.map_index))


def check_task(spec: DagSpec, task_id: str) -> None:
    if task_id not in spec.tasks:
        near = suggest(task_id, spec.tasks)
        hint: Message = (near,) if near else (" For those that it has, ", See("tasks", spec.dag_id), ".")
        raise NotFound(f"DAG {spec.dag_id!r} has no task {task_id!r}.", *hint)


def render_task(
    ws: Workspace,
    dag_id: str,
    task_id: str,
    run_name: str,
    map_index: int,
    try_number: int | None = None,
    seconds: float | None = None,
) -> dict[str, str]:
    """Render a task's templates for a stored run, with its try's own code, or else for that date's scheduled run."""
    dag, spec = ws.dag(dag_id, retry=True)
    tries: dict[int, str | None] = {}
    try:
        with ws.db.read() as tx:
            run = find_run(tx, spec, run_name)
            tries = {one.try_number: one.code_version for one in tasks.attempts(tx, run.id, (task_id, map_index))}
            spec = dags.spec(tx, run.spec_id) if run.spec_id else spec
    except NotFound:
        if not run_name.strip()[:1].isdigit():
            raise
        run = imagined_run(ws, spec, parse_date(run_name))
    check_task(spec, task_id)
    if try_number and try_number not in tries:
        raise NotFound(f"Task {task_id!r} has no try {try_number} in run {run.run_id}.")
    from scheduler.process import terminal_jobs

    number = try_number or (max(tries, default=1) if run.spec_id else 0)
    run.code_version = tries.get(number) or run.code_version
    workload = replace(_workload(dag.path, spec, run, (task_id, map_index)), try_number=number or 1)
    return terminal_jobs.render_task(ws.project, workload, seconds)


def xcoms_of(ws: Workspace, task: TaskInstance) -> Json:
    with ws.db.read() as tx:
        return {key: json.loads(value) for key, value in xcoms.of_task(tx, task).items()}


def test_task(
    ws: Workspace, dag_id: str, task_id: str, date: TypedDate | None, params: Json | None, map_index: int
) -> Outcome:
    """Run one task here and now, on our terminal, and record nothing."""
    refuse_unsupported(ws.project)
    dag, spec = ws.dag(dag_id, retry=True)
    check_task(spec, task_id)
    run = imagined_run(ws, spec, date)
    run.conf = params or {}
    check_params(spec, run.conf)
    start, end = run.data_interval_start.isoformat(), run.data_interval_end.isoformat()
    ws.note(f"Running {task_id} for the window {start} to {end}.")
    from scheduler.process import terminal_jobs

    return terminal_jobs.test_task(ws.project, _workload(dag.path, spec, run, (task_id, map_index)))


def imagined_run(ws: Workspace, spec: DagSpec, date: TypedDate | None) -> Run:
    now = ws.now().replace(microsecond=0)
    if spec.schedule.repeats:
        points = timetable(spec.schedule)
        start = points.floor(one_date(spec, date)) if date else points.last_closed(now).start
        if start not in ALL_TIME:  # a listed schedule may have no window so early
            return new_run(spec.dag_id, RunType.SCHEDULED, points.window(start))
    return manual_run(spec, date.at if date else now, now)


def _workload(path: str, spec: DagSpec, run: Run, key: TaskKey) -> Workload:
    task = TaskInstance(run=0, task_id=key[0], map_index=key[1], try_number=1)
    return replace(make_workload(path, spec, run, task, secrets.token_hex(8)), expand=False)
