"""Why something waits, or can't go on. The rules find these, and `wording/waits.py` has a sentence for each.

A backfill's blocker is stored, so the names of those classes and of their fields are part of the stored format.
"""

from datetime import datetime
from typing import ClassVar, Literal, NamedTuple

from msgspec import Struct

from scheduler.common.instants import DateRange
from scheduler.common.messages import ClearRun, NewBackfill
from scheduler.core.model.states import CauseKind, InputState, RunState, TaskState


class Cause(Struct, frozen=True, tag=True):
    kind: ClassVar[str]  # as `dags why -o json` prints it


class RunRef(Struct, frozen=True):
    dag_id: str
    run_id: str
    logical_date: datetime
    last_date: datetime
    state: RunState
    backfill_id: int | None


class Lack(Struct, frozen=True):
    """A stretch of upstream windows that can't be read yet, all for the same reason."""

    dag_id: str
    state: InputState
    first: datetime
    last: datetime
    count: int
    backfill_id: int | None = None  # that is running them, or has yet to


class Root(NamedTuple):
    """Where staleness arose: the stored causes of one kind and source, for some windows of a DAG."""

    dag_id: str
    dates: tuple[DateRange, ...]
    kind: CauseKind
    source: str
    changed: tuple[DateRange, ...]  # of the source, if that is a DAG
    tasks: tuple[str, ...]


# The scheduler and the DAG's file


class NoScheduler(Cause, frozen=True):
    kind = "no_scheduler"


class DagGone(Cause, frozen=True):
    kind = "import_error"
    path: str


class FileUnusable(Cause, frozen=True):
    kind = "import_error"
    path: str
    is_broken: bool  # or else it has vanished, or no longer declares the DAG
    error: str | None = None


class MovingStart(Cause, frozen=True):
    kind = "warning"


class Noted(Cause, frozen=True):
    """Words that come from elsewhere: a DAG file's warning, a worker's trouble, or a reason stored in format 1."""

    kind = "warning"
    text: str


class Late(Cause, frozen=True):
    """Windows of the DAG have missed a deadline, and still haven't succeeded."""

    kind = "deadline"
    latest: datetime
    count: int


class RunWasLate(Cause, frozen=True):
    kind = Late.kind
    due: datetime


class Step(Struct, frozen=True):
    """A stretch of time on the way to a run's end."""

    run: RunRef
    task: str | None  # none where the run as a whole waited
    start: datetime
    end: datetime
    waited_for: str | None = None  # none where the task ran
    state: TaskState | None = None
    usual: float | None = None  # the seconds that the task takes on other days

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


class CriticalPath(Cause, frozen=True):
    """What a run's end had to wait for, earliest first. It may begin in the DAGs upstream."""

    kind = "critical_path"
    steps: tuple[Step, ...]
    since: datetime  # when it was due, or if it is a backfill's when it began
    was_due: bool
    has_ended: bool
    was_rerun: bool  # since then


# The schedule


class NoSchedule(Cause, frozen=True):
    kind = "schedule"
    dag_id: str


class ScheduleEnded(Cause, frozen=True):
    kind = "schedule"
    end_date: datetime | None
    is_once: bool


class ScheduleKnown(Cause, frozen=True):
    kind = "calendar"
    since: datetime
    until: datetime | None


class DagPaused(Cause, frozen=True):
    kind = "paused"
    dag_id: str


class WindowOpen(Cause, frozen=True):
    kind = "window"
    start: datetime
    until: datetime


class AssetsLacking(Cause, frozen=True):
    kind = "assets"
    lacking: str  # the part of its condition that is not met, as in "a & (b | c)"
    updated: tuple[str, ...]


class Watching(Cause, frozen=True):
    kind = "watcher"
    asset: str
    name: str
    trouble: str | None  # why it last ended, if it failed
    has_host: bool


class AssetsUpdated(Cause, frozen=True):
    kind = "assets"
    updated: tuple[str, ...]
    cap: int | None  # its max_active_runs, if that holds the run back


class Due(Cause, frozen=True):
    """Nothing holds it up."""

    kind = "due"
    logical_date: datetime | None = None


# Runs


class RunsAtCap(Cause, frozen=True):
    kind = "cap"
    cap: int
    running: tuple[RunRef, ...]


class BlockedOnPast(Cause, frozen=True):
    kind = "past"
    earlier: RunRef
    root: RunRef  # the run at the head of the line


class InputsLacking(Cause, frozen=True):
    kind = "upstream"
    lacks: tuple[Lack, ...]


class MoreWaiting(Cause, frozen=True):
    kind = "upstream"
    count: int


class Stale(Cause, frozen=True):
    kind = "stale"
    dag_id: str
    count: int
    roots: tuple[Root, ...]
    remedy: NewBackfill | ClearRun


class Lag(Cause, frozen=True):
    """A DAG's windows end a little after its upstream's, so each run waits for one more of those."""

    kind = "offset"
    upstream: str
    seconds: float
    offset: float  # that would end the wait

    def __str__(self) -> str:
        hours, rest = divmod(abs(round(self.offset)), 3600)
        parts = zip(("hours", "minutes", "seconds"), (hours, *divmod(rest, 60)), strict=True)
        arguments = ", ".join(f"{unit}={'-' if self.offset < 0 else ''}{count}" for unit, count in parts if count)
        wait = f"{self.seconds / 3600:.3g} hours" if self.seconds >= 7200 else f"{self.seconds / 60:.3g} minutes"
        write = f'Upstream("{self.upstream}", offset=timedelta({arguments}))'
        fact = f"closes its windows at other times, so each run waits {wait} for one more."
        return f"{fact} To read up to the last that has closed, write {write}."


