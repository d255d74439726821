"""One class for each kind of stored row. Field names are column names."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from scheduler.model.instants import Window
from scheduler.model.spec import Json, ScheduleSpec
from scheduler.model.states import BackfillState, DagStatus, Reprocess, RunState, RunType, Stop, TaskState, WorkerState
from scheduler.model.waits import Blocker, RunRef

TaskKey = tuple[str, int]  # task id and map index
TaskStates = dict[TaskKey, TaskState]
UNMAPPED = -1
WORKER_PREFIX = "celery@"


def task_name(task_id: str, map_index: int) -> str:
    return task_id if map_index == UNMAPPED else f"{task_id}[{map_index}]"


@dataclass(slots=True, kw_only=True)
class DagFile:
    path: str  # relative to the DAG folder
    fingerprints: dict[str, str]  # of the file and the project modules that it imports, as last read
    error: str | None = None
    findings: list[Json] = field(default_factory=list)  # where its tasks read the wall clock
    wanted_ids: list[str] = field(default_factory=list)  # DAG ids that it declares, but that another file has
    error_since: datetime | None = None  # it has had one error or another since then


@dataclass(slots=True, kw_only=True)
class Dag:
    dag_id: str
    path: str
    spec_id: str
    is_paused: bool
    source_hash: str
    status: DagStatus = DagStatus.OK
    gone_at: datetime | None = None  # when a missing DAG is given up
    settles_at: datetime | None = None  # its file may be half written, so nothing starts before this
    start_date_moves: bool = False
    cursor: datetime | None = None  # how far the schedule has come: where its last window ended
    catchup_until: datetime | None = None  # windows that start before this run even without catchup
    longest_window: int = 0  # seconds; bounds the search for runs that cover an instant
    revision: int = 0
    deadline_cursor: datetime | None = None  # the windows before this have been given their deadlines


@dataclass(slots=True, kw_only=True)
class Run:
    id: int = 0
    dag_id: str
    run_id: str
    run_type: RunType
    state: RunState = RunState.QUEUED
    logical_date: datetime
    data_interval_start: datetime
    data_interval_end: datetime
    run_after: datetime
    on_point: bool = True
    conf: Json = field(default_factory=dict)
    spec_id: str | None = None  # its task graph; none until it starts, and again once it is cleared
    selected: list[str] | None = None  # the only tasks asked for, if not all
    backfill_id: int | None = None
    paced_by: int | None = None  # the backfill whose cap it counts under; none for the DAG's own cap
    owed: bool = False  # to the schedule, which has gone past it as it left tasks out or lacked an input
    clear_number: int = 0
    start_date: datetime | None = None
    end_date: datetime | None = None
    reason: str | None = None
    stopping: bool = False  # it fails, with its reason, once its tasks have been stopped and its teardowns have run
    awaits: datetime | None = None  # it is queued, and lacks an input until the upstream window at this date has moved
    windows: int = 1  # more in a range run
    last_date: datetime  # the logical date of its last window

    @property
    def window(self) -> Window:
        return Window(self.data_interval_start, self.data_interval_end)

    @property
    def dates(self) -> Window:
        """Return the logical dates of its first and its last window."""
        return Window(self.logical_date, self.last_date)

    @property
    def ref(self) -> RunRef:
        return RunRef(self.dag_id, self.run_id, self.logical_date, self.last_date, self.state, self.backfill_id)


def new_run(dag_id: str, run_type: RunType, *windows: Window, logical_date: datetime | None = None) -> Run:
    """The windows come earliest first. Only a run that is on no point needs to be told its logical date."""
    first, last = windows[0], windows[-1]
    date = logical_date or first.start
    return Run(
        dag_id=dag_id,
        run_id=f"{run_type}__{date.isoformat()}" + (f"__{len(windows)}_windows" if len(windows) > 1 else ""),
        run_type=run_type,
        logical_date=date,
        data_interval_start=first.start,
        data_interval_end=last.end,
        run_after=last.end,
        windows=len(windows),
        last_date=logical_date or last.start,
    )


class RunWindow(NamedTuple):
    """A window, with the latest run that covered it."""

    logical_date: datetime
    data_interval_end: datetime
    stale: bool  # a window that it read has been run again
    run: Run

    @property
    def window(self) -> Window:
        return self.run.window if self.run.windows == 1 else Window(self.logical_date, self.data_interval_end)


@dataclass(slots=True, kw_only=True, eq=False)
class TaskInstance:
    run: int
    task_id: str
    map_index: int = UNMAPPED
    state: TaskState = TaskState.WAITING
    try_number: int = 0  # of its latest attempt; it goes on counting after a clear
    tries_before: int = 0  # attempts from before the last clear, which use up no retry
    not_before: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    reason: str | None = None
    skips: list[str] | None = None  # the tasks that it chose to skip, as a branch does
    waits_for: str | None = None  # what a sensor found lacking at its last poke

    @property
    def key(self) -> TaskKey:
        return self.task_id, self.map_index

    @property
    def name(self) -> str:
        return task_name(*self.key)


@dataclass(slots=True, kw_only=True)
class Attempt:
    run: int
    task_id: str
    map_index: int
    try_number: int
    token: str  # names this one hand-over to an executor
    host: str
    start_date: datetime
    end_date: datetime | None = None
    state: TaskState = TaskState.RUNNING
    reason: str | None = None
    stop: Stop | None = None  # asks the scheduler to stop it
    imports: dict[str, float] | None = None  # the seconds of its slow imports, by module


@dataclass(slots=True, kw_only=True)
class Backfill:
    id: int = 0
    dag_id: str
    state: BackfillState = BackfillState.QUEUED
    from_date: datetime
    to_date: datetime
    schedule: ScheduleSpec
    first_point: datetime
    last_point: datetime
    total: int
    reprocess_behavior: Reprocess = Reprocess.NONE
    only_failed_tasks: bool = False
    max_active_runs: int
    cap_is_default: bool = False
    run_backwards: bool = False
    selected: list[str] | None = None
    conf: Json | None = None
    max_failures: int | None = None
    failures: int = 0  # since it was last resumed
    start_gap: float | None = None  # the least seconds from one run's start to the next
    max_rate: str | None = None  # that gap, as it was typed
    last_start: datetime | None = None
    cursor: datetime | None = None  # the last point reached
    retrying: bool = False  # some points before the cursor are to be reached again
    blocker: Blocker | None = None  # why it waits, has paused itself or has failed
    created_at: datetime
    ended_at: datetime | None = None
    # A cascade is one backfill, or part, for each DAG. Their points are all stored from the start.
    group_id: int | None = None  # the id of its first part, by which the whole is known
    cascade: bool = False
    fill_upstream: bool = False
    windows_per_run: int = 1
    mark_success: bool = False  # it runs nothing, and has ended by the time that it is stored
    note: str | None = None

    @property
    def main_id(self) -> int:
        return self.group_id or self.id

    @property
    def goes_back(self) -> bool:
        """Say whether it may be about to run a point earlier than those that it has started."""
        return self.retrying and not self.group_id

    def has_yet_to_reach(self, date: datetime) -> bool:
        """Say whether the date is in its range, and beyond its cursor."""
        is_passed = self.cursor and (date >= self.cursor if self.run_backwards else date <= self.cursor)
        return self.overlaps(date, date) and not is_passed

    @property
    def reached_all(self) -> bool:
        return not self.retrying and self.cursor == (self.first_point if self.run_backwards else self.last_point)

    def overlaps(self, first: datetime, last: datetime) -> bool:
        return self.first_point <= last and first <= self.last_point

    @property
    def next_start(self) -> datetime | None:
        return self.last_start + timedelta(seconds=self.start_gap) if self.last_start and self.start_gap else None


@dataclass(slots=True, kw_only=True)
class Callback:
    """A callback that no attempt could run: a DAG's, or that of a task whose process died."""

    id: int = 0
    dag_id: str
    backfill_id: int | None
    body: Json  # its workload
    not_before: datetime
    token: str | None = None  # once it is started
    host: str | None = None


