"""Runs the callbacks of a task or a DAG, and sends a task's alert mail."""

import html
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from scheduler.common.instants import utcnow
from scheduler.common.workloads import Outcome, Result, Workload
from scheduler.core.model.states import Event, TaskState
from scheduler.parsing.task_specs import callbacks
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.exceptions import TaskError, TaskTimeout
from scheduler.sdk.execution import masking
from scheduler.sdk.execution.context import Context, set_task_instance
from scheduler.sdk.operators.mail import mails_on, send_email
from scheduler.sdk.operators.python import merge_op_kwargs
from scheduler.task_runner import task_log
from scheduler.task_runner.prepare import prepare

# The other events are named for their states.
_STATE_AFTER: dict[str, str] = {Event.FAILURE: TaskState.FAILED, Event.RETRY: TaskState.UP_FOR_RETRY}


def event_after(outcome: Outcome, workload: Workload) -> Event:
    if outcome.result == Result.FAILED and workload.try_number <= workload.max_tries:
        return Event.RETRY
    if outcome.state == TaskState.FAILED:
        return Event.FAILURE
    return Event(outcome.state)


def has_callbacks(task: BaseOperator, event: str) -> bool:
    return bool(getattr(task, f"on_{event}_callback", None) or mails_on(task, event))


def run_callbacks(owner: DAG | BaseOperator, event: str, context: Context) -> str | None:
    """Run each callback, whatever the others do, and return the last error."""
    calls: list[Callable[[], Any]] = [partial(callback, context) for callback in callbacks(owner, event)]
    if isinstance(owner, BaseOperator) and event != "execute":
        context["ti"].state = _STATE_AFTER.get(event, event)
        context["ti"].end_date = utcnow()
        if mails_on(owner, event):
            calls.append(partial(_send_alert, owner, context))
    problem = None
    for call in calls:
        try:
            call()
        except (Exception, SystemExit, TaskTimeout) as error:
            if event == "execute" and isinstance(error, TaskTimeout):
                raise
            problem = task_log.report_error(error)
            task_log.write(f"[minisched] the {event} callback failed: {problem}\n")
    return problem


def run_callback_workload(workload: Workload, context: Context) -> Outcome:
    """Run the callbacks that no attempt could: a DAG's, or those of a task that was killed or marked by hand."""
    assert workload.event
    if workload.deadline:
        from scheduler.task_runner.deadline_callback import run_deadline_callback  # it brings asyncio

        return run_deadline_callback(workload, context)
    context["reason"] = workload.reason or workload.event
    if workload.reason and workload.event != Event.SUCCESS:
        error_type = TaskTimeout if workload.timed_out else TaskError
        context["exception"] = error_type(workload.reason)
    context["ti"].reported = True

    owner = context["task"]
    if owner:
        with suppress(Exception):  # This may be what the task failed of, and the callback is due all the same.
            owner = prepare(workload, context)
            merge_op_kwargs(context, getattr(owner, "op_kwargs", {}))
    else:
        owner = context["dag"]
        context["dag_run"].state = _STATE_AFTER.get(workload.event, workload.event)
        context["dag_run"].end_date = utcnow()
        _add_one_task(context, workload.reason or "")
    problem = run_callbacks(owner, workload.event, context)
    return Outcome(Result.FAILED if problem else Result.SUCCESS, problem)


def _add_one_task(context: Context, reason: str) -> None:
    """A DAG's callback gets the context of one task: a failed one, best the one that the reason names, or the last."""
    run = context["dag_run"]
    named_task = re.split(r"[:\[]", reason)[0]
    ranked = sorted(
        run.get_task_instances(),
        key=lambda ti: (ti.state == TaskState.FAILED, ti.task_id == named_task, ti.end_date or run.end_date),
    )
    if ranked:
        ti = ranked[-1]
        ti.task = context["dag"].task_dict.get(ti.task_id)
        ti.reported = True
        set_task_instance(context, ti)


def _send_alert(task: BaseOperator, context: Context) -> None:
    ti = context["ti"]
    subject = f"minisched: {ti.dag_id}.{ti.task_id} is {ti.state} in run {ti.run_id}"
    lines = [
        f"Try {ti.try_number} on {ti.hostname}: {context.get('exception')}",
        f"Its log: minisched tasks logs {ti.dag_id} {ti.task_id} {ti.run_id} --try {ti.try_number}",
    ]
    send_email(task.email, subject, "<br>".join(html.escape(masking.masked(line)) for line in lines))
