"""Gives an outcome for each way in which a task's code can end: a return, an exception, SIGTERM or a timeout.

After a signal, SIGKILL may follow in a moment. Such an outcome is therefore not `called_back`, and the scheduler has
the callbacks run in another process.
"""

import os
import signal
import time
from dataclasses import replace
from types import FrameType
from typing import NoReturn

from scheduler.common.workloads import Outcome, Result, Workload, timed_out
from scheduler.process.tree import await_children
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.exceptions import FailTask, Reschedule, SkipTask, TaskTimeout
from scheduler.sdk.execution.context import Context, is_running
from scheduler.sdk.execution.deferring import execute_and_resume
from scheduler.task_runner import task_log
from scheduler.task_runner.execute import execute


class Stopped(BaseException):
    """It is no `Exception`, so that a task's own `except Exception` doesn't swallow it."""


def execute_to_outcome(workload: Workload, context: Context, deadline: float | None) -> Outcome:
    """The deadline is on the monotonic clock. A SIGTERM that comes after it means a timeout."""
    on_sigterm = _SigtermHandler(workload, context, deadline)
    try:
        signal.signal(signal.SIGTERM, on_sigterm)
        try:
            outcome = execute(workload, context)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):  # under `tasks test`
            _call_on_kill(context["ti"].task)
        context["exception"] = error
        outcome = outcome_of(error)
    if not on_sigterm.timed_out:
        return outcome
    if on_sigterm.task_expects_timeout:
        return replace(outcome, timed_out=True, called_back=False)
    return timed_out(workload.timeout)  # It failed, also if a bare `except` swallowed the exception.


class _SigtermHandler:
    def __init__(self, workload: Workload, context: Context, deadline: float | None) -> None:
        self._workload = workload
        self._ti = context["ti"]
        self._deadline = deadline
        self.timed_out = False
        self.task_expects_timeout = False

    def __call__(self, _: int, frame: FrameType | None) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        self.timed_out = self._deadline is not None and time.monotonic() >= self._deadline
        _call_on_kill(self._ti.task)
        # They got the signal too, and would lose their folder and their output if this process left now.
        await_children()
        if not self.timed_out:
            raise Stopped
        self.task_expects_timeout = _names_timeout(frame)
        raise TaskTimeout(timed_out(self._workload.timeout).reason)


def _call_on_kill(task: BaseOperator) -> None:
    try:
        task.on_kill()
    except (Exception, SystemExit) as error:
        task_log.write(f"[minisched] on_kill failed: {task_log.report_error(error)}\n")


def _hold_sigterm(how: int) -> None:
    if is_running() and isinstance(signal.getsignal(signal.SIGTERM), _SigtermHandler):
        signal.pthread_sigmask(how, [signal.SIGTERM])


def _restore_sigterm() -> None:
    if is_running() and isinstance(signal.getsignal(signal.SIGTERM), _SigtermHandler):
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])


# A task's own forks die of SIGTERM, as `multiprocessing` counts on. Python drops a signal that a handler of its own
# catches in the middle of a fork, so it is held back until then.
os.register_at_fork(
    before=lambda: _hold_sigterm(signal.SIG_BLOCK),
    after_in_parent=lambda: _hold_sigterm(signal.SIG_UNBLOCK),
    after_in_child=_restore_sigterm,
)


def _names_timeout(frame: FrameType | None) -> bool:
    """Say whether the code that is running, or code that called it, has an `except` for the timeout."""
    while frame and frame.f_code not in (execute.__code__, execute_and_resume.__code__):
        if any(name.endswith("TaskTimeout") for name in frame.f_code.co_names):
            return True
        frame = frame.f_back
    return False


def outcome_of(error: BaseException) -> Outcome:
    match error:
        case SystemExit(code=0 | None):
            return Outcome(Result.SUCCESS, called_back=True)
        case SystemExit():
            return Outcome(Result.FAILED, f"the task called sys.exit({error.code!r})", called_back=True)
        case Stopped():
            return Outcome(Result.FAILED, "the task was stopped by SIGTERM")
        case KeyboardInterrupt():
            return Outcome(Result.FAILED, "the task was stopped by Ctrl-C")
        case SkipTask():
            return Outcome(Result.SKIPPED, task_log.message_of(error), called_back=True)
        case Reschedule():
            return Outcome(
                Result.RESCHEDULED, again_at=error.reschedule_date and in_utc(error.reschedule_date), wait=error.wait
            )
        case FailTask():
            return Outcome(Result.FAILED_FOR_GOOD, task_log.report_error(error), called_back=True)
        case _:
            return Outcome(Result.FAILED, task_log.report_error(error), called_back=True)
