"""Runs one attempt of a task in this process."""

import html
import logging
import os
import re
import signal
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn

import jinja2

from scheduler.compat import airflow
from scheduler.model.errors import UserError
from scheduler.model.instants import utcnow
from scheduler.model.limits import CALLBACK_SECONDS
from scheduler.model.records import UNMAPPED
from scheduler.model.states import Event, TaskState
from scheduler.model.workloads import Outcome, Result, Workload, timed_out
from scheduler.parsing.specs import callbacks
from scheduler.process.tree import MARK, await_children, kill_children
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.expansion import check_mappable
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.params import Params
from scheduler.sdk.exceptions import FailTask, Reschedule, SkipTask, TaskError, TaskTimeout
from scheduler.sdk.execution import masking
from scheduler.sdk.execution.context import Context, environment, make_context, params_for, set_task_instance
from scheduler.sdk.execution.xcom import RETURN_VALUE
from scheduler.sdk.operators.mail import mails_on, send_email
from scheduler.sdk.operators.python import merge_op_kwargs

_NOT_THE_USERS = str(Path(__file__).parents[1]) + os.sep, os.path.dirname(jinja2.__file__), "<template>"
_STATES = {Event.FAILURE: TaskState.FAILED, Event.RETRY: TaskState.UP_FOR_RETRY}
_NO_LONGER_MAPPED = "the task is no longer mapped in its DAG file. Clear it to run it as it is now."
_REASON_LENGTH = 300  # the rest is in the log


class Stopped(BaseException):
    """Not an `Exception`, so that a task's own `except Exception` doesn't swallow it."""


@dataclass
class _Timeout:
    deadline: float | None  # on the monotonic clock
    hit: bool = False
    expected: bool = False  # the task's code names the exception, so it doesn't swallow it by accident


def closing_line(outcome: Outcome) -> str:
    word = outcome.state if outcome.ends_try else outcome.result.replace("_", " ")
    return f"[minisched] {word}: {outcome.reason}\n" if outcome.reason else ""


def prepare(workload: Workload, context: Context) -> BaseOperator:
    """Return the operator that does the work, with its templates rendered."""
    task: BaseOperator = context["task"]
    if task.mapped_over and workload.map_index == UNMAPPED:
        raise FailTask("the task is mapped, and this is none of its copies. Give --map-index, or clear the task.")
    if workload.map_index != UNMAPPED and not task.mapped_over:
        raise FailTask(_NO_LONGER_MAPPED)
    if isinstance(task, MappedOperator):
        task = context["task"] = context["ti"].task = task.copy_for(context)
        context["params"] = params_for(context["dag"], task, workload)
    elif task.mapped_over and workload.copies and not task.is_teardown:
        task.mapped_over.check_count(context)
    task.params = Params(context["params"])
    task.prepare_template()
    task.render_template_fields(context)
    return task


def run_attempt(
    dags: dict[str, DAG],
    workload: Workload,
    report: Callable[[Outcome], None],
    deadline: float | None = None,
    *,
    callbacks: bool = True,
) -> Outcome:
    """Do what the order asks, and `report` the outcome before any callback, which then can't lose it."""
    dag = dags.get(workload.dag_id)
    if not dag or (workload.task_id and workload.task_id not in dag.task_dict):
        # The file may be half written. If it stays like this, the scheduler fails the task.
        what = f"the task {workload.task_id!r}" if dag else "the DAG"
        report(outcome := Outcome(Result.NOT_STARTED, f"{workload.path} doesn't declare {what} just now"))
        return outcome
    task = dag.task_dict.get(workload.task_id)
    pid, streams = os.getpid(), (sys.stdout, sys.stderr)
    masking.guard_output()
    try:
        os.environ.update(environment(workload, task) | {MARK: workload.token})
        context = make_context(dag, task, workload, utcnow())
    except Exception as error:
        report(outcome := Outcome(Result.FAILED, _print_error(error), utcnow()))
        return outcome
    ti = context["ti"]
    outcome = _late_callbacks(workload, context) if workload.event else _guarded(workload, context, _Timeout(deadline))
    if os.getpid() != pid:
        os._exit(0)  # the task forked, and this is the copy
    _flush()
    sys.stdout, sys.stderr = streams
    if outcome.result in (Result.FAILED, Result.FAILED_FOR_GOOD):
        kill_children()  # a fork that left our session can be found only while we are its parent
    reason = outcome.reason and masking.masked(outcome.reason)[:_REASON_LENGTH]
    outcome = replace(outcome, reason=reason, ended_at=utcnow(), xcoms=ti.pushed or None)
    _flush(closing_line(outcome))
    if callbacks and outcome.called_back:
        report(outcome)
        ti.reported = True
        retries = outcome.result == Result.FAILED and workload.try_number <= workload.max_tries
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(CALLBACK_SECONDS)
        failure = Event.RETRY if retries else Event.FAILURE
        _call_back(ti.task, failure if outcome.state == TaskState.FAILED else Event(outcome.state), context)
        _flush()
        masking.finish_output()
    else:
        masking.finish_output()
        report(outcome)
    return outcome


def _flush(line: str = "") -> None:
    """The task may have closed the streams, or put anything in their place."""
    with suppress(Exception):
        logging.shutdown()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    if line:
        with suppress(OSError):
            os.write(2, line.encode(errors="backslashreplace"))


