"""Deferring. A trigger runs in the attempt's own process, so the task holds its slot while it waits."""

import logging
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from scheduler.common.instants import utcnow
from scheduler.sdk import arguments
from scheduler.sdk.exceptions import DeferralError, DeferralTimeout, SkipTask, TaskError
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.instances import TaskInstance, moment
from scheduler.sdk.execution.variables import LoggingMixin

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator

TRIGGER_FAILED = "__fail__"  # given to `resume_execution` in place of a method's name
_log = logging.getLogger("airflow.task")


@dataclass
class TriggerEvent:
    payload: Any = None


class _TaskEndEvent(TriggerEvent):
    """Ends the task, which is not resumed."""

    def __init__(self, *, xcoms: dict[str, Any] | None = None) -> None:
        self.xcoms = xcoms or {}


class TaskSuccessEvent(_TaskEndEvent):
    pass


class TaskSkippedEvent(_TaskEndEvent):
    pass


class TaskFailedEvent(_TaskEndEvent):
    pass


class BaseTrigger(LoggingMixin):
    """A subclass yields a `TriggerEvent` from `run` when what it waits for has happened."""

    task_instance: TaskInstance | None = None
    trigger_id = None

    def __init__(self, **_: Any) -> None:
        pass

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
        yield TaskSuccessEvent() if self.end_from_trigger else TriggerEvent(moment(due))


class TimeDeltaTrigger(DateTimeTrigger):
    def __init__(self, delta: timedelta, *, end_from_trigger: bool = False) -> None:
        super().__init__(utcnow() + delta, end_from_trigger=end_from_trigger)


@dataclass(kw_only=True, eq=False)
class TaskDeferred(BaseException):
    """It is no `Exception`, so `except Exception` lets it pass."""

    trigger: BaseTrigger
    method_name: str
    kwargs: dict[str, Any] | None = None
    timeout: timedelta | float | None = None


def execute_and_resume(task: "BaseOperator", context: Context) -> Any:
    """Execute a task, wait and resume it as often as it defers, and return its result."""
    try:
        return task.execute(context)
    except TaskDeferred as first:
        deferred = first
    import asyncio

    while True:
        _log.info("Waiting for the trigger %s", type(deferred.trigger).__name__)
        deferred.trigger.task_instance = context["ti"]
        try:
            event = asyncio.run(_first_event(deferred))
        except DeferralError as error:
            method = TRIGGER_FAILED
            kwargs: dict[str, Any] = {"error": error}
        else:
            if isinstance(event, _TaskEndEvent):
                return _end_as_told(event, context)
            method = deferred.method_name
            kwargs = {**(deferred.kwargs or {}), "event": event.payload}
        try:
            return task.resume_execution(method, kwargs, context)
        except TaskDeferred as again:
            deferred = again


async def _first_event(deferred: TaskDeferred) -> TriggerEvent:
    import asyncio

    trigger = deferred.trigger
    name = type(trigger).__name__
    seconds = deferred.timeout.total_seconds() if isinstance(deferred.timeout, timedelta) else deferred.timeout
    limit = asyncio.timeout(seconds)
    event = None
    try:
        async with limit:
            event = await anext(trigger.run(), None)
    except Exception as error:
        if not limit.expired():
            _log.exception("The trigger failed")
            raise DeferralError(f"the trigger {name} failed: {type(error).__name__}: {error}") from None
    except BaseException:
        with suppress(Exception):
            await trigger.on_kill()
        raise
    finally:
        try:
            await trigger.cleanup()
        except Exception:
            _log.exception("The trigger's cleanup failed")
    if limit.expired():  # whatever the trigger made of being cancelled
        raise DeferralTimeout(f"the trigger {name} timed out after {seconds:g} seconds")
    if event is None:
        raise DeferralError(f"the trigger {name} ended without an event")
    return event


def _end_as_told(event: _TaskEndEvent, context: Context) -> None:
    for key, value in event.xcoms.items():
        context["ti"].xcom_push(key, value)
    if isinstance(event, TaskSkippedEvent):
        raise SkipTask("its trigger skipped it")
    if isinstance(event, TaskFailedEvent):
        raise TaskError("its trigger failed it")
