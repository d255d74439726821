"""What the scheduler hands to an attempt, and what comes back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from scheduler.common.assets import AssetUpdate
from scheduler.common.instants import utcnow
from scheduler.common.records import LogKey
from scheduler.common.task_waits import TaskWait
from scheduler.core.model.records import UNMAPPED
from scheduler.core.model.spec import GRACE_SECONDS, Json
from scheduler.core.model.states import TaskState


@dataclass(frozen=True, kw_only=True)
class Workload:
    """All that an attempt needs, so that it can run without the scheduler or the database."""

    token: str
    path: str
    code_version: str | None = None  # none for the files on the disk
    dag_id: str
    task_id: str
    map_index: int = UNMAPPED
    try_number: int = 1
    timeout: float | None = None
    grace: float = GRACE_SECONDS
    run_id: str
    run_number: int = 0  # the run's `id`, if it is stored
    run_type: str
    conf: Json
    logical_date: datetime
    data_interval_start: datetime
    data_interval_end: datetime
    run_after: datetime
    run_start_date: datetime
    previous_point: datetime | None = None
    next_point: datetime | None = None
    windows: int = 1
    task_start_date: datetime | None = None  # of this try, which for a sensor may span many pokes
    max_tries: int = 0  # it is retried if this is at least its try number
    expand: bool = False  # only count the copies of a mapped task
    copies: int | None = None  # how many the mapped task was expanded into
    map_items: Sequence[str | None] = ()  # the `map_item` of each of them
    downstream: Sequence[str] = ()  # the tasks that a branch chooses among in this run
    event: str | None = None  # only run this callback: the task's, or with no task id the DAG's
    reason: str | None = None  # why the callback is due
    timed_out: bool = False  # the callback is for an attempt that ran past its timeout
    deadline: tuple[int, datetime] | None = None  # the callback is for the DAG's deadline at this position, due then
    test_mode: bool = False  # it is run by `tasks test`
    wait: TaskWait | None = None  # from which the try goes on. While that has a trigger, only the trigger is run.
    waited: float = 0  # the seconds of its timeout that the try has used
    may_sleep: bool = True  # If not, a sensor ends its process between pokes.
    watched: str | None = None  # only run this asset's watcher, which has the task's id as its name
    worker: str | None = None  # none for the scheduler's own machine
    log_offset: int = 0  # on a worker: where its output begins in the try's log

    @property
    def is_trigger(self) -> bool:
        return bool(self.watched or (self.wait and self.wait.trigger))

    @property
    def is_overdue(self) -> bool:
        return self.waited >= (self.timeout or math.inf)

    @property
    def seconds_left(self) -> float | None:
        """One that is overdue only has to say so."""
        return self.timeout if self.is_overdue or not self.timeout else self.timeout - self.waited

    @property
    def log(self) -> LogKey:
        return LogKey(self.dag_id, self.run_id, self.task_id or "(dag)", self.map_index, self.try_number)


class Result(StrEnum):
    SUCCESS = "success"
    SKIPPED = "skipped"
    FAILED = "failed"
    FAILED_FOR_GOOD = "failed_for_good"  # a retry would be of no use
    RESCHEDULED = "rescheduled"  # the same try goes on later
    EXPANDED = "expanded"
    NOT_STARTED = "not_started"  # none of the task's code ran, so no try is used up


@dataclass(frozen=True)
class Outcome:
    result: Result
    reason: str | None = None
    ended_at: datetime | None = None
    xcoms: Mapping[str, str] | None = None  # JSON text by key
    skips: list[str] | None = None
    copies: int = 0
    map_keys: list[str | None] | None = None  # the names of those copies, or of the one that ran
    map_items: list[str] | None = None
    again_at: datetime | None = None
    wait: TaskWait | None = None
    timed_out: bool = False
    called_back: bool = False
    asset_updates: list[AssetUpdate] | None = None  # with none, a success updates the task's declared outlets
    imports: dict[str, float] | None = None  # the seconds of its slow imports, by module
    changed_file: str | None = None  # one that can't be pinned, and that wasn't as the run's version has it

    @property
    def ends_try(self) -> bool:
        return self.result not in (Result.RESCHEDULED, Result.EXPANDED, Result.NOT_STARTED)

    @property
    def state(self) -> TaskState:
        return TaskState.FAILED if self.result == Result.FAILED_FOR_GOOD else TaskState(self.result)


def timed_out(limit: float | None) -> Outcome:
    reason = f"timed out: it ran past its execution_timeout of {limit or 0:g} seconds"
    return Outcome(Result.FAILED, reason, utcnow(), timed_out=True)
