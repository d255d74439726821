"""What is told to a person: plain text, with typed parts wherever the words depend on who is reading.

The command line says a `Field` as its flag and a `Remedy` as a command. The page says them as its own labels and
links. `str` gives neutral words, for the API and for a task's log.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Literal

from scheduler.core.model.states import Reprocess


class Field(Enum):
    """A part of a request."""

    FROM_DATE = "from_date"
    TO_DATE = "to_date"
    LOCAL_DAYS = "local_days"
    END_DATE = "end_date"
    REPROCESS = "reprocess_behavior"
    MAX_ACTIVE_RUNS = "max_active_runs"
    MAX_FAILURES = "max_failures"
    MAX_RATE = "max_rate"
    RUN_BACKWARDS = "run_backwards"
    TASK_REGEX = "task_regex"
    UPSTREAM = "upstream"
    DOWNSTREAM = "downstream"
    MAP_INDEX = "map_index"
    CASCADE = "cascade"
    FILL_UPSTREAM = "fill_upstream"
    WINDOWS_PER_RUN = "windows_per_run"
    MARK_SUCCESS = "mark_success"
    NOTE = "note"
    ONLY = "only"
    MAP_KEY = "map_key"

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True)
class Start:
    what: Literal["scheduler", "worker"]
    queue: str | None = None

    def __str__(self) -> str:
        return f"start a {self.what}" + (f" for the queue {self.queue!r}" if self.queue else "")


@dataclass(frozen=True)
class SteerDag:
    verb: Literal["unpause", "trigger"]
    dag_id: str

    def __str__(self) -> str:
        return f"{self.verb} the DAG {self.dag_id}"


@dataclass(frozen=True)
class SteerBackfill:
    verb: Literal["show", "pause", "unpause", "cancel", "retry"]
    backfill_id: int

    def __str__(self) -> str:
        return f"{'look at' if self.verb == 'show' else self.verb} backfill {self.backfill_id}"


@dataclass(frozen=True)
class ChangeBackfill:
    backfill_id: int
    field: Field

    def __str__(self) -> str:
        return f"change the {self.field} of backfill {self.backfill_id}"


@dataclass(frozen=True)
class NewBackfill:
    dag_id: str
    first: datetime
    last: datetime
    reprocess: Reprocess = Reprocess.NONE
    fill_upstream: bool = False
    cascade: bool = False

    def __str__(self) -> str:
        kind = "all gaps" if self.reprocess == Reprocess.GAPS else f"what is {self.reprocess}"
        reruns = "" if self.reprocess == Reprocess.NONE else f", rerunning {kind}"
        first, last = self.first.isoformat(), self.last.isoformat()
        dates = f"for {first}" if first == last else f"from {first} to {last}"
        return f"backfill {self.dag_id} {dates}{reruns}" + (", with its inputs" if self.fill_upstream else "")


@dataclass(frozen=True)
class ClearRun:
    dag_id: str
    logical_date: datetime
    last_date: datetime
    only_failed: bool = False

    def __str__(self) -> str:
        return "clear that run's failed tasks" if self.only_failed else "clear that run"


@dataclass(frozen=True)
class SetPool:
    name: str
    slots: int | None = None

    def __str__(self) -> str:
        return f"give the pool {self.name!r} {counted(self.slots, 'slot') if self.slots else 'more slots'}"


@dataclass(frozen=True)
class SeeLog:
    dag_id: str
    run_id: str
    task_id: str
    map_index: int

    def __str__(self) -> str:
        return "see its log"


@dataclass(frozen=True)
class See:
    what: Literal["DAGs", "import errors", "backfills", "workers", "runs", "tasks", "gaps", "waits", "versions"]
    dag_id: str | None = None

    def __str__(self) -> str:
        return f"see the {self.what}" + (f" of {self.dag_id}" if self.dag_id else "")


@dataclass(frozen=True)
class RunName:
    """A run's id, which the page links to the run."""

    dag_id: str
    run_id: str

    def __str__(self) -> str:
        return self.run_id


@dataclass(frozen=True)
class BackfillName:
    backfill_id: int

    def __str__(self) -> str:
        return f"backfill {self.backfill_id}"


# What a person can do next. Each is worded as an order that can follow "to go on, ".
Remedy = Start | SteerDag | SteerBackfill | ChangeBackfill | NewBackfill | ClearRun | SetPool | SeeLog | See
Part = str | Field | RunName | BackfillName | Remedy
Message = tuple[Part, ...]


def plain(message: Message) -> str:
    return "".join(map(str, message))


def counted(count: int, one: str, several: str = "") -> str:
    """Say "1 run" or "3 runs". Give `several` where more than an s changes, as from "run is" to "runs are"."""
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def some(names: Sequence[str], most: int) -> str:
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")
