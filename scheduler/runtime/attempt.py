"""Runs one attempt of a task in this process."""

import html
import logging
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import jinja2

from scheduler.authoring import masking
from scheduler.authoring.arguments import in_utc
from scheduler.authoring.context import environment, make_context, params_for
from scheduler.authoring.dag import DAG
from scheduler.authoring.exceptions import FailTask, Reschedule, SkipTask, TaskError
from scheduler.authoring.mail import send_email
from scheduler.authoring.mapping import MappedOperator
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.outputs import RETURN_VALUE
from scheduler.authoring.specs import callbacks, mails_on
from scheduler.authoring.templates import Renderer
from scheduler.model.errors import Refusal
from scheduler.model.instants import utcnow
from scheduler.model.limits import CALLBACK_SECONDS
from scheduler.model.orders import Order, Outcome, Result
from scheduler.model.project import Project
from scheduler.model.records import UNMAPPED
from scheduler.model.states import Event, TaskState
from scheduler.runtime.tree import MARK, await_children, kill_children

_NOT_THE_USERS = str(Path(__file__).parents[1]) + os.sep, os.path.dirname(jinja2.__file__), "<template>"
_STATES = {Event.FAILURE: TaskState.FAILED, Event.RETRY: TaskState.UP_FOR_RETRY}
_REASON_LENGTH = 300  # the rest is in the log


class Stopped(BaseException):
    """Not an `Exception`, so that a task's own `except Exception` doesn't swallow it."""


def open_log(project: Project, order: Order) -> int:
    path = project.log_file(*order.log)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, flags, 0o600)


def closing_line(outcome: Outcome) -> str:
    word = outcome.state if outcome.ends_try else outcome.result.replace("_", " ")
    return f"[minisched] {word}: {outcome.reason}\n" if outcome.reason else ""


def prepare(order: Order, context: Context) -> BaseOperator:
    """Return the operator that does the work, with its templates rendered."""
    task: BaseOperator = context["task"]
    if task.expansion and order.map_index == UNMAPPED:
        raise FailTask("the task is mapped, and this is none of its copies. Give --map-index, or clear the task.")
    if isinstance(task, MappedOperator):
        task = context["task"] = context["ti"].task = task.copy_for(context)
        context["params"] = params_for(context["dag"], task, order)
    Renderer(task, context).render_fields()
    return task


def run_attempt(
    dags: dict[str, DAG], order: Order, report: Callable[[Outcome], None], *, callbacks: bool = True
) -> Outcome:
    """Do what the order asks, and `report` the outcome before any callback, which then can't lose it."""
    if not (dag := dags.get(order.dag_id)):
        report(outcome := Outcome(Result.NOT_STARTED, f"{order.path} doesn't declare the DAG just now"))
        return outcome
    if order.task_id and order.task_id not in dag.task_dict:
        report(outcome := Outcome(Result.FAILED_FOR_GOOD, "the task is no longer in its DAG file", called_back=True))
        return outcome
    os.environ.update(environment(order) | {MARK: order.token})
    masking.guard_output()
    context = make_context(dag, dag.task_dict.get(order.task_id), order, utcnow())
    if order.event:
        outcome = _late_callbacks(order, context)
    else:
        pid, outcome = os.getpid(), _guarded(order, context)
        if os.getpid() != pid:
            os._exit(0)  # the task forked, and this is the copy
    if outcome.result in (Result.FAILED, Result.FAILED_FOR_GOOD):
        kill_children()  # a fork that left our session can be found only while we are its parent
    reason = outcome.reason and masking.masked(outcome.reason)[:_REASON_LENGTH]
    outcome = replace(outcome, reason=reason, ended_at=utcnow(), xcoms=context["ti"].pushed or None)
    _flush(closing_line(outcome))
    if callbacks and outcome.called_back:
        report(outcome)
        retries = outcome.result == Result.FAILED and order.try_number <= order.max_tries
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(CALLBACK_SECONDS)
        failure = Event.RETRY if retries else Event.FAILURE
        _call_back(context["task"], failure if outcome.state == TaskState.FAILED else Event(outcome.state), context)
        _flush()
        masking.finish_output()
    else:
        masking.finish_output()
        report(outcome)
    return outcome


def _flush(line: str = "") -> None:
    with suppress(OSError, ValueError):
        logging.shutdown()
        sys.stdout.flush()
        sys.stderr.write(line)
        sys.stderr.flush()


