"""When a live run's deadlines fall."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from scheduler.common.records import Deadline
from scheduler.core.model.records import Dag, Run, RunWindow
from scheduler.core.model.spec import DagSpec, DeadlineSpec
from scheduler.core.model.states import RunState, RunType
from scheduler.core.runs.schedule import Next, next_window

Runtimes = Callable[[int], list[float]]  # the seconds that so many of the latest successful runs took


def deadlines_of(
    spec: DagSpec, logical_date: datetime, closed: datetime, queued: datetime | None, runtimes: Runtimes
) -> Iterator[Deadline]:
    """`closed` is when the run may start. With no `queued`, those that count from then are left for later."""
    for position, declared in enumerate(spec.deadlines):
        if start := _counts_from(declared, logical_date, closed, queued and max(queued, closed), runtimes):
            due = max(start + timedelta(seconds=declared.seconds), closed)
            yield Deadline(dag_id=spec.dag_id, logical_date=logical_date, position=position, due=due)


def _counts_from(
    declared: DeadlineSpec, logical_date: datetime, closed: datetime, queued: datetime | None, runtimes: Runtimes
) -> datetime | None:
    if declared.reference == "average":
        took = runtimes(declared.max_runs) if queued else []
        return queued + timedelta(seconds=sum(took) / len(took)) if queued and len(took) >= declared.min_runs else None
    return {"closed": closed, "logical_date": logical_date, "queued": queued, "fixed": declared.at}[declared.reference]


def next_unwatched(dag: Dag, spec: DagSpec, cursor: datetime | None, now: datetime) -> Next | None:
    """Return the next window that has yet to get its deadlines. One that the schedule skips has them too."""
    if cursor is None:
        return next_window(dag, spec, now)
    return next_window(replace(dag, cursor=cursor), replace(spec, catchup=True, catchup_window=None), now)


def is_missed(deadline: Deadline, found: RunWindow | None, *, is_paused: bool) -> bool:
    """Judge a deadline that has come, by its window's run."""
    if not found:
        return not is_paused
    return found.run.run_type not in (RunType.BACKFILL, RunType.MARKED) and not _was_in_time(found.run, deadline)


def _was_in_time(run: Run, deadline: Deadline) -> bool:
    return run.state == RunState.SUCCESS and run.end_date is not None and run.end_date <= deadline.due
