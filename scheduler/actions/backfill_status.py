"""Looking at backfills: how far each has come, and what became of its points."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.drafts import runs_at_once
from scheduler.actions.workspace import Workspace
from scheduler.model.messages import SeeLog
from scheduler.model.project import SETTINGS_FILE
from scheduler.model.records import Backfill
from scheduler.model.states import BackfillState, PointOutcome, RunState, TaskState
from scheduler.rules.backfill_plan import seconds_for, windows_ahead
from scheduler.rules.cascade import whole
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, dags, runs, tasks

_NAMED_IN_FLIGHT = 10
_NAMED_WAITS = 3
_SAMPLED_ATTEMPTS = 100


@dataclass(kw_only=True)
class BackfillStatus:
    backfill: Backfill
    succeeded: int
    failed: int
    running: int
    already_exist: int
    in_flight: int  # points that it passed over, since their runs had not ended
    first_in_flight: list[datetime]
    blocked: int = 0
    marked: int = 0
    parts: list["BackfillStatus"] = field(default_factory=list)  # of a cascade that spans several DAGs
    runs_per_hour: float | None = None
    seconds_left: int | None = None

    @property
    def left_alone(self) -> int:
        return self.already_exist + self.in_flight

    @property
    def done(self) -> int:
        return self.succeeded + self.marked + self.failed + self.left_alone

    @property
    def remaining(self) -> int:
        return self.backfill.total - self.done - self.running

    @property
    def runs_left(self) -> int:
        return math.ceil((self.remaining + self.running) / self.backfill.windows_per_run)

    @property
    def percent(self) -> int:
        return 100 * self.done // self.backfill.total if self.backfill.total else 100


class PointStatus(NamedTuple):
    dag_id: str
    logical_date: datetime
    outcome: PointOutcome
    run_id: str | None = None
    state: RunState | None = None
    failed_task: str | None = None
    log: SeeLog | None = None  # of that task, if it ever started


class TaskProgress(NamedTuple):
    states: Counter[TaskState]  # the tasks of points not reached count as waiting
    sensor_waits: list[tuple[str, str]]  # the first few, by task id


def parts_of(ws: Workspace, backfill_id: int) -> list[Backfill]:
    with ws.db.read() as tx:
        return backfills.parts(tx, backfills.get(tx, backfill_id))


def get(ws: Workspace, backfill_id: int) -> Backfill:
    return whole(parts_of(ws, backfill_id))


def stored(ws: Workspace, dag_id: str | None = None, *, only_open: bool = False) -> list[Backfill]:
    """Return backfills, newest first. A cascade counts once, and for each of its DAGs."""
    if dag_id is not None:
        ws.dag(dag_id)
    with ws.db.read() as tx:
        found = {backfill.main_id: backfill for backfill in backfills.search(tx, dag_id, only_open=only_open)}
        return [whole(backfills.parts(tx, backfill)) for backfill in found.values()]


def list_backfills(ws: Workspace, dag_id: str | None = None, *, only_open: bool = False) -> list[BackfillStatus]:
    found = stored(ws, dag_id, only_open=only_open)
    with ws.db.read() as tx:
        return [_whole_status(ws, tx, backfill) for backfill in found]


def describe(ws: Workspace, backfill_id: int) -> BackfillStatus:
    with ws.db.read() as tx:
        return _whole_status(ws, tx, backfills.get(tx, backfill_id))


def _whole_status(ws: Workspace, tx: Connection, backfill: Backfill) -> BackfillStatus:
    parts = [_status(ws, tx, part) for part in backfills.parts(tx, backfill)]
    if len(parts) == 1:
        return parts[0]
    counted = "succeeded", "failed", "running", "already_exist", "in_flight", "blocked"
    status = BackfillStatus(
        backfill=whole([part.backfill for part in parts]),
        **{name: sum(getattr(part, name) for part in parts) for name in counted},
        first_in_flight=[],
        parts=parts,
        seconds_left=max(filter(None, (part.seconds_left for part in parts)), default=None),
    )
    if status.seconds_left:  # the slowest DAG sets the pace, since the others wait for it
        status.runs_per_hour = round(3600 * sum(part.runs_left for part in parts) / status.seconds_left, 1)
    else:
        status.runs_per_hour = _past_pace(tx, status)
    return status


def _status(ws: Workspace, tx: Connection, backfill: Backfill) -> BackfillStatus:
    tally = backfills.tally(tx, backfill.id)
    in_flight = tally[PointOutcome.IN_FLIGHT]
    named = backfills.points(tx, backfill, PointOutcome.IN_FLIGHT, _NAMED_IN_FLIGHT) if in_flight else ()
    status = BackfillStatus(
        backfill=backfill,
        succeeded=tally[RunState.SUCCESS] + tally[RunState.PARTIAL],
        failed=tally[RunState.FAILED],
        running=tally[RunState.RUNNING],
        already_exist=tally[PointOutcome.ALREADY_EXISTS] + tally[PointOutcome.NOT_STALE],
        blocked=tally[PointOutcome.BLOCKED],
        marked=tally[PointOutcome.MARKED],
        in_flight=in_flight,
        first_in_flight=[point.logical_date for point in named],
    )
    if backfill.ended_at:
        status.runs_per_hour = _past_pace(tx, status)
    else:
        _estimate_pace(ws, tx, status)
    return status


def _past_pace(tx: Connection, status: BackfillStatus) -> float | None:
    backfill = status.backfill
    if not backfill.ended_at or backfill.state == BackfillState.CANCELLED:
        return None
    ran = sum(_runs_ended(tx, part) for part in status.parts or [status])
    took = (backfill.ended_at - backfill.created_at).total_seconds()
    return round(3600 * ran / took, 1) if ran and took > 0 else None


def _runs_ended(tx: Connection, status: BackfillStatus) -> int:
    if status.backfill.windows_per_run == 1:
        return status.succeeded + status.failed
    return backfills.count_runs(tx, status.backfill.id, RunState.SUCCESS, RunState.PARTIAL, RunState.FAILED)


def _estimate_pace(ws: Workspace, tx: Connection, status: BackfillStatus) -> None:
    """Go by how long its runs take, and not by the time since it began, which a pause would spoil."""
    backfill = status.backfill
    each = runs.usual_seconds(tx, backfill.dag_id, backfill) if backfill.cursor else None
    at_once = backfill.max_active_runs  # the time of its own runs includes their wait for slots
    if not each:
        each = runs.usual_seconds(tx, backfill.dag_id)
        at_once = runs_at_once(ws, tx, backfill)
    if not each:
        return
    running = [
        run for run in runs.search(tx, backfill.dag_id, states=[RunState.RUNNING]) if run.paced_by == backfill.id
    ]
    if ages := [(ws.now() - run.start_date).total_seconds() for run in running if run.start_date]:
        each = max(each, fmean(ages))  # the runs under way have taken longer than that already
    status.runs_per_hour = round(3600 / max(each / at_once, backfill.start_gap or 0), 1)
    status.seconds_left = round(seconds_for(status.runs_left, each, at_once, backfill.start_gap))


def points(
    ws: Workspace, backfill_id: int, *, only: RunState | None = None, limit: int | None = None, offset: int = 0
) -> list[PointStatus]:
    """Return each point's outcome, DAG by DAG, in the order in which the backfill takes them."""
    parts = parts_of(ws, backfill_id)
    if len(parts) == 1:
        return _points(ws, backfill_id, only, limit, offset)
    stop = None if limit is None else offset + limit
    return list(islice((point for part in parts for point in _points(ws, part.id, only, stop, 0)), offset, stop))