def _guarded(order: Order, context: Context) -> Outcome:
    def stop(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        context["task"].on_kill()
        await_children()  # they got the signal too, and would lose their folder and their output if we left now
        raise Stopped

    try:
        signal.signal(signal.SIGTERM, stop)
        try:
            return _work(order, context)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except BaseException as error:
        context["exception"] = error
        return _judge(error)


def _work(order: Order, context: Context) -> Outcome:
    if order.expand:
        if not context["task"].expansion:
            raise FailTask("the task is no longer mapped in its DAG file. Clear it to run it as it is now.")
        return Outcome(Result.EXPANDED, copies=context["task"].expansion.count(context))
    task, ti = prepare(order, context), context["ti"]
    _call_back(task, "execute", context)
    task.pre_execute(context)
    result = task.execute(context)
    if result is not None and task.do_xcom_push:
        if task.multiple_outputs:
            if not isinstance(result, dict):
                raise FailTask(f"with multiple_outputs it must return a dict, not {type(result).__name__}")
            for key, value in result.items():
                ti.xcom_push(key, value)
        ti.xcom_push(RETURN_VALUE, result)
    task.post_execute(context, result)
    return Outcome(Result.SUCCESS, skips=ti.skips, called_back=True)


def _judge(error: BaseException) -> Outcome:
    match error:
        case SystemExit(code=0 | None):
            return Outcome(Result.SUCCESS, called_back=True)
        case SystemExit():
            return Outcome(Result.FAILED, f"the task called sys.exit({error.code!r})", called_back=True)
        case Stopped() | KeyboardInterrupt():
            # SIGKILL may follow in a moment, so the scheduler has the callbacks run elsewhere.
            return Outcome(
                Result.FAILED, f"the task was stopped by {'SIGTERM' if isinstance(error, Stopped) else 'Ctrl-C'}"
            )
        case SkipTask():
            return Outcome(Result.SKIPPED, str(error), called_back=True)
        case Reschedule():
            return Outcome(Result.RESCHEDULED, again_at=in_utc(error.reschedule_date))
    result = Result.FAILED_FOR_GOOD if isinstance(error, FailTask) else Result.FAILED
    return Outcome(result, _print_error(error), called_back=True)


def _print_error(error: BaseException) -> str:
    """Print the part of the traceback that is the user's, and return the error in a line."""
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_NOT_THE_USERS)]
    if report.stack:
        _flush("".join(report.format()))
    return (
        str(error) if isinstance(error, TaskError | Refusal) else f"{type(error).__name__}: {error}".removesuffix(": ")
    )


def _late_callbacks(order: Order, context: Context) -> Outcome:
    assert order.event
    context["reason"] = order.reason or order.event
    if order.reason:
        context["exception"] = TaskError(order.reason)
    if not (owner := context["task"]):
        owner, run = context["dag"], context["dag_run"]
        run.state, run.end_date = _STATES.get(Event(order.event), order.event), utcnow()
        # A DAG's callback gets the context of one task: the one that its reason names, one that failed, or the last.
        named = re.split(r"[:\[]", order.reason or "")[0]
        if ended := sorted(
            run.get_task_instances(),
            key=lambda ti: (ti.state == TaskState.FAILED, ti.task_id == named, ti.end_date or run.end_date),
        ):
            context["ti"] = context["task_instance"] = ended[-1]
            context["task"] = ended[-1].task = owner.task_dict.get(ended[-1].task_id)
    problem = _call_back(owner, order.event, context)
    return Outcome(Result.FAILED if problem else Result.SUCCESS, problem)


def _call_back(owner: DAG | BaseOperator, event: str, context: Context) -> str | None:
    """Run each callback, whatever the others do, and return the last error."""
    calls: list[Callable[[], Any]] = [partial(callback, context) for callback in callbacks(owner, event)]
    if isinstance(owner, BaseOperator) and event != "execute":
        context["ti"].state, context["ti"].end_date = _STATES.get(Event(event), event), utcnow()
        if mails_on(owner, event):
            calls.append(partial(_mail, owner, context))
    problem = None
    for call in calls:
        try:
            call()
        except (Exception, SystemExit) as error:
            _flush(f"[minisched] the {event} callback failed: {(problem := _print_error(error))}\n")
    return problem


def _mail(task: BaseOperator, context: Context) -> None:
    ti = context["ti"]
    subject = f"minisched: {ti.dag_id}.{ti.task_id} is {ti.state} in run {ti.run_id}"
    lines = [f"Try {ti.try_number} on {ti.hostname}: {context.get('exception')}"]
    lines.append(f"Its log: minisched tasks logs {ti.dag_id} {ti.task_id} {ti.run_id} --try {ti.try_number}")
    send_email(task.email, subject, "<br>".join(html.escape(masking.masked(line)) for line in lines))
