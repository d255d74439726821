"""Reads the stored state into the shapes that the rules decide on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

import sqlalchemy as sa

from scheduler.model.instants import Window
from scheduler.model.records import Attempt, Backfill, Dag, Run, TaskInstance
from scheduler.model.spec import DagSpec
from scheduler.model.states import OPEN_BACKFILL, RunState
from scheduler.rules.active_run import ActiveRun, Past
from scheduler.rules.backfill_plan import History
from scheduler.rules.dag_state import DagState
from scheduler.rules.lineage import Lineage
from scheduler.store import dags, tasks
from scheduler.store import tables as t
from scheduler.store import windows as run_windows


def dag_states(tx: sa.Connection, *, changed_after: int = -1, dag_id: str | None = None) -> dict[str, DagState]:
    """Load the work in flight for each DAG that has changed since the given revision."""
    wanted = [t.dag.c.revision > changed_after, *([] if dag_id is None else [t.dag.c.dag_id == dag_id])]
    rows = t.records(Dag, tx.execute(t.dag.select().where(*wanted)))
    if not rows:
        return {}
    ids = sa.select(t.dag.c.dag_id).where(*wanted)
    running = t.run.c.state == RunState.RUNNING, t.run.c.dag_id.in_(ids)
    running_ids = sa.select(t.run.c.id).where(*running)
    in_flight = t.records(Run, tx.execute(t.run.select().where(*running)))
    specs = dags.specs(tx, {dag.spec_id for dag in rows} | {run.spec_id or "" for run in in_flight})
    found = {dag.dag_id: DagState(dag, specs[dag.spec_id]) for dag in rows}

    tasks_of = defaultdict(list)
    for task in t.records(TaskInstance, tx.execute(t.task.select().where(t.task.c.run.in_(running_ids)))):
        tasks_of[task.run].append(task)
    for run in in_flight:
        found[run.dag_id].runs[run.id] = ActiveRun(run, specs[run.spec_id or ""], tasks_of[run.id])

    dag_of = {run.id: run.dag_id for run in in_flight}
    unended = t.attempt.select().where(t.attempt.c.run.in_(running_ids), t.attempt.c.end_date.is_(None))
    for attempt in t.records(Attempt, tx.execute(unended)):
        found[dag_of[attempt.run]].attempts[attempt.token] = attempt

    needed = t.backfill.c.state.in_(OPEN_BACKFILL) | t.backfill.c.id.in_({run.paced_by or 0 for run in in_flight})
    for backfill in t.records(Backfill, tx.execute(t.backfill.select().where(needed, t.backfill.c.dag_id.in_(ids)))):
        found[backfill.dag_id].backfills[backfill.id] = backfill

    queued = sa.select(t.run.c.dag_id, t.run.c.paced_by).where(
        t.run.c.state == RunState.QUEUED, t.run.c.dag_id.in_(ids)
    )
    for name, paced_by in tx.execute(queued.distinct()):
        found[name].queues.add(paced_by)
    return found


def lineage(tx: sa.Connection) -> tuple[dict[str, Dag], Lineage]:
    """Return every DAG, and the edges between them."""
    rows = t.records(Dag, tx.execute(t.dag.select()))
    specs = dags.specs(tx, {dag.spec_id for dag in rows})
    return {dag.dag_id: dag for dag in rows}, Lineage(specs[dag.spec_id] for dag in rows)


def windows_per_run(tx: sa.Connection, spec: DagSpec) -> int:
    return lineage(tx)[1].windows_per_run(spec) if spec.max_windows_per_run > 1 else 1


def history(tx: sa.Connection, dag: Dag, windows: Sequence[Window]) -> History:
    """Load what the planner needs for a stretch of windows, given in either order."""
    found = run_windows.touching(tx, dag, Window(min(windows).start, max(windows).end))
    unfinished = {one.run.id for one in found if one.run.state in (RunState.FAILED, RunState.PARTIAL)}
    return History({one.logical_date: one for one in found}, tasks.states(tx, list(unfinished)))


def past(tx: sa.Connection, spec: DagSpec, logical_date: datetime, task_ids: Iterable[str]) -> Past | None:
    if earlier := run_windows.previous(tx, spec.dag_id, logical_date):
        awaited = {name for task_id in task_ids for name in spec.past_tasks(task_id)}
        return Past(earlier, tasks.states(tx, [earlier.id], awaited).get(earlier.id, {}))
    return None


def advance(
    tx: sa.Connection, dag_state: DagState, active: ActiveRun, now: datetime, save: Callable[[], None] = lambda: None
) -> None:
    """Carry a run as far as it goes, in memory. `save` is called before its past is read from the store."""
    today = dag_state.spec if dag_state.can_start else None
    active.advance(now, today)
    while active.blocked_on_past:
        save()
        earlier = past(tx, active.spec, active.run.logical_date, (task.task_id for task in active.blocked_on_past))
        if not active.learn_past(earlier, now, today):
            return
        active.advance(now, today)