@dataclass(slots=True, kw_only=True)
class Worker:
    name: str  # of one process; it is the host of its attempts
    host: str
    pid: int
    queues: list[str]
    concurrency: int
    timeout: float  # its own worker_timeout, by which it has stopped its attempts
    state: WorkerState = WorkerState.NO_BROKER
    lacks: dict[str, str] = field(default_factory=dict)  # the DAG files that it can't run just now, and why
    heartbeat: datetime | None = field(default=None, compare=False)


@dataclass(slots=True, kw_only=True)
class Deadline:
    dag_id: str
    logical_date: datetime
    position: int  # among the DAG's deadlines
    due: datetime
    missed: bool = False


@dataclass(slots=True, kw_only=True)
class Change:
    """An entry of the audit log."""

    id: int = 0
    at: datetime
    actor: str
    via: str
    action: str  # named as the command that does it
    dag_id: str | None
    target: str | None
    note: str | None
    form: str | None  # the key of the page's form that asked, by which a repeat of it is known


@dataclass(slots=True, kw_only=True)
class Token:
    name: str
    hash: str
    read_only: bool
    created_at: datetime


class Read(NamedTuple):
    """The run of one DAG at a logical date reads the run of another."""

    dag_id: str
    logical_date: datetime
    upstream_id: str
    upstream_date: datetime


class LogKey(NamedTuple):
    dag_id: str
    run_id: str
    task_id: str
    map_index: int
    try_number: int
