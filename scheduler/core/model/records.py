"""The stored rows of DAGs, runs, windows and backfills. Field names are column names."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple, Self

from scheduler.common.instants import DateRange, Window
from scheduler.common.task_waits import TaskWait
from scheduler.common.waits import Blocker, RunRef
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import DagSpec, Json, ScheduleSpec
from scheduler.core.model.states import (
    BUSY_TASK,
    BY_TASK,
    MID_TRY,
    BackfillState,
    CauseKind,
    DagStatus,
    Reprocess,
    RunState,
    RunType,
    Stop,
    TaskState,
)

TaskKey = tuple[str, int]  # task id and map index
TaskStates = dict[TaskKey, TaskState]
UNMAPPED = -1


def task_name(task_id: str, map_index: int, map_key: str | None = None) -> str:
    return task_id if map_index == UNMAPPED else f"{task_id}[{map_key or map_index}]"


@dataclass(slots=True, kw_only=True)
class Dag:
    dag_id: str
    path: str
    spec_id: str
    is_paused: bool
    source_hash: str
    status: DagStatus = DagStatus.OK
    gone_at: datetime | None = None  # when a missing DAG is given up
    code_version: str | None = None
    drift: dict[str, str] | None = None  # the fingerprints that were last seen, where they aren't those that count
    start_date_moves: bool = False
    cursor: datetime | None = None  # how far the schedule has come: where its last window ended
    catchup_until: datetime | None = None  # windows that start before this run even without catchup
    longest_window: int = 0  # seconds; bounds the search for runs that cover an instant
    revision: int = 0
    restate_from: datetime | None = None  # the first window that `restate_last` owes a restatement
    restate_until: datetime | None = None  # the latest scheduled window that has succeeded, if it has `restate_last`
    deadline_cursor: datetime | None = None  # the windows before this have been given their deadlines


class Terms(NamedTuple):
    """On whose account a run is, or is opened again. Each is a field of `Run`."""

    run_type: RunType
    conf: Json
    selected: list[str] | None = None
    backfill_id: int | None = None
    paced_by: int | None = None
    owed: bool = False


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
    code_version: str | None = None  # likewise
    selected: list[str] | None = None  # the only tasks asked for, if not all
    backfill_id: int | None = None  # the backfill that last ran it
    paced_by: int | None = None  # that backfill, while the run is open under its cap; none for the DAG's own cap
    # The schedule has gone past it and must yet see it through, as when it lacked an input. Pausing the DAG holds it.
    owed: bool = False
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
    def dates(self) -> DateRange:
        return DateRange(self.logical_date, self.last_date)

    @property
    def terms(self) -> Terms:
        return Terms(*(getattr(self, name) for name in Terms._fields))

    def on(self, terms: Terms) -> Self:
        for name, value in terms._asdict().items():
            setattr(self, name, value)
        return self

    @property
    def is_untouched(self) -> bool:
        """Say whether it has never begun, and no one has asked anything special of it."""
        return self.state == RunState.QUEUED and not (self.paced_by or self.spec_id or self.clear_number or self.conf)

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
    run: Run

    @property
    def window(self) -> Window:
        return self.run.window if self.run.windows == 1 else Window(self.logical_date, self.data_interval_end)


@dataclass(slots=True)
class StaleCause:
    """Why some neighbouring windows are stale or outdated. Its times are periods, as `windows/grid.py` has them."""

    dag_id: str
    start: datetime
    end: datetime
    kind: CauseKind
    source: str  # the DAG, task or file that changed, the task or run that failed, or the version that made them
    tasks: list[str] | None  # that must run again; none for all
    changed_start: datetime | None = None
    changed_end: datetime | None = None
    id: int = field(default=0, compare=False)

    @property
    def span(self) -> Window:
        return Window(self.start, self.end)

    @property
    def changed(self) -> Window | None:
        return Window(self.changed_start, self.changed_end) if self.changed_start and self.changed_end else None


@dataclass(slots=True, kw_only=True, eq=False)
class TaskInstance:
    run: int
    task_id: str
    map_index: int = UNMAPPED
    map_key: str | None = None  # a copy's name
    map_item: str | None = None  # a digest of its item, if the DAG file gives the list
    state: TaskState = TaskState.WAITING
    try_number: int = 0  # of its latest attempt; it goes on counting after a clear
    tries_before: int = 0  # attempts from before the last clear, which use up no retry
    not_before: datetime | None = None
    start_date: datetime | None = None
    end_date: datetime | None = None
    reason: str | None = None
    skips: list[str] | None = None  # the tasks that it chose to skip, as a branch does
    wait: TaskWait | None = None  # the latest of this try

    @property
    def key(self) -> TaskKey:
        return self.task_id, self.map_index

    @property
    def name(self) -> str:
        return task_name(*self.key, self.map_key)

    @property
    def has_trigger(self) -> bool:
        return bool(self.wait and self.wait.trigger)

    @property
    def is_busy(self) -> bool:
        """Say whether it has an attempt running, which may be its trigger."""
        return self.state in BUSY_TASK or self.has_trigger

    @property
    def waits_for(self) -> str | None:
        wait = self.wait
        return wait.words if wait and (wait.sleeps or wait.holds or self.state in MID_TRY) else None


@dataclass(slots=True, kw_only=True)
class Attempt:
    run: int
    task_id: str
    map_index: int
    try_number: int
    token: str  # names this one hand-over to an executor
    host: str
    start_date: datetime  # of its last part, if it gave way in between
    run_began: datetime | None = None  # A rerun gives its run another start.
    ready_at: datetime | None = None  # when its upstream tasks had ended
    waited_for: str | None = None  # from then on, in words that follow "waited for"
    end_date: datetime | None = None
    state: TaskState = TaskState.RUNNING
    reason: str | None = None
    code_version: str | None = None
    stop: Stop | None = None  # asks the scheduler to stop it
    imports: dict[str, float] | None = None  # the seconds of its slow imports, by module

    @property
    def key(self) -> TaskKey:
        return self.task_id, self.map_index


@dataclass(slots=True, kw_only=True)
class Plan:
    """The windows that a backfill wants of one DAG, what it does with each, and at what pace."""

    backfill_id: int = 0
    dag_id: str
    position: int = 0  # among the backfill's plans
    state: BackfillState = BackfillState.QUEUED
    blocker: Blocker | None = None  # why it waits, has paused itself or has failed
    ended_at: datetime | None = None

    schedule: ScheduleSpec
    first_point: datetime
    last_point: datetime
    total: int
    # Each wanted window is in one of these three sets until it has been reached. Then it is in the plan's record.
    todo: Spans
    waiting: Spans = NOTHING  # for an input, or for another run of its own DAG
    blocked: Spans = NOTHING  # A cascade has given up on these.
    retried: Spans = NOTHING  # Their runs failed, and they were put back in `todo`.

    policy: Reprocess
    in_cascade: bool = False  # It waits for runs in flight, and gives up on what can't come.
    only_failed_tasks: bool = False
    selected: list[str] | None = None
    map_key: str | None = None  # only the copies of this name, and what is downstream of them
    conf: Json | None = None
    run_backwards: bool = False
    windows_per_run: int = 1

    max_active_runs: int
    cap_is_default: bool = False
    max_failures: int | None = None
    failures: int = 0  # since it was last resumed
    start_gap: float | None = None  # the least seconds from one run's start to the next
    max_rate: str | None = None  # that gap, as it was typed
    last_start: datetime | None = None

    @property
    def unreached(self) -> Spans:
        return self.todo | self.waiting | self.blocked

    @property
    def goes_by_task(self) -> bool:
        return self.policy in BY_TASK or self.map_key is not None

    def policy_at(self, date: datetime) -> Reprocess:
        if self.retried and date in self.retried:
            if self.goes_by_task:
                return Reprocess.NEEDED
            return Reprocess.GAPS if self.in_cascade else Reprocess.FAILED
        return self.policy

    @property
    def spares_successes(self) -> bool:
        """Say whether it leaves alone whatever has succeeded, however its inputs change."""
        return self.policy in (Reprocess.NONE, Reprocess.FAILED) and self.selected is None and not self.map_key

    def builds_on_past(self, spec: DagSpec) -> bool:
        return bool(spec.building_on(spec.tasks if self.selected is None else self.selected))

    @property
    def has_paused_itself(self) -> bool:
        return self.state == BackfillState.PAUSED and self.blocker is not None

    def overlaps(self, first: datetime, last: datetime) -> bool:
        return self.first_point <= last and first <= self.last_point

    @property
    def next_start(self) -> datetime | None:
        return self.last_start + timedelta(seconds=self.start_gap) if self.last_start and self.start_gap else None


# A backfill is in the first of these states that any of its plans is in.
_TELLING = [BackfillState(name) for name in ("running", "queued", "paused", "cancelled", "failed", "success")]


@dataclass(slots=True, kw_only=True)
class Backfill:
    """What was asked for, with a plan for each DAG that it runs. The first is that of the DAG that was named."""

    id: int = 0
    dag_id: str
    from_date: datetime
    to_date: datetime
    reprocess_behavior: Reprocess = Reprocess.NONE
    cascade: bool = False
    fill_upstream: bool = False
    mark_success: bool = False  # it runs nothing, and has ended by the time that it is stored
    is_for_late_data: bool = False
    note: str | None = None
    created_at: datetime
    plans: list[Plan] = field(default_factory=list, metadata={"stored": False})

    @property
    def plan(self) -> Plan:
        return self.plans[0]

    @property
    def dag_ids(self) -> list[str]:
        return [plan.dag_id for plan in self.plans]

    @property
    def is_repair(self) -> bool:
        """Say whether it mends all that is wrong with its windows, as `apply` asks."""
        return self.reprocess_behavior == Reprocess.NEEDED and self.cascade and self.fill_upstream

    @property
    def is_cascade(self) -> bool:
        """Say whether its windows are chosen when it is created, and not each as it is reached."""
        mends_gaps = self.reprocess_behavior in (Reprocess.GAPS, Reprocess.NEEDED) and not self.mark_success
        return self.cascade or self.fill_upstream or mends_gaps

    @property
    def state(self) -> BackfillState:
        return min((plan.state for plan in self.plans), key=_TELLING.index)

    @property
    def total(self) -> int:
        return sum(plan.total for plan in self.plans)

    @property
    def blocker(self) -> Blocker | None:
        return next((plan.blocker for plan in self.plans if plan.blocker), None)

    @property
    def ended_at(self) -> datetime | None:
        ends = [plan.ended_at for plan in self.plans if plan.ended_at]
        return max(ends) if len(ends) == len(self.plans) else None


class Read(NamedTuple):
    """The run of one DAG at a logical date reads the run of another."""

    dag_id: str
    logical_date: datetime
    upstream_id: str
    upstream_date: datetime


Seen = tuple[Read, tuple[int, int] | None]  # with the id and the `clear_number` of the run that was read
