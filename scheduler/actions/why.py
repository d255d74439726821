"""`dags why`: loads what the scheduler would, and asks its rules."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection

from scheduler.actions.runs import find_run
from scheduler.actions.workspace import Workspace
from scheduler.model.errors import NotFound
from scheduler.model.records import Run
from scheduler.model.spec import Json
from scheduler.model.states import OPEN_BACKFILL, OPEN_RUN, RunState, TaskState
from scheduler.rules.blockers import log_command
from scheduler.rules.slots import Slots
from scheduler.rules.why import Answer, Why
from scheduler.store import control, dags, locks, pools, runs, snapshots, tasks, workers

_MOST_RUNS = 5


def why(ws: Workspace, dag_id: str, run_name: str | None = None) -> list[Json]:
    _, spec = ws.dag(dag_id)
    with ws.db.read() as tx:
        try:
            run = None if run_name is None else find_run(tx, spec, run_name)
        except NotFound as error:
            hint = f"A run is made only when it can start. `minisched dags why {dag_id}` says what holds that up."
            raise NotFound(f"{error} {hint}") from None
        answers = _ended(tx, run) if run and run.state not in OPEN_RUN else _waiting(ws, tx, dag_id, run)
        return [answer._asdict() for answer in dict.fromkeys(answers)]


def _ended(tx: Connection, run: Run) -> Iterator[Answer]:
    yield Answer("ended", f"Run {run.run_id} has ended as {run.state}" + (f": {run.reason}" if run.reason else "."))
    for task in [task for task in tasks.of_run(tx, run.id) if task.state == TaskState.FAILED and task.try_number][:5]:
        yield Answer("ended", f"See `{log_command(run.dag_id, task.task_id, run.run_id, task.map_index)}`.")


def _waiting(ws: Workspace, tx: Connection, dag_id: str, run: Run | None) -> Iterator[Answer]:
    dag_states, sizes, last, now = snapshots.dag_states(tx), pools.sizes(tx), control.get(tx), ws.now()
    dag_state, settings = dag_states[dag_id], ws.project.settings
    if not locks.scheduler_is_active(ws.db, tx):
        yield Answer("no_scheduler", "No scheduler is running. Start one with `minisched scheduler`.")
    elif last.parallelism and last.reserved_live_slots is not None:
        settings = replace(settings, parallelism=last.parallelism, reserved_live_slots=last.reserved_live_slots)
    in_flight = sorted(dag_state.runs.values(), key=lambda active: active.run.logical_date)
    for active in in_flight:
        snapshots.advance(tx, dag_state, active, now)
    staff = workers.in_use(tx)
    rules = Why(dag_state, Slots(dag_states.values(), settings, sizes, staff), sizes, staff, settings, now)
    file = dags.files(tx, dag_state.dag.path).get(dag_state.dag.path)
    yield from rules.file(file.error if file else None)
    if run:
        yield from rules.running(dag_state.runs[run.id]) if run.id in dag_state.runs else rules.queued(run)
        return
    yield from rules.schedule()
    for active in in_flight[:_MOST_RUNS]:
        yield from rules.running(active)
    if len(in_flight) > _MOST_RUNS:
        yield Answer("running", f"{len(in_flight) - _MOST_RUNS} more run(s) are running. Name one to see why it waits.")
    if waiting := runs.first_queued(tx, dag_state.dag, None, now) or next(
        iter(runs.search(tx, dag_id, states=[RunState.QUEUED], limit=1)), None
    ):
        yield from rules.queued(waiting)
    for backfill in dag_state.backfills.values():
        if backfill.state in OPEN_BACKFILL:
            yield from rules.backfill(backfill)
