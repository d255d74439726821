"""The tasks of a backfill's runs, as those who watch it see them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime
from statistics import fmean
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.common.task_waits import TaskWait
from scheduler.core.model.records import Attempt, Plan
from scheduler.core.model.states import RunState, RunType, TaskState
from scheduler.store import tables as t
from scheduler.store.bulk import batches

_run, _task, _attempt = t.run.c, t.task.c, t.attempt.c
_RAN_WELL = _run.state.in_([RunState.SUCCESS, RunState.PARTIAL]), _run.run_type != RunType.MARKED
_LATEST = sa.select(_run.id).where(_run.dag_id == sa.bindparam("dag_id"), *_RAN_WELL).order_by(_run.logical_date.desc())
_TIMES = sa.select(_task.task_id, _task.run, _task.start_date, _task.end_date).order_by(_task.run.desc()).limit(20_000)
_TIMES = _TIMES.where(_task.run.in_(_LATEST.limit(sa.bindparam("runs"))))


class TaskTime(NamedTuple):
    """The seconds that a task takes in one run."""

    longest: float  # of its copies
    in_all: float
    copies: float = 1

    def of(self, copies: int) -> "TaskTime":
        """Return the time of so many copies, or with 0 of all."""
        each = self.in_all / self.copies
        return TaskTime(each, each * copies, copies) if copies else self


def task_times(tx: sa.Connection, dag_id: str, runs: int) -> dict[str, TaskTime]:
    """Go by the DAG's latest successful runs."""
    seconds: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for task_id, run, start, end in tx.execute(_TIMES, {"dag_id": dag_id, "runs": runs}):
        if start and end:
            seconds[task_id][run].append((end - start).total_seconds())
    copies = {name: list(by_run.values()) for name, by_run in seconds.items()}
    return {
        name: TaskTime(fmean(map(max, each)), fmean(map(sum, each)), fmean(map(len, each)))
        for name, each in copies.items()
    }


def failed_tasks(
    tx: sa.Connection, runs: Collection[tuple[str, str]], until: datetime
) -> dict[tuple[str, str], tuple[str, int, int]]:
    """Return, by DAG and run id, the task that had failed first by an instant, with its map index and its try.

    A task that was given up before it started has the try 0, and counts only if no other failed.
    """
    found: dict[tuple[str, str], tuple[str, int, int]] = {}
    for batch in batches(runs):
        its = sa.tuple_(_run.dag_id, _run.run_id).in_(batch)
        query = sa.select(_run.dag_id, _run.run_id, _task.task_id, _task.map_index).join_from(t.run, t.task)
        given_up = tx.execute(
            query.where(its, _task.state == TaskState.FAILED).order_by(_task.end_date.desc(), _task.task_id.desc())
        )
        found |= {(dag_id, run_id): (task_id, index, 0) for dag_id, run_id, task_id, index in given_up}
        query = (
            sa.select(_run.dag_id, _run.run_id, t.attempt)
            .join_from(t.run, t.attempt)
            .where(its, _attempt.start_date <= until)
        )
        latest = {tuple(row[:5]): row for row in tx.execute(query.order_by(_attempt.try_number))}
        failed = sorted(
            (row for row in latest.values() if row.state == TaskState.FAILED),
            key=lambda row: (row.end_date, row.task_id),
            reverse=True,
        )
        found |= {(row.dag_id, row.run_id): (row.task_id, row.map_index, row.try_number) for row in failed}
    return found


def task_tally(tx: sa.Connection, plan: Plan) -> Counter[TaskState]:
    """Count, by state, the selected tasks in the runs that it has started."""
    span = _run.logical_date.between(plan.first_point, plan.last_point)
    still_counts = sa.exists().where(t.run_window.c.run == _run.id)
    mine = _run.dag_id == plan.dag_id, span, _run.backfill_id == plan.backfill_id, still_counts
    query = sa.select(_task.state, sa.func.count()).join(t.run).where(*mine).group_by(_task.state)
    if plan.selected is not None:
        query = query.where(_task.task_id.in_(plan.selected))
    return Counter(dict(tx.execute(query).all()))


def sensor_waits(tx: sa.Connection, plan: Plan, limit: int) -> list[tuple[str, TaskWait]]:
    """Return the task id and the wait of the first sensors in its running runs."""
    mine = _run.state == RunState.RUNNING, _run.dag_id == plan.dag_id, _run.paced_by == plan.backfill_id
    query = sa.select(_task.task_id, _task.wait).join(t.run).where(*mine, _task.wait.is_not(None))
    return list(map(tuple, tx.execute(query.order_by(_run.logical_date, _task.task_id).limit(limit))))


def latest_attempts(tx: sa.Connection, plan: Plan, limit: int) -> list[Attempt]:
    """Return ended attempts of the runs that it made last."""
    mine = _run.dag_id == plan.dag_id, _run.backfill_id == plan.backfill_id
    runs = sa.select(_run.id).where(*mine).order_by(_run.id.desc()).limit(limit)
    query = t.attempt.select().where(_attempt.run.in_(runs), _attempt.end_date.is_not(None))
    return t.records(Attempt, tx.execute(query.order_by(_attempt.end_date.desc()).limit(limit)))
