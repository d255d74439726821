"""The run and the task instance that a task sees as `dag_run` and `ti`."""

import socket
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any

import pendulum

from scheduler.common import links
from scheduler.common.codec import encode
from scheduler.common.limits import ID_LENGTH, XCOM_BYTES
from scheduler.common.task_waits import TaskWait
from scheduler.common.workloads import Workload
from scheduler.core.model.records import UNMAPPED
from scheduler.sdk import arguments, host
from scheduler.sdk.exceptions import FailTask, TaskError
from scheduler.sdk.execution import outside_text, stored_values, xcom
from scheduler.sdk.execution.xcom import RETURN_VALUE

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator

_REFERENCE_BYTES = 1000  # A value this small takes no more room than what would stand for it.
# Context names for the latest earlier run that succeeded, and the field of that run that each gives.
PAST_NAMES = {
    "prev_data_interval_start_success": "data_interval_start",
    "prev_data_interval_end_success": "data_interval_end",
    "prev_start_date_success": "start_date",
    "prev_end_date_success": "end_date",
    "prev_execution_date_success": "logical_date",
}


class DateTime(pendulum.DateTime):
    """Prints with a `T`, so that it is one word in a shell command."""

    def __str__(self) -> str:
        return self.isoformat()


def moment(at: datetime) -> DateTime:
    return DateTime(at.year, at.month, at.day, at.hour, at.minute, at.second, at.microsecond, tzinfo=pendulum.UTC)


# Airflow's names for the states that have another here.
_OUR_STATES = dict.fromkeys([None, "none", "scheduled", "queued"], "waiting")


def our_states(names: Iterable[str | None]) -> tuple[str, ...]:
    return tuple(str(state) for name in names for state in (name, _OUR_STATES.get(name)) if state)


@dataclass(kw_only=True)
class DagRun:
    dag_id: str
    run_id: str
    run_type: str
    conf: dict[str, Any]
    logical_date: DateTime
    data_interval_start: DateTime
    data_interval_end: DateTime
    run_after: DateTime
    start_date: DateTime
    end_date: datetime | None = None
    state: str = "running"
    windows: int = 1
    stored: Callable[[], host.Stored] = field(default=host.stored, repr=False)  # each `dag.test()` has its own

    @property
    def execution_date(self) -> DateTime:
        return self.logical_date

    @property
    def external_trigger(self) -> bool:
        return self.run_type == "manual"

    def get_state(self) -> str:
        return self.state

    def get_task_instances(self, state: str | Collection[str] | None = None) -> list["TaskInstance"]:
        stored = self.stored()
        run = stored.run(self.dag_id, self.run_id) or stored.run(self.dag_id, arguments.in_utc(self.logical_date))
        if not run:
            return []
        wanted = [state] if isinstance(state, str) else state
        names = "task_id", "map_index", "try_number", "state", "start_date", "end_date"
        rows = (row for row in run["tasks"] if not wanted or row["state"] in our_states(wanted))
        return [StoredTaskInstance(dag_run=self, **{name: row[name] for name in names}) for row in rows]

    def get_task_instance(self, task_id: str, *, map_index: int = UNMAPPED) -> "TaskInstance | None":
        found = (ti for ti in self.get_task_instances() if (ti.task_id, ti.map_index) == (task_id, map_index))
        return next(found, None)