def _names_timeout(frame: FrameType | None) -> bool:
    """Say whether the code that is running, or code that called it, has an `except` for the timeout."""
    while frame and frame.f_code is not _work.__code__:
        if any(name.endswith("TaskTimeout") for name in frame.f_code.co_names):
            return True
        frame = frame.f_back
    return False


def _guarded(workload: Workload, context: Context, timeout: _Timeout) -> Outcome:
    ti = context["ti"]

    def stop(_: int, frame: FrameType | None) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        timeout.hit = timeout.deadline is not None and time.monotonic() >= timeout.deadline
        try:
            ti.task.on_kill()
        except Exception as error:
            _flush(f"[minisched] on_kill failed: {_print_error(error)}\n")
        await_children()  # they got the signal too, and would lose their folder and their output if we left now
        if timeout.hit:
            timeout.expected = _names_timeout(frame)
            raise TaskTimeout(timed_out(workload.timeout).reason)
        raise Stopped

    try:
        signal.signal(signal.SIGTERM, stop)
        try:
            outcome = _work(workload, context)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except BaseException as error:
        context["exception"] = error
        outcome = _judge(error)
    if not timeout.hit:
        return outcome
    # SIGKILL may follow in a moment, so the scheduler has the callbacks run elsewhere.
    return replace(outcome, timed_out=True, called_back=False) if timeout.expected else timed_out(workload.timeout)


def _work(workload: Workload, context: Context) -> Outcome:
    if workload.expand:
        if not context["task"].mapped_over:
            raise FailTask(_NO_LONGER_MAPPED)
        return Outcome(Result.EXPANDED, copies=context["task"].mapped_over.count(context))
    ti, feeds_a_mapping = context["ti"], context["task"].feeds_a_mapping
    task = prepare(workload, context)
    if task.pre_execute_hook:
        task.pre_execute_hook(context)
    task.pre_execute(context)
    _call_back(task, "execute", context)
    result = task.execute(context)
    if task.post_execute_hook:
        task.post_execute_hook(context, result)
    task.post_execute(context, result)
    pushes = result is not None and task.do_xcom_push
    if feeds_a_mapping and not (task.mapped_over or ti.skips) and (pushes or RETURN_VALUE not in ti.pushed):
        check_mappable(result if pushes else None)
    if pushes:
        if task.multiple_outputs:
            if not isinstance(result, Mapping):
                raise TaskError(f"with multiple_outputs it must return a dict, not {type(result).__name__}")
            for key, value in result.items():
                ti.xcom_push(key, value)
        ti.xcom_push(RETURN_VALUE, result)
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
            return Outcome(Result.SKIPPED, _words_of(error), called_back=True)
        case Reschedule():
            return Outcome(
                Result.RESCHEDULED,
                again_at=in_utc(error.reschedule_date),
                waits_for=error.waits_for,
                is_held=error.is_held,
            )
    result = Result.FAILED_FOR_GOOD if isinstance(error, FailTask) else Result.FAILED
    return Outcome(result, _print_error(error), called_back=True)


def _print_error(error: BaseException) -> str:
    """Print the part of the traceback that is the user's, and return the error in a line."""
    with suppress(Exception):  # any method of the user's exception may fail in turn
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_NOT_THE_USERS)]
        if report.stack:
            _flush("".join(report.format()))
    words = _words_of(error)
    if words and isinstance(error, TaskError | TaskTimeout | UserError):
        return words
    return airflow.explain(error) or f"{type(error).__name__}: {words}".removesuffix(": ")


def _words_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message can't be printed)"


def _late_callbacks(workload: Workload, context: Context) -> Outcome:
    assert workload.event
    context["reason"] = workload.reason or workload.event
    if workload.reason and workload.event != Event.SUCCESS:
        context["exception"] = (TaskTimeout if workload.timed_out else TaskError)(workload.reason)
    context["ti"].reported = True
    if owner := context["task"]:
        with suppress(Exception):  # it may be what the task failed of, and the callback is due all the same
            owner = prepare(workload, context)
            merge_op_kwargs(context, getattr(owner, "op_kwargs", {}))
    else:
        owner, run = context["dag"], context["dag_run"]
        run.state, run.end_date = _STATES.get(Event(workload.event), workload.event), utcnow()
        # A DAG's callback gets the context of one task: the one that its reason names, one that failed, or the last.
        named = re.split(r"[:\[]", workload.reason or "")[0]
        if ended := sorted(
            run.get_task_instances(),
            key=lambda ti: (ti.state == TaskState.FAILED, ti.task_id == named, ti.end_date or run.end_date),
        ):
            ti = ended[-1]
            ti.task, ti.reported = owner.task_dict.get(ti.task_id), True
            set_task_instance(context, ti)
    problem = _call_back(owner, workload.event, context)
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
        except (Exception, SystemExit, TaskTimeout) as error:
            if event == "execute" and isinstance(error, TaskTimeout):
                raise
            _flush(f"[minisched] the {event} callback failed: {(problem := _print_error(error))}\n")
    return problem


def _mail(task: BaseOperator, context: Context) -> None:
    ti = context["ti"]
    subject = f"minisched: {ti.dag_id}.{ti.task_id} is {ti.state} in run {ti.run_id}"
    lines = [f"Try {ti.try_number} on {ti.hostname}: {context.get('exception')}"]
    lines.append(f"Its log: minisched tasks logs {ti.dag_id} {ti.task_id} {ti.run_id} --try {ti.try_number}")
    send_email(task.email, subject, "<br>".join(html.escape(masking.masked(line)) for line in lines))
