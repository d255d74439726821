"""What minisched itself writes to an attempt's log, which is this process's standard error."""

import logging
import os
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import jinja2

import scheduler
from scheduler.common.errors import UserError
from scheduler.common.workloads import Outcome
from scheduler.compat import airflow
from scheduler.sdk.exceptions import TaskError, TaskTimeout

_NOT_THE_USERS = str(Path(scheduler.__file__).parent) + os.sep, os.path.dirname(jinja2.__file__), "<template>"


def flush() -> None:
    """The task may have closed the streams, or put anything in their place."""
    with suppress(Exception):
        logging.shutdown()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()


def write(text: str) -> None:
    """Add text after all that the task has printed."""
    if text:
        flush()
        with suppress(OSError):
            os.write(2, text.encode(errors="backslashreplace"))
        flush()  # It takes the text through the masker's pipe.


def closing_line(outcome: Outcome) -> str:
    if not outcome.reason:
        return ""
    word = outcome.state if outcome.ends_try else outcome.result.replace("_", " ")
    return f"[minisched] {word}: {outcome.reason}\n"


def report_error(error: BaseException) -> str:
    """Write the part of the traceback that is the user's, and return the error in a line."""
    with suppress(Exception):  # Any method of the user's exception may fail in turn.
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(_NOT_THE_USERS)]
        if report.stack:
            write("".join(report.format()))
    message = message_of(error)
    if message and isinstance(error, TaskError | TaskTimeout | UserError):
        return message
    return airflow.explain(error) or f"{type(error).__name__}: {message}".removesuffix(": ")


def message_of(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return "(its message can't be printed)"