@dataclass(kw_only=True)
class TaskInstance:
    dag_run: DagRun = field(repr=False)
    task_id: str
    map_index: int
    try_number: int
    start_date: datetime
    end_date: datetime | None = None
    state: str = "running"
    max_tries: int = 0
    task: "BaseOperator | None" = field(default=None, repr=False)
    pushed: dict[str, str] = field(default_factory=dict, repr=False)  # stored when the attempt ends
    skips: list[str] | None = field(default=None, repr=False)
    copies: int | None = field(default=None, repr=False)  # how many the mapped task was expanded into
    map_items: Sequence[str | None] = field(default=(), repr=False)
    downstream: Collection[str] = field(default=(), repr=False)  # in the graph that the run started with
    reported: bool = field(default=False, repr=False)  # the attempt's outcome has gone out
    workload: Workload | None = field(default=None, repr=False)  # of the one that is running
    _past: dict[str, DateTime | None] | None = field(default=None, repr=False)

    def __getattr__(self, name: str) -> Any:
        if name in ("dag_id", "run_id", "logical_date", "execution_date"):
            return getattr(self.dag_run, name)
        raise AttributeError(f"minisched's task instance has no {name!r}")

    @property
    def duration(self) -> float | None:
        return self.end_date.timestamp() - self.start_date.timestamp() if self.end_date else None

    @property
    def operator(self) -> str | None:
        return self.task.task_type if self.task else None

    def get_dagrun(self) -> DagRun:
        return self.dag_run

    @staticmethod
    def get_task_states(
        dag_id: str, *, task_ids: Collection[str], run_ids: Collection[str], map_index: int | None = None
    ) -> dict[str, dict[str, str]]:
        """Return states by run and task. A provider's trigger asks this before it cancels a job."""
        found: dict[str, dict[str, str]] = {}
        for run_id in run_ids:
            for row in (host.stored().run(dag_id, run_id) or {}).get("tasks", ()):
                if row["task_id"] in task_ids and map_index in (None, row["map_index"]):
                    suffix = "" if row["map_index"] == UNMAPPED else f"_{row['map_index']}"
                    found.setdefault(run_id, {})[row["task_id"] + suffix] = row["state"]
        return found

    @property
    def hostname(self) -> str:
        return socket.gethostname()

    @property
    def log_url(self) -> str:
        if site := host.settings().web_url:
            run = links.run_url(self.dag_id, self.run_id, self.dag_run.logical_date)
            return f"{site}{run}/log{links.task_query(self.task_id, self.map_index, self.try_number)}"
        place = self.dag_id, self.run_id, self.task_id, self.map_index, self.try_number
        return host.project.log_file(*place).as_uri() if host.project else ""

    def note_wait(self, wait: TaskWait | None) -> None:
        if self.workload and not self.workload.test_mode:
            key, began = (self.task_id, self.map_index), arguments.in_utc(self.start_date)
            host.stored().note_wait(self.dag_id, self.run_id, key, began, encode(wait) if wait else None)

    def _note_outage(self, words: str | None) -> None:
        self.note_wait(TaskWait(words, holds=True) if words else None)

    def past_values(self) -> dict[str, DateTime | None]:
        """Return the `prev_*_success` values of the context."""
        if self._past is None:
            run = host.stored().previous_success(self.dag_id, arguments.in_utc(self.logical_date))
            instants = {name: getattr(run, attribute, None) for name, attribute in PAST_NAMES.items()}
            self._past = {name: instant and moment(instant) for name, instant in instants.items()}
        return self._past

    def xcom_push(self, key: str, value: Any) -> None:
        if self.reported:
            raise TaskError("an XCom can't be pushed from a callback, since the task has ended. Push it in the task.")
        if not (isinstance(key, str) and key.isprintable() and 0 < len(key) <= ID_LENGTH):
            raise FailTask(f"an XCom's key must be 1 to {ID_LENGTH} characters of text, not {key!r:.60}")
        text = xcom.encode(value, partial(stored_values.keep_frame, self.workload, self._note_outage))
        others = sum(len(other) for name, other in self.pushed.items() if name != key)
        if others > 2 * XCOM_BYTES:
            raise FailTask(f"it has pushed {len(self.pushed):,} XComs, which is too many. Push them as one value.")
        if others + len(text) > XCOM_BYTES and len(text) > _REFERENCE_BYTES:
            text = xcom.reference(stored_values.keep_text(self.workload, self._note_outage, text))
        self.pushed[key] = text

    def _pulled(self, text: str) -> Any:
        is_counting = bool(self.workload and self.workload.expand)
        return pulled(text, self._note_outage, with_frames=not is_counting)

    def xcom_pull(
        self,
        task_ids: str | Iterable[str] | None = None,
        dag_id: str | None = None,
        key: str = RETURN_VALUE,
        include_prior_dates: bool = False,
        *,
        map_indexes: int | Iterable[int] | None = None,
        default: Any = None,
        run_id: str | None = None,
    ) -> Any:
        """Return one task's value, or a list for several tasks or a mapped one.

        With no task, return this task's value, or if it has none the latest of any task.
        """
        if not isinstance(key, str):
            raise FailTask(f"an XCom's key is text, not {key!r:.60}. Leave it out for what the task returned.")
        names, indexes = _as_list(task_ids), _as_list(map_indexes)
        run = run_id or arguments.in_utc(self.logical_date)
        only = map_indexes if isinstance(map_indexes, int) else None
        in_this_run = dag_id in (None, self.dag_id) and run_id in (None, self.run_id)

        def rows_of(tasks: list[str] | None) -> list[tuple[str, int, str]]:
            stored = self.dag_run.stored()
            rows = stored.xcoms(dag_id or self.dag_id, run, tasks, key, earlier=include_prior_dates, map_index=only)
            if key in self.pushed and in_this_run and self.task_id in (tasks or ()):
                rows.append((self.task_id, self.map_index, self.pushed[key]))
            return [row for row in rows if indexes is None or row[1] in indexes]

        if names is None:
            rows = rows_of([self.task_id]) or rows_of(None)
            own = [row for row in rows if row[:2] == (self.task_id, self.map_index)]
            return self._pulled((own or rows)[-1][2]) if rows else default

        # Each task has its own latest run with such a value.
        rows = [row for name in names for row in rows_of([name])] if include_prior_dates else rows_of(names)
        found: dict[str, dict[int, Any]] = {name: {} for name in names}
        for name, index, text in sorted(rows, key=lambda row: row[1]):
            found[name][index] = self._pulled(text)
        if indexes is not None:
            values = [found[name].get(index, default) for name in names for index in indexes]
            return values[0] if isinstance(task_ids, str) and isinstance(map_indexes, int) else values
        if not isinstance(task_ids, str):
            return [value for name in names for value in found[name].values() or [default]]
        by_index = found[task_ids]
        return by_index.get(UNMAPPED, list(by_index.values()) or default)


class StoredTaskInstance(TaskInstance):
    """One that was looked up, such as the source of an asset event. It is not the one that is running."""

    def xcom_pull(
        self, task_ids: str | Iterable[str] | None = None, dag_id: str | None = None, *args: Any, **options: Any
    ) -> Any:
        """With no task, return the value of this very instance."""
        if task_ids is not None or dag_id not in (None, self.dag_id):
            return super().xcom_pull(task_ids, dag_id, *args, **options)
        own = {"map_indexes": self.map_index, "run_id": self.run_id}
        value = super().xcom_pull(self.task_id, dag_id, *args, **own | options)
        return options.get("default") if value is None else value


def _as_list(one_or_many: str | int | Iterable[Any] | None) -> list[Any] | None:
    if one_or_many is None:
        return None
    return [one_or_many] if isinstance(one_or_many, str | int) else list(one_or_many)


def pulled(text: str, waiting: stored_values.Waiting = lambda _: None, *, with_frames: bool = True) -> Any:
    value = xcom.decode(text, partial(stored_values.fetch, waiting, with_frames))
    outside_text.received.append(value)
    return value
