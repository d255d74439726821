"""Triggers and their events, as DAG files and providers see them."""

import glob
import os
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, ClassVar

from scheduler.common.instants import utcnow
from scheduler.sdk import arguments
from scheduler.sdk.execution.instances import TaskInstance, moment
from scheduler.sdk.execution.variables import LoggingMixin

TRIGGER_FAILED = "__fail__"  # given to `resume_execution` in place of a method's name


@dataclass
class TriggerEvent:
    payload: Any = None


class TaskEndEvent(TriggerEvent):
    """Ends the task, which is not resumed."""

    ending: ClassVar[str]

    def __init__(self, *, xcoms: dict[str, Any] | None = None) -> None:
        self.xcoms = xcoms or {}


class TaskSuccessEvent(TaskEndEvent):
    ending = "success"


class TaskSkippedEvent(TaskEndEvent):
    ending = "skipped"


class TaskFailedEvent(TaskEndEvent):
    ending = "failed"


class BaseTrigger(LoggingMixin):
    """A subclass yields a `TriggerEvent` from `run` when what it waits for has happened."""

    task_instance: TaskInstance | None = None
    trigger_id = None

    def __init__(self, **_: Any) -> None:
        pass

    def serialize(self) -> tuple[str, dict[str, Any]]:
        """Return its class's path, and the arguments that make it again in another process."""
        raise NotImplementedError(f"{type(self).__name__} has no serialize method")

    def run(self) -> AsyncIterator[TriggerEvent]:
        raise NotImplementedError(f"{type(self).__name__} has no run method")

    async def cleanup(self) -> None:
        """Tidy up, however the wait has ended."""

    async def on_kill(self) -> None:
        """Cancel outside work when the task is stopped."""


class DateTimeTrigger(BaseTrigger):
    def __init__(self, moment: datetime, *, end_from_trigger: bool = False) -> None:
        if not (isinstance(moment, datetime) and moment.tzinfo):
            raise TypeError(f"a trigger waits for a datetime with a zone, not for {moment!r}")
        self.moment = moment
        self.end_from_trigger = end_from_trigger

    async def run(self) -> AsyncIterator[TriggerEvent]:
        import asyncio

        due = arguments.in_utc(self.moment)
        while (left := (due - utcnow()).total_seconds()) > 0:
            await asyncio.sleep(min(left, 60))  # the clock may be set meanwhile
        yield self.event()

    def event(self) -> TriggerEvent:
        return TaskSuccessEvent() if self.end_from_trigger else TriggerEvent(moment(arguments.in_utc(self.moment)))


class TimeDeltaTrigger(DateTimeTrigger):
    def __init__(self, delta: timedelta, *, end_from_trigger: bool = False) -> None:
        super().__init__(utcnow() + delta, end_from_trigger=end_from_trigger)


class FileTrigger(BaseTrigger):
    """Fires when a file matches a pattern."""

    def __init__(self, filepath: str, recursive: bool = False, poke_interval: float = 5, **_: Any) -> None:
        self.filepath, self.recursive, self.poke_interval = filepath, recursive, poke_interval

    def serialize(self) -> tuple[str, dict[str, Any]]:
        arguments = {name: getattr(self, name) for name in ("filepath", "recursive", "poke_interval")}
        return f"airflow.providers.standard.triggers.file.{type(self).__name__}", arguments

    def _is_there(self) -> bool:
        return has_file(self.filepath, recursive=self.recursive)

    async def run(self) -> AsyncIterator[TriggerEvent]:
        import asyncio

        while not self._is_there():
            await asyncio.sleep(self.poke_interval)
        yield TriggerEvent(True)


class FileDeleteTrigger(FileTrigger):
    """Removes a file whenever it turns up, and fires."""

    def _is_there(self) -> bool:
        with suppress(FileNotFoundError):
            os.remove(self.filepath)
            return True
        return False


def has_file(pattern: str, *, recursive: bool) -> bool:
    """A folder counts if it has a file in it."""
    matches = glob.iglob(pattern, recursive=recursive)
    return any(os.path.isfile(path) or any(files for _, _, files in os.walk(path)) for path in matches)


@dataclass(kw_only=True, eq=False)
class TaskDeferred(BaseException):
    """It is no `Exception`, so `except Exception` lets it pass."""

    trigger: BaseTrigger
    method_name: str
    kwargs: dict[str, Any] | None = None
    timeout: timedelta | float | None = None


@dataclass
class StartTriggerArgs:
    """What a task with `start_from_trigger` defers to, in place of executing."""

    trigger_cls: str
    next_method: str
    trigger_kwargs: dict[str, Any] | None = None
    next_kwargs: dict[str, Any] | None = None
    timeout: timedelta | None = None
