"""What a person is told of unasked. These are stored, so the names of the classes and their fields are a format."""

from datetime import datetime

from msgspec import Struct

from scheduler.common.waits import Blocker, HeldBySleepers, RunRef


class RunFailed(Struct, frozen=True, tag=True):
    run: RunRef
    reason: str | None


class RunLate(Struct, frozen=True, tag=True):
    dag_id: str
    logical_date: datetime
    due: datetime
    name: str | None = None  # of the deadline


class BackfillStopped(Struct, frozen=True, tag=True):
    dag_id: str
    backfill_id: int
    has_failed: bool  # or else it has paused itself
    blocker: Blocker


class FileBroken(Struct, frozen=True, tag=True):
    path: str
    error: str


class HeldUp(Struct, frozen=True, tag=True):
    dag_id: str
    task_id: str
    by: HeldBySleepers


Trouble = HeldUp | RunFailed | RunLate | BackfillStopped | FileBroken
