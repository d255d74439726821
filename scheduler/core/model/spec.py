"""A DAG's definition as plain data: all that the scheduler knows of a DAG file's code."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from enum import Enum, auto
from functools import cached_property
from typing import Any, Literal

from scheduler.common.assets import AssetCondition, AssetSpec
from scheduler.core.model.states import TriggerRule

Json = dict[str, Any]
DEFAULT_POOL = "default_pool"  # has no limit of its own unless one is set
DEFAULT_QUEUE = "default"
GRACE_SECONDS = 3  # from SIGTERM to SIGKILL
ON_KILL_SECONDS = 60  # the same, for a task that has an `on_kill` to run


@dataclass(frozen=True)
class ScheduleSpec:
    """Two schedules are equal when they are sure to have the same points."""

    kind: Literal["none", "once", "cron", "delta", "calendar", "listed"] = "none"
    label: str | None = field(default=None, compare=False)
    zone: str | int = "UTC"  # a name, or a fixed offset in seconds
    cron: str | None = None  # several are joined by "; "
    seconds: float | None = None
    step: tuple[tuple[str, Any], ...] = ()  # a relativedelta's arguments
    anchor: datetime | None = None  # one point of a delta or calendar schedule
    span: float | None = None  # for a trigger timetable, the seconds that a window reaches back from its firing
    holidays: str | None = None  # ISO dates, with spaces between
    listed: str | None = None  # windows, as `timetables/listed.py` packs them
    # The logical dates that its holidays or its list are good for, if not all.
    known_from: datetime | None = field(default=None, compare=False)
    known_until: datetime | None = field(default=None, compare=False)

    @property
    def crons(self) -> list[str]:
        return self.cron.split("; ") if self.cron else []

    @property
    def tiles(self) -> bool:
        """Say whether each window is sure to end where the next begins."""
        return self.span is None and self.listed is None

    @property
    def rule(self) -> "ScheduleSpec":
        """Return the schedule less the data that grows as the years go by."""
        return replace(self, holidays=None, listed=None)

    @property
    def repeats(self) -> bool:
        return self.kind not in ("none", "once")


@dataclass(frozen=True)
class TaskSpec:
    task_id: str
    upstream: tuple[str, ...] = ()
    trigger_rule: TriggerRule = TriggerRule.ALL_SUCCESS
    retries: int = 0
    retry_delay: float = 300
    timeout: float | None = None
    grace: float = GRACE_SECONDS
    depends_on_past: bool = False
    wait_for_downstream: bool = False
    empty: bool = False  # has nothing to run, so it needs no process
    operator: str = ""
    labels: tuple[tuple[str, str], ...] = ()  # on the edges from upstream tasks
    backoff: float = 1  # each retry waits this many times as long as the last
    max_retry_delay: float = 86400
    start_date: datetime | None = None
    end_date: datetime | None = None
    pool: str = DEFAULT_POOL
    pool_slots: int = 1
    queue: str = DEFAULT_QUEUE
    priority: int = 0  # how far its weight is above that of a task with no priority_weight
    max_active: int | None = None  # across all runs
    max_active_in_run: int | None = None
    mapped: str | None = None  # the id of the mapped task or group. Copies in one group pair up by index.
    maps_over: tuple[str, ...] = ()  # the tasks whose outputs say which copies it has
    setups: tuple[str, ...] = ()
    is_teardown: bool = False
    skips: Literal["none", "next", "all"] = "none"  # the tasks after it that it may choose to skip, as a branch does
    fails_run: bool = True  # false for most teardowns
    callbacks: tuple[str, ...] = ()
    unprefixed_groups: tuple[str, ...] = ()  # the groups that it is in, though its id doesn't show it
    dots_in_name: int = 0  # the last so many of its id, which stand for no group
    inlets: tuple[AssetSpec, ...] = ()
    outlets: tuple[AssetSpec, ...] = ()
    sleeps: Literal["no", "may", "must"] = "no"  # A sensor in poke mode must keep its process if it may have state.
    pulls: tuple[str, ...] = ()  # the tasks whose XComs it may need
    senses_runs: bool = False  # It waits for another DAG's runs, though its file may not tell which DAG's.

    def is_within_dates(self, logical_date: datetime) -> bool:
        return (self.start_date or logical_date) <= logical_date <= (self.end_date or logical_date)

    @property
    def path(self) -> list[str]:
        """Return the groups that its id shows, and then its own name."""
        return self.task_id.split(".", self.task_id.count(".") - self.dots_in_name)

    def is_in_group(self, group_id: str) -> bool:
        return ".".join([*self.path[:-1], ""]).startswith(f"{group_id}.") or group_id in self.unprefixed_groups


class Waiter(Enum):
    """Who waits for the upstream end of an edge."""

    RUN = auto()
    TASK = auto()
    NOBODY = auto()


@dataclass(frozen=True)
class Edge:
    """One DAG reads another's windows, or its own earlier ones. The rules go by its properties, not its kind."""

    upstream: str
    downstream: str
    kind: Literal["depends_on", "sensor", "marker", "past", "asset"] = "depends_on"  # an asset's edge is only shown
    lookback: float = 0  # seconds before its own window that a run also reads
    offset: float = 0  # seconds by which all that it reads is shifted
    task_id: str = ""  # the sensor or the marker
    delta: float | None = None  # the seconds from the upstream's logical date to the downstream's, if they are fixed
    tasks: tuple[str, ...] = ()  # the upstream tasks that a sensor waits for, if not the whole run
    asset: str = ""
    needs_success: bool = False  # nothing else ends the sensor's wait well
    is_learned: bool = False  # No file declares it. A task showed it as it ran.

    @property
    def waiter(self) -> Waiter:
        return {"depends_on": Waiter.RUN, "sensor": Waiter.TASK, "past": Waiter.TASK}.get(self.kind, Waiter.NOBODY)

    @property
    def reads_past(self) -> bool:
        return self.kind == "past"

    @property
    def is_computed(self) -> bool:
        """Say whether only running the task shows which dates it means."""
        return bool(self.task_id) and self.delta is None


