"""Runs one attempt of a task in this process."""

import logging
import os
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from scheduler.authoring.context import environment, make_context
from scheduler.authoring.dag import DAG
from scheduler.authoring.exceptions import FailTask, SkipTask, TaskError
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.templates import render_fields
from scheduler.model.instants import utcnow
from scheduler.model.orders import Order, Outcome, Result
from scheduler.model.project import Project
from scheduler.runtime.tree import MARK

_OURS = str(Path(__file__).parents[1]) + os.sep
_REASON_LENGTH = 300  # the rest is in the log


class Stopped(BaseException):
    """Not an `Exception`, so that a task's own `except Exception` doesn't swallow it."""


def open_log(project: Project, order: Order) -> int:
    path = project.log_file(order.dag_id, order.run_id, order.task_id, order.map_index, order.try_number)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, flags, 0o600)


def closing_line(outcome: Outcome) -> str:
    word = "not started" if outcome.result == Result.NOT_STARTED else outcome.state
    return f"[minisched] {word}: {outcome.reason}\n" if outcome.reason else ""


def prepare(dag: DAG, order: Order) -> tuple[BaseOperator, Context]:
    task = dag.task_dict[order.task_id]
    context = make_context(dag, task, order, utcnow())
    render_fields(task, context)
    return task, context


def run_attempt(dags: dict[str, DAG], order: Order) -> Outcome:
    pid = os.getpid()
    result, reason = _run(dags, order)
    if os.getpid() != pid:
        os._exit(0)  # the task forked, and this is the copy
    outcome = Outcome(result, reason and reason[:_REASON_LENGTH], utcnow())
    with suppress(OSError, ValueError):
        logging.shutdown()
        sys.stdout.flush()
        sys.stderr.write(closing_line(outcome))
        sys.stderr.flush()
    return outcome


def _run(dags: dict[str, DAG], order: Order) -> tuple[Result, str | None]:
    if not (dag := dags.get(order.dag_id)):
        return Result.NOT_STARTED, f"{order.path} doesn't declare the DAG just now"
    if order.task_id not in dag.task_dict:
        return Result.FAILED_FOR_GOOD, "the task is no longer in its DAG file"

    def stop(*_: object) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        dag.task_dict[order.task_id].on_kill()
        raise Stopped

    os.environ.update(environment(order) | {MARK: order.token})
    try:
        signal.signal(signal.SIGTERM, stop)
        try:
            task, context = prepare(dag, order)
            task.execute(context)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except BaseException as error:
        return _judge(error)
    return Result.SUCCESS, None


def _judge(error: BaseException) -> tuple[Result, str | None]:
    match error:
        case SystemExit(code=0 | None):
            return Result.SUCCESS, None
        case SystemExit():
            return Result.FAILED, f"the task called sys.exit({error.code!r})"
        case Stopped() | KeyboardInterrupt():
            return Result.FAILED, f"the task was stopped by {'SIGTERM' if isinstance(error, Stopped) else 'Ctrl-C'}"
        case SkipTask():
            return Result.SKIPPED, str(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_OURS)]
    if report.stack:
        with suppress(OSError, ValueError):
            sys.stderr.writelines(report.format())
    reason = str(error) if isinstance(error, TaskError) else f"{type(error).__name__}: {error}"
    return Result.FAILED_FOR_GOOD if isinstance(error, FailTask) else Result.FAILED, reason
