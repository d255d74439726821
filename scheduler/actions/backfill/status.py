"""How far each backfill has come."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.backfill.estimate import Estimator
from scheduler.actions.workspace import Workspace
from scheduler.common.project import SETTINGS_FILE
from scheduler.common.task_waits import TaskWait
from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import Backfill, Plan
from scheduler.core.model.states import NOT_CHOSEN, BackfillState, PointOutcome, RunState, TaskState
from scheduler.core.runs import store as runs
from scheduler.core.windows.grid import grid_of
from scheduler.store import dags, progress

_NAMED_IN_FLIGHT = 10
_NAMED_WAITS = 3
_SAMPLED_ATTEMPTS = 100


@dataclass(kw_only=True)
class BackfillStatus:
    """Its figures count windows."""

    backfill: Backfill
    succeeded: int
    failed: int
    running: int
    already_exist: int
    in_flight: int  # those that it passed over, since their runs had not ended
    first_in_flight: list[datetime]
    blocked: int = 0
    marked: int = 0
    parts: list["BackfillStatus"] = field(default_factory=list)  # one for each DAG, if it spans several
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
        return math.ceil((self.remaining + self.running) / self.backfill.plan.windows_per_run)

    @property
    def percent(self) -> int:
        return 100 * self.done // self.backfill.total if self.backfill.total else 100


class TaskProgress(NamedTuple):
    states: Counter[TaskState]  # the tasks of points not reached count as waiting
    sensor_waits: list[tuple[str, TaskWait]]  # the first few, by task id


def get(ws: Workspace, backfill_id: int) -> Backfill:
    with ws.db.read() as tx:
        return backfills.get(tx, backfill_id)


def stored(ws: Workspace, dag_id: str | None = None, *, only_open: bool = False) -> list[Backfill]:
    if dag_id is not None:
        ws.dag(dag_id)
    with ws.db.read() as tx:
        return backfills.search(tx, dag_id, only_open=only_open)


def list_backfills(ws: Workspace, dag_id: str | None = None, *, only_open: bool = False) -> list[BackfillStatus]:
    found = stored(ws, dag_id, only_open=only_open)
    with ws.db.read() as tx:
        return [_whole_status(ws, tx, backfill) for backfill in found]


def describe(ws: Workspace, backfill_id: int) -> BackfillStatus:
    with ws.db.read() as tx:
        return _whole_status(ws, tx, backfills.get(tx, backfill_id))


def _whole_status(ws: Workspace, tx: Connection, backfill: Backfill) -> BackfillStatus:
    estimator = cache(lambda: Estimator(ws, tx))
    parts = [_status(ws, tx, estimator, replace(backfill, dag_id=plan.dag_id, plans=[plan])) for plan in backfill.plans]
    if len(parts) == 1:
        return parts[0]
    counted = "succeeded", "failed", "running", "already_exist", "in_flight", "blocked"
    sums = {name: sum(getattr(part, name) for part in parts) for name in counted}
    left = max(filter(None, (part.seconds_left for part in parts)), default=None)
    status = BackfillStatus(backfill=backfill, **sums, first_in_flight=[], parts=parts, seconds_left=left)
    if status.seconds_left:  # the slowest DAG sets the pace, since the others wait for it
        status.runs_per_hour = round(3600 * sum(part.runs_left for part in parts) / status.seconds_left, 1)
    else:
        status.runs_per_hour = _past_pace(tx, status)
    return status


def _status(ws: Workspace, tx: Connection, estimator: Callable[[], Estimator], backfill: Backfill) -> BackfillStatus:
    plan = backfill.plan
    tally = backfills.tally(tx, plan)
    passed = backfills.stretches(tx, plan, PointOutcome.IN_FLIGHT) if tally[PointOutcome.IN_FLIGHT] else ()
    dates = (date for stretch in list(passed) for date in stretch.dates(plan))
    status = BackfillStatus(
        backfill=backfill,
        succeeded=tally[RunState.SUCCESS] + tally[RunState.PARTIAL],
        failed=tally[RunState.FAILED],
        running=tally[RunState.RUNNING],
        already_exist=tally[PointOutcome.ALREADY_EXISTS] + sum(tally[outcome] for outcome in NOT_CHOSEN),
        blocked=grid_of(plan.schedule).count(plan.blocked),
        marked=tally[PointOutcome.MARKED],
        in_flight=tally[PointOutcome.IN_FLIGHT],
        first_in_flight=list(islice(dates, _NAMED_IN_FLIGHT)),
    )
    if plan.ended_at:
        status.runs_per_hour = _past_pace(tx, status)
    elif pace := estimator().pace(plan, dags.spec(tx, dags.get(tx, plan.dag_id).spec_id)):
        pace = pace._replace(each=max(pace.each, _age_of_runs(ws, tx, plan)))
        status.runs_per_hour = round(pace.runs_per_hour, 1)
        status.seconds_left = round(pace.seconds_for(status.runs_left))
    return status


def _age_of_runs(ws: Workspace, tx: Connection, plan: Plan) -> float:
    """The runs under way may have taken longer than is usual already."""
    running = (run for run in runs.paced(tx, plan.dag_id, plan.backfill_id) if run.state == RunState.RUNNING)
    return fmean([(ws.now() - run.start_date).total_seconds() for run in running if run.start_date] or [0])


def _past_pace(tx: Connection, status: BackfillStatus) -> float | None:
    backfill = status.backfill
    if not backfill.ended_at or backfill.state == BackfillState.CANCELLED:
        return None
    ended = RunState.SUCCESS, RunState.PARTIAL, RunState.FAILED
    ran = sum(backfills.count_runs(tx, plan, *ended) for plan in backfill.plans)
    took = (backfill.ended_at - backfill.created_at).total_seconds()
    return round(3600 * ran / took, 1) if ran and took > 0 else None


def note_slow_imports(ws: Workspace, backfill_id: int) -> None:
    """Say so if a DAG's latest tasks in this backfill spent most of their time on imports that aren't preloaded."""
    for plan in get(ws, backfill_id).plans:
        with ws.db.read() as tx:
            attempts = progress.latest_attempts(tx, plan, _SAMPLED_ATTEMPTS)
        in_all = sum((one.end_date - one.start_date).total_seconds() for one in attempts if one.end_date)
        seconds: defaultdict[str, float] = defaultdict(float)
        for name, took in (pair for one in attempts for pair in (one.imports or {}).items()):
            if name not in ws.project.settings.preload and not name.startswith("scheduler."):
                seconds[name] += took
        if 0 < in_all < 2 * sum(seconds.values()):
            names = json.dumps([*ws.project.settings.preload, *sorted(seconds)])
            ws.note(
                f"The tasks of {plan.dag_id} spend {min(sum(seconds.values()) / in_all, 1):.0%} of their time on "
                f"imports. To pay for those once, put `preload = {names}` in {SETTINGS_FILE} and restart."
            )


def task_progress(ws: Workspace, backfill: Backfill) -> TaskProgress:
    found = TaskProgress(Counter(), [])
    with ws.db.read() as tx:
        for plan in backfill.plans:
            found.states.update(progress.task_tally(tx, plan))
            tasks_in_a_run = len(plan.selected or dags.spec(tx, dags.get(tx, plan.dag_id).spec_id).tasks)
            not_started = grid_of(plan.schedule).count(plan.todo | plan.waiting)
            found.states[TaskState.WAITING] += math.ceil(not_started / plan.windows_per_run) * tasks_in_a_run
            found.sensor_waits.extend(progress.sensor_waits(tx, plan, _NAMED_WAITS))
    return found