@dataclass(frozen=True)
class DeadlineSpec:
    """A live run should have succeeded so many seconds after an instant."""

    reference: Literal["closed", "logical_date", "queued", "fixed", "average"] = "closed"
    seconds: float = 0
    at: datetime | None = None  # the fixed instant
    max_runs: int = 0  # that the average is taken over
    min_runs: int = 0  # with fewer, there is no deadline
    name: str | None = None
    has_callback: bool = False


@dataclass(frozen=True)
class DagSpec:
    dag_id: str
    schedule: ScheduleSpec
    tasks: dict[str, TaskSpec]  # each after all of its upstream tasks
    start_date: datetime | None = None
    end_date: datetime | None = None
    catchup: bool = False
    catchup_window: float | None = None
    max_active_runs: int = 16
    max_active_tasks: int = 16
    tasks_cap_spans_runs: bool = False  # as in Airflow 2, where max_active_tasks counts across all runs
    is_paused_upon_creation: bool | None = None
    description: str | None = None
    run_timeout: float | None = None
    fail_fast: bool = False
    max_consecutive_failures: int = 0  # it pauses itself after this many, or with 0 never
    edges: Sequence[Edge] = ()  # to and from other DAGs, as this one's file declares them
    callbacks: Sequence[str] = ()
    params: Json | None = None  # a JSON schema for conf
    param_defaults: tuple[tuple[str, str | None], ...] = ()  # to show: each as JSON, masked and cut short
    warnings: Sequence[str] = ()
    tags: Sequence[str] = ()
    owners: Sequence[str] = ()
    asset_condition: AssetCondition | None = None  # updates to these start a run, besides any schedule
    max_windows_per_run: int = 1
    deadlines: tuple[DeadlineSpec, ...] = ()
    triggers: tuple[str, ...] = ()  # the DAGs that its tasks ask for a run of
    watchers: tuple[tuple[str, str], ...] = ()  # each by its asset's name and its own
    restate_last: int = 0
    allowed_run_types: tuple[str, ...] | None = None

    def allows(self, run_type: str) -> bool:
        return self.allowed_run_types is None or run_type in self.allowed_run_types

    @property
    def other_dags(self) -> set[str]:
        """Return the DAGs that its file names."""
        return {*self.triggers, *(name for edge in self.edges for name in (edge.upstream, edge.downstream))}

    @property
    def input_assets(self) -> list[AssetSpec]:
        """Return what it is scheduled on, and its tasks' inlets."""
        scheduled_on = self.asset_condition.all_assets if self.asset_condition else []
        return scheduled_on + [inlet for task in self.tasks.values() for inlet in task.inlets]

    @property
    def output_assets(self) -> list[AssetSpec]:
        return [outlet for task in self.tasks.values() for outlet in task.outlets]

    @property
    def begins_at(self) -> datetime | None:
        """Return the earliest logical date that `start_date` allows. A trigger timetable's windows reach back."""
        return self.start_date and self.start_date - timedelta(seconds=self.schedule.span or 0)

    @cached_property
    def past_readers(self) -> set[str]:
        return {task_id for task_id, task in self.tasks.items() if task.depends_on_past}

    @property
    def past_edge(self) -> Sequence[Edge]:
        """`depends_on_past` is a read of the window before."""
        return [Edge(self.dag_id, self.dag_id, "past")] if self.past_readers and self.schedule.repeats else []

    @cached_property
    def data_tasks(self) -> set[str]:
        """Return the tasks that make data from what those before them made. Others only tidy up, tell or join."""
        markers = {edge.task_id for edge in self.edges if edge.waiter == Waiter.NOBODY}
        heedless = TriggerRule.ONE_FAILED, TriggerRule.ALL_FAILED, TriggerRule.ALWAYS
        telling = {name for name, task in self.tasks.items() if task.upstream and task.trigger_rule in heedless}
        return {name for name, task in self.tasks.items() if not task.empty} - self.teardowns - markers - telling

    @property
    def senses_itself(self) -> bool:
        """Say whether it reads its own runs at dates that aren't known beforehand, so that it must run oldest first."""
        return any(edge.upstream == edge.downstream and edge.is_computed for edge in self.edges)

    @cached_property
    def downstream(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {task_id: [] for task_id in self.tasks}
        for task in self.tasks.values():
            for parent in task.upstream:
                found[parent].append(task.task_id)
        return found

    @cached_property
    def position(self) -> dict[str, int]:
        return {task_id: index for index, task_id in enumerate(self.tasks)}

    @cached_property
    def deciding(self) -> set[str]:
        """Return the tasks whose failure fails the run: its leaves, not counting teardowns that may fail."""
        counting = {task_id for task_id, task in self.tasks.items() if task.fails_run}
        return {task_id for task_id in counting if counting.isdisjoint(self.downstream[task_id])} or set(self.tasks)

    @cached_property
    def teardowns(self) -> set[str]:
        return {task_id for task_id, task in self.tasks.items() if task.is_teardown}

    @cached_property
    def teardowns_of(self) -> dict[str, list[str]]:
        """Return each setup's teardowns."""
        found: dict[str, list[str]] = {}
        for task_id in self.teardowns:
            for setup in self.tasks[task_id].setups:
                found.setdefault(setup, []).append(task_id)
        return found

    @cached_property
    def scopes(self) -> dict[str, set[str]]:
        """Return, for each teardown, the tasks between its setups and itself. With no setup, that is all before it."""
        found = {}
        for task_id in self.teardowns:
            before = self.with_upstream(self.tasks[task_id].upstream)
            setups = self.tasks[task_id].setups
            found[task_id] = before & self.with_downstream(setups) if setups else before
        return found

    @cached_property
    def skippers(self) -> dict[str, list[str]]:
        """Return, for each task, those that may skip it. It waits for them, so that speed decides nothing."""
        found: dict[str, list[str]] = {}
        for skipper in (task for task in self.tasks.values() if task.skips != "none"):
            after = self.downstream[skipper.task_id]
            for task_id in self.with_downstream(after) if skipper.skips == "all" else after:
                task = self.tasks[task_id]
                in_reach = not skipper.mapped or skipper.mapped == task.mapped
                if in_reach and not task.is_teardown and task.trigger_rule != TriggerRule.ALWAYS:
                    found.setdefault(task_id, []).append(skipper.task_id)
        return found

    @cached_property
    def pool_needs(self) -> dict[str, int]:
        """Return the most slots that one task takes of each pool."""
        needs: dict[str, int] = {}
        for task in self.tasks.values():
            needs[task.pool] = max(task.pool_slots, needs.get(task.pool, 0))
        return needs

    @cached_property
    def queues(self) -> set[str]:
        return {task.queue for task in self.tasks.values() if not task.empty}

    def mapped_together(self, one: str, other: str) -> bool:
        """Say whether two tasks are in one mapped group."""
        group = self.tasks[one].mapped
        return group is not None and group == self.tasks[other].mapped

    def past_tasks(self, task_id: str) -> list[str]:
        """Return the tasks of the earlier run that this one waits for, under `depends_on_past`."""
        return [task_id, *(self.downstream[task_id] if self.tasks[task_id].wait_for_downstream else ())]

    def building_on(self, task_ids: Collection[str]) -> set[str]:
        """Return the tasks of the next window that build on these. Each reads those that it waits for."""
        return {name for name in self.past_readers if any(other in task_ids for other in self.past_tasks(name))}

    def needed_by(self, task_ids: Collection[str]) -> set[str]:
        """Return the other tasks whose XComs these may need, or whose choice may skip them."""
        pulled = {name for task_id in task_ids for name in self.tasks[task_id].pulls if name in self.tasks}
        choosing = {name for name in self.with_upstream(task_ids) if self.tasks[name].skips != "none"}
        return {name for name in (pulled | choosing).difference(task_ids) if not self.tasks[name].empty}

    @cached_property
    def passes_values(self) -> set[str]:
        """Return the tasks that others may need in that way."""
        pulled = {name for task in self.tasks.values() for name in task.pulls}
        return pulled | {name for name, task in self.tasks.items() if task.skips != "none"}

    def with_setups(self, task_ids: Iterable[str]) -> set[str]:
        """Add the setups that the tasks need, and the teardowns of those."""
        found = set(task_ids)
        found.update(*(self.tasks[task_id].setups for task_id in found if not self.tasks[task_id].is_teardown))
        return found | {t.task_id for t in self.tasks.values() if t.is_teardown and not found.isdisjoint(t.setups)}

    def with_downstream(self, task_ids: Iterable[str]) -> set[str]:
        found = set(task_ids)
        for task in self.tasks.values():
            if not found.isdisjoint(task.upstream):
                found.add(task.task_id)
        return found

    def with_upstream(self, task_ids: Iterable[str]) -> set[str]:
        found = set(task_ids)
        for task in reversed(self.tasks.values()):
            if task.task_id in found:
                found.update(task.upstream)
        return found
