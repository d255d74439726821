"""Deferring: a task hands its trigger over as a wait, and a later attempt of the same try resumes with the event.

An event is a dict, with a `payload`, an `ending` and its `xcoms`, or an `error`. A trigger that can't be made again
from what it serialises is run here, in the attempt's own process.
"""

import logging
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, Any

from scheduler.common.errors import UserError
from scheduler.common.instants import utcnow
from scheduler.common.task_waits import TaskWait, TriggerSpec
from scheduler.common.workloads import Workload, timed_out
from scheduler.core.model.spec import Json
from scheduler.sdk import arguments, host
from scheduler.sdk.exceptions import DeferralError, DeferralTimeout, FailTask, GiveWay, SkipTask, TaskError, TaskTimeout
from scheduler.sdk.execution import masking, providers, xcom
from scheduler.sdk.execution.context import Context
from scheduler.sdk.execution.triggers import (
    TRIGGER_FAILED,
    BaseTrigger,
    DateTimeTrigger,
    TaskDeferred,
    TaskEndEvent,
    TriggerEvent,
)

if TYPE_CHECKING:
    from scheduler.sdk.definitions.operator import BaseOperator

_SEALED = "sealed:"
_log = logging.getLogger("airflow.task")


class Unstorable(Exception):
    pass


def pack(value: Any, *, exactly: bool = False) -> str:
    """Return it as text, which is encrypted if it holds a secret. With `exactly`, it must come back equal."""
    try:
        text = xcom.encode(value)
        if exactly and xcom.decode(text) != value:
            raise Unstorable("it doesn't come back equal from JSON")
    except (FailTask, ValueError, RecursionError) as error:
        raise Unstorable(str(error).partition(". ")[0].replace("an XCom", "JSON")) from None
    masking.mask_secret({"": value})
    if masking.masked(text) == text:
        return text
    if sealed := host.stored().seal({"text": text, "secrets": masking.known()}):
        return _SEALED + sealed
    if exactly:
        raise Unstorable("it holds a secret, and this worker has no fernet_key")
    return text


def _unpack(text: str) -> Any:
    if text.startswith(_SEALED):
        body = host.stored().unseal(text.removeprefix(_SEALED))
        masking.learn(body["secrets"])
        text = body["text"]
    return xcom.decode(text)


def make_trigger(spec: TriggerSpec) -> BaseTrigger:
    kind = xcom.find_class(spec.module, spec.name, BaseTrigger)
    if not kind:
        raise ImportError(f"there is no {spec.module}.{spec.name} here")
    trigger: BaseTrigger = kind(**_unpack(spec.arguments))
    return trigger


def execute_and_resume(task: "BaseOperator", context: Context, workload: Workload) -> Any:
    """Execute a task, or resume it, and return its result."""
    wait, step = workload.wait, partial(_begin, task, context)
    if workload.is_overdue:
        overdue = TaskTimeout(timed_out(workload.timeout).reason)
        step = partial(task.resume_execution, TRIGGER_FAILED, {"error": overdue}, context)
    elif wait and wait.then and wait.event:
        method, kwargs = _unpack(wait.then)
        step = partial(_resume, task, context, method, kwargs, _unpack(wait.event))
    while True:
        try:
            return step()
        except TaskDeferred as raised:
            deferred = raised
        event = _hand_over_or_wait(deferred, context, workload)
        step = partial(_resume, task, context, deferred.method_name, deferred.kwargs, event)


def _begin(task: "BaseOperator", context: Context) -> Any:
    if not (getattr(task, "start_from_trigger", False) and (start := getattr(task, "start_trigger_args", None))):
        return task.execute(context)
    given = start.trigger_kwargs or {}
    rendered = {name: getattr(task, name) for name in given.keys() & task.template_fields}
    trigger = providers.import_string(start.trigger_cls)(**given | rendered)
    raise TaskDeferred(trigger=trigger, method_name=start.next_method, kwargs=start.next_kwargs, timeout=start.timeout)


def _resume(task: "BaseOperator", context: Context, method: str, kwargs: Json | None, event: Json) -> Any:
    if "error" in event:
        error = (DeferralTimeout if event.get("is_timeout") else DeferralError)(event["error"])
        return task.resume_execution(TRIGGER_FAILED, {"error": error}, context)
    if "ending" not in event:
        return task.resume_execution(method, {**(kwargs or {}), "event": event["payload"]}, context)
    for key, value in event["xcoms"].items():
        context["ti"].xcom_push(key, value)
    if event["ending"] != "success":
        raise (SkipTask if event["ending"] == "skipped" else TaskError)(f"its trigger {event['ending']} it")
    return None


