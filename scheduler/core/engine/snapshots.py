"""Reads the stored state into the shapes that the rules decide on."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime

import sqlalchemy as sa

from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import Attempt, Dag, Run, TaskInstance
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import RunState
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.active_run import ActiveRun, Past
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows import store as run_windows
from scheduler.store import dags
from scheduler.store import tables as t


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
        found[dag_of[attempt.run]].unplaced += () if attempt.host else [attempt]

    plan = t.backfill_plan.c
    pacing = {run.paced_by or 0 for run in in_flight}
    is_needed = plan.backfill_id.in_(backfills.OPEN_IDS) | plan.backfill_id.in_(pacing)
    for one in backfills.plans(tx, is_needed, plan.dag_id.in_(ids)):
        found[one.dag_id].plans[one.backfill_id] = one

    queued = sa.select(t.run.c.dag_id, t.run.c.paced_by).where(t.run.c.state == RunState.QUEUED)
    for name, paced_by in tx.execute(queued.where(t.run.c.dag_id.in_(ids)).distinct()):
        found[name].queues.add(paced_by)
    return found


def past(tx: sa.Connection, spec: DagSpec, logical_date: datetime, task_ids: Iterable[str]) -> Past | None:
    if earlier := run_windows.previous(tx, spec.dag_id, logical_date):
        awaited = {name for task_id in task_ids for name in spec.past_tasks(task_id)}
        return Past(earlier, tasks.states(tx, [earlier.id], awaited).get(earlier.id, {}))
    return None


def advance(tx: sa.Connection, active: ActiveRun, now: datetime, save: Callable[[], None] = lambda: None) -> None:
    """Carry a run as far as it goes, in memory. `save` is called before its past is read from the store."""
    active.advance(now)
    while active.blocked_on_past:
        save()
        earlier = past(tx, active.spec, active.run.logical_date, (task.task_id for task in active.blocked_on_past))
        if not active.learn_past(earlier, now):
            return
        active.advance(now)
