"""What a task waits for. An attempt returns it, it is stored with the task, and the try's next attempt gets it back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple


@dataclass(frozen=True)
class AwaitedRuns:
    dag_id: str
    dates: tuple[datetime, ...]
    run_id: str | None = None  # if it is this very run, and not whichever fills the window
    tasks: tuple[str, ...] = ()  # if not the whole of each run
    allowed: tuple[str, ...] = ()  # states
    failed: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    reader: tuple[str, datetime] | None = None  # the waiting run, if it is a backfill's and so heeds other backfills


class Look(NamedTuple):
    """How awaited runs stand."""

    verdict: Literal["met", "failed", "skipped", "lacking", "held"]  # A backfill that has yet to run them holds it.
    words: str
    versions: dict[datetime, tuple[int, int] | None]  # each run's id and `clear_number`


@dataclass(frozen=True)
class TriggerSpec:
    module: str
    name: str
    arguments: str  # packed, as `sdk/execution/deferring.py` does
    needs_code: bool = False  # It runs only where its DAG file has been loaded.
    timeout: float | None = None
    times_out_at: datetime | None = None
    is_killed_at: datetime | None = None  # by the task's `execution_timeout`


@dataclass(frozen=True)
class TaskWait:
    """With none of `runs`, `trigger`, `sleeps` and `holds`, the task waits only for its `not_before`."""

    words: str  # that follow "waits for"
    runs: AwaitedRuns | None = None  # The engine settles these.
    trigger: TriggerSpec | None = None  # until it has fired
    sleeps: bool = False  # It waits in its own process, with no slot.
    holds: bool = False  # It waits in its own process, and keeps its slot, since it has work to go on with.
    is_deferral: bool = False  # The task shows as deferred, and the wait counts towards its `execution_timeout`.
    is_held: bool = False  # by a backfill, so its timeouts start anew afterwards
    then: str | None = None  # packed: the method in which it goes on, and its arguments
    event: str | None = None  # packed: what the trigger gave