def _hand_over_or_wait(deferred: TaskDeferred, context: Context, workload: Workload) -> Json:
    trigger, kind, now = deferred.trigger, type(deferred.trigger), utcnow()
    seconds = deferred.timeout.total_seconds() if isinstance(deferred.timeout, timedelta) else deferred.timeout
    spec = TriggerSpec(kind.__module__, kind.__qualname__, "", timeout=seconds, times_out_at=_after(now, seconds))
    wait = TaskWait(f"the trigger {kind.__name__}", is_deferral=True)
    _log.info("Waiting for %s", wait.words)
    if not workload.test_mode:
        try:
            wait = replace(wait, then=pack((deferred.method_name, deferred.kwargs), exactly=True))
            raise _handed_over(trigger, spec, wait, workload)
        except Unstorable as error:
            _log.warning("The task keeps its process while it waits, since its trigger can't be stored: %s", error)
        context["ti"].note_wait(TaskWait(wait.words, sleeps=True))
    import asyncio

    trigger.task_instance = context["ti"]
    return asyncio.run(first_event(trigger, spec))


def _handed_over(trigger: BaseTrigger, spec: TriggerSpec, wait: TaskWait, workload: Workload) -> GiveWay:
    if isinstance(trigger, DateTimeTrigger) and type(trigger).run is DateTimeTrigger.run:  # The engine has a clock.
        due = arguments.in_utc(trigger.moment)
        until = min(due, spec.times_out_at or due)
        event = pack(_as_dict(trigger.event()) if until == due else _timeout_of(spec))
        return GiveWay(replace(wait, words=f"the time {due.isoformat(timespec='seconds')}", event=event), until)
    try:
        kwargs = trigger.serialize()[1]
        spec = replace(spec, arguments=pack(kwargs, exactly=True))
        if type(make_trigger(spec)) is not type(trigger):
            raise Unstorable("another class has its name")
    except UserError:
        raise
    except Exception as error:
        raise Unstorable(str(error)) from None
    is_killed_at = _after(workload.task_start_date or utcnow(), workload.timeout)
    return GiveWay(
        replace(wait, trigger=replace(spec, needs_code=_needs_code(trigger, kwargs), is_killed_at=is_killed_at))
    )


def _needs_code(trigger: BaseTrigger, kwargs: Json) -> bool:
    """A library's trigger needs none, unless it is given an object, or the DAG file has set the environment up."""
    files = (getattr(sys.modules.get(kind.__module__), "__file__", None) for kind in type(trigger).__mro__)
    is_installed = all("-packages/" in file or file.startswith(host.OWN_FOLDERS) for file in files if file)
    news = (name for name, value in os.environ.items() if host.first_environment.get(name) != value)
    is_set_up = any(not name.startswith(("AIRFLOW_CTX_", "_MINISCHED_")) for name in news)
    return not is_installed or is_set_up or '"object"' in xcom.encode(kwargs)


def _after(start: datetime, seconds: float | None) -> datetime | None:
    return None if seconds is None else arguments.in_utc(start) + timedelta(seconds=min(seconds, 1e10))


async def first_event(trigger: BaseTrigger, spec: TriggerSpec) -> Json:
    """If this is cancelled, or the task's own time is up, the trigger is told to end its outside work."""
    import asyncio

    until = min(filter(None, [spec.times_out_at, spec.is_killed_at]), default=None)
    limit, task = asyncio.timeout((until - utcnow()).total_seconds() if until else None), asyncio.current_task()
    event: Json = {}
    try:
        async with limit:
            await asyncio.sleep(0)  # One that is stopped before it has begun doesn't begin.
            found = await anext(trigger.run(), None)
            event = _as_dict(found) if found else {"error": f"the trigger {spec.name} ended without an event"}
    except Exception as error:
        if not limit.expired():
            _log.exception("The trigger failed")
        event = {"error": masking.masked(f"the trigger {spec.name} failed: {type(error).__name__}: {error}")}
    finally:
        if not event or (task and task.cancelling()) or (limit.expired() and until == spec.is_killed_at):
            await tidy(trigger.on_kill)
        await tidy(trigger.cleanup)
    return _timeout_of(spec) if limit.expired() else event  # whatever the trigger made of being cancelled


async def tidy(method: Callable[[], Awaitable[None]]) -> None:
    try:
        await method()
    except Exception:
        _log.exception("The trigger's %s failed", method.__name__)


def _as_dict(event: TriggerEvent) -> Json:
    return (
        {"ending": event.ending, "xcoms": event.xcoms}
        if isinstance(event, TaskEndEvent)
        else {"payload": event.payload}
    )


def _timeout_of(spec: TriggerSpec) -> Json:
    after = f" after {spec.timeout:g} seconds" if spec.timeout is not None else ""
    return {"error": f"the trigger {spec.name} timed out{after}", "is_timeout": True}