def _points(
    ws: Workspace, backfill_id: int, only: RunState | None, limit: int | None, offset: int
) -> list[PointStatus]:
    with ws.db.read() as tx:
        backfill = backfills.get(tx, backfill_id)
        if backfill.mark_success:
            stop = None if limit is None else offset + limit
            return list(islice(_marked_points(tx, backfill, only), offset, stop))
        reached = backfills.points(tx, backfill, only, limit, offset)
        failed_dates = [point.logical_date for point in reached if point.state == RunState.FAILED]
        failures = backfills.failed_tasks(tx, backfill, failed_dates) if failed_dates else {}
        skip = 0 if reached else max(offset - backfills.count_points(tx, backfill_id), 0)
    found = []
    for point in reached:
        status = PointStatus(backfill.dag_id, point.logical_date, point.outcome, point.run_id, point.state)
        if point.run_id in failures and point.state == RunState.FAILED:
            task_id, map_index, tries = failures[point.run_id]
            log = SeeLog(backfill.dag_id, point.run_id, task_id, map_index) if tries else None
            status = status._replace(failed_task=task_id, log=log)
        found.append(status)
    if only or backfill.group_id:
        return found
    if reached:  # on Postgres, points may have been reached between the two queries
        backfill.cursor = reached[-1].logical_date
    stop = None if limit is None else skip + limit - len(found)
    return found + [
        PointStatus(backfill.dag_id, window.start, PointOutcome.NOT_REACHED)
        for window in islice(windows_ahead(backfill), skip, stop)
    ]


def _marked_points(tx: Connection, backfill: Backfill, only: RunState | None) -> Iterator[PointStatus]:
    for stretch in backfills.points(tx, backfill, only):
        for date in islice(timetable(backfill.schedule).forward(stretch.logical_date), stretch.windows):
            yield PointStatus(backfill.dag_id, date, stretch.outcome, stretch.run_id, stretch.state)


def note_slow_imports(ws: Workspace, backfill_id: int) -> None:
    """Say so if a DAG's latest tasks in this backfill spent most of their time on imports that aren't preloaded."""
    for part in parts_of(ws, backfill_id):
        with ws.db.read() as tx:
            attempts = tasks.latest_attempts(tx, part.main_id, part.dag_id, _SAMPLED_ATTEMPTS)
        in_all = sum((one.end_date - one.start_date).total_seconds() for one in attempts if one.end_date)
        seconds: defaultdict[str, float] = defaultdict(float)
        for name, took in (pair for one in attempts for pair in (one.imports or {}).items()):
            if name not in ws.project.settings.preload and not name.startswith("scheduler."):
                seconds[name] += took
        if 0 < in_all < 2 * sum(seconds.values()):
            names = json.dumps([*ws.project.settings.preload, *sorted(seconds)])
            ws.note(
                f"The tasks of {part.dag_id} spend {min(sum(seconds.values()) / in_all, 1):.0%} of their time on "
                f"imports. To pay for those once, put `preload = {names}` in {SETTINGS_FILE} and restart."
            )


def task_progress(ws: Workspace, backfill: Backfill) -> TaskProgress:
    progress = TaskProgress(Counter(), [])
    with ws.db.read() as tx:
        for part in backfills.parts(tx, backfill):
            progress.states.update(backfills.task_tally(tx, part))
            tasks_in_a_run = len(part.selected or dags.spec(tx, dags.get(tx, part.dag_id).spec_id).tasks)
            tally = backfills.tally(tx, part.id)
            not_started = part.total - tally.total() + tally[PointOutcome.WAITING]
            progress.states[TaskState.WAITING] += math.ceil(not_started / part.windows_per_run) * tasks_in_a_run
            progress.sensor_waits.extend(backfills.sensor_waits(tx, part, _NAMED_WAITS))
    return progress