class LateDataOwed(Cause, frozen=True):
    kind = "late_data"
    since: datetime


class Outdated(Cause, frozen=True):
    kind = "outdated"
    count: int
    tasks: tuple[str, ...]
    files: tuple[str, ...]  # that changed under a run
    remedy: NewBackfill | ClearRun


class Replaced(Cause, frozen=True):
    """Later runs have covered some of its windows."""

    kind = "replaced"
    count: int
    of: int


class RunEnded(Cause, frozen=True):
    kind = "ended"
    state: RunState
    reason: str | None


class MoreRuns(Cause, frozen=True):
    kind = "running"
    count: int


# Tasks


class Running(Cause, frozen=True):
    kind = "running"


class TaskFailed(Cause, frozen=True):
    kind = "ended"
    run: RunRef
    task_id: str
    map_index: int
    map_key: str | None = None


class SensorWaits(Cause, frozen=True):
    kind = "sensor"
    awaited: str


class Delayed(Cause, frozen=True):
    kind = "retry"
    state: TaskState
    until: datetime
    after: str | None


class TasksAtCap(Cause, frozen=True):
    kind = "cap"
    argument: Literal["max_active_tasks", "max_active_tis_per_dag", "max_active_tis_per_dagrun"]
    cap: int
    spans_runs: bool = False


class PoolFull(Cause, frozen=True):
    kind = "pool"
    name: str
    used: int
    size: int
    holders: tuple[tuple[str, RunRef], ...] = ()  # the first few tasks, with their runs


class PoolTooSmall(Cause, frozen=True):
    kind = "pool"
    name: str
    size: int | None  # none if there is no such pool
    needed: int


class SlotsFull(Cause, frozen=True):
    kind = "slots"
    parallelism: int


class SensorsAtCap(Cause, frozen=True):
    kind = "slots"
    cap: int


class HeldBySleepers(Cause, frozen=True):
    """All that a task wants is held by tasks that only wait, and perhaps for that very task."""

    kind = "deadlock"
    pool: str | None  # or else it wants room to sleep, or a slot
    count: int
    first: tuple[str, RunRef]


class SlotsReserved(Cause, frozen=True):
    kind = "slots"
    reserved: int


class WorkersBusy(Cause, frozen=True):
    kind = "workers"
    queue: str


class NoWorker(Cause, frozen=True):
    kind = "workers"
    queue: str
    lacks_broker: bool


class WorkersLackFile(Cause, frozen=True):
    kind = "workers"
    trouble: str  # in a worker's own words


# Backfills


class BackfillPaused(Cause, frozen=True):
    kind = "backfill"
    blocker: "Blocker | None"


class BackfillBlocked(Cause, frozen=True):
    """It goes on by itself once the blocker has gone."""

    kind = "backfill"
    blocker: "Blocker"


class BackfillAtCap(Cause, frozen=True):
    kind = "cap"
    cap: int


class BackfillAtRate(Cause, frozen=True):
    kind = "rate"
    next_start: datetime


class SharedRunSlot(Cause, frozen=True):
    """The DAG has `max_active_runs=1`, and another run has that slot."""

    kind = "cap"
    dag_id: str
    run_id: str


class PastFailed(Cause, frozen=True):
    kind = "past"
    run: RunRef


class TooManyFailures(Cause, frozen=True):
    kind = "backfill"
    limit: int


class ScheduleChanged(Cause, frozen=True):
    kind = "backfill"


class Protected(Cause, frozen=True):
    """Its DAG no longer allows backfills."""


class SelectedTasksGone(Cause, frozen=True):
    kind = "backfill"


class RunsFailed(Cause, frozen=True):
    kind = "backfill"
    count: int


class PointWaits(Cause, frozen=True):
    """With nothing lacking, it waits for a run of its own DAG."""

    kind = "upstream"
    logical_date: datetime
    lacks: tuple[Lack, ...]


class PointsBlocked(Cause, frozen=True):
    kind = "upstream"
    count: int
    first: datetime
    lacks: tuple[Lack, ...]  # of the first


Shortage = PoolTooSmall | NoWorker | WorkersLackFile  # no wait for a slot would end these
_OfTheFile = DagGone | FileUnusable | ScheduleChanged | Protected | SelectedTasksGone
_OfOtherRuns = BlockedOnPast | SharedRunSlot | PastFailed | PointWaits | PointsBlocked
Blocker = Shortage | _OfTheFile | _OfOtherRuns | TooManyFailures | RunsFailed | Noted


class Wait(NamedTuple):
    """A cause, and what it holds up. With nothing named, that is the DAG as a whole."""

    cause: Cause
    backfill_id: int | None = None
    run_id: str | None = None
    tasks: tuple[str, ...] = ()  # a mapped task's copy has its index after its id


A_SLOT = "a free slot"


def name_of(limit: Cause) -> str:
    """Name what holds a ready task back, in the words that are stored with its attempt."""
    if isinstance(limit, PoolFull | PoolTooSmall):
        return f"the pool {limit.name}"
    if isinstance(limit, TasksAtCap):
        return limit.argument
    return "a worker" if isinstance(limit, NoWorker | WorkersBusy | WorkersLackFile) else A_SLOT
