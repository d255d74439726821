"""Says in one line why a DAG file failed to load, and where."""

import traceback
from collections.abc import Sequence

from scheduler.common.errors import UserError
from scheduler.compat import airflow
from scheduler.parsing.used_files import UsedFiles

_LONGEST_CAUSE = 4000


def explain(error: BaseException, files: UsedFiles) -> str:
    frames = list(traceback.extract_tb(error.__traceback__))
    if isinstance(error, SyntaxError):
        frames.append(traceback.FrameSummary(error.filename or files.dag_file, error.lineno or 1, ""))
        cause = f"{type(error).__name__}: {error.msg}"
    elif isinstance(error, SystemExit):
        cause = f"the file called sys.exit({error.code!r})"
    elif isinstance(error, UserError):
        cause = str(error)[:_LONGEST_CAUSE]
    else:
        cause = (airflow.explain(error) or _type_and_message(error))[:_LONGEST_CAUSE]
    return with_location(cause, frames, files)


def with_location(cause: str, frames: Sequence[traceback.FrameSummary], files: UsedFiles) -> str:
    """Name the innermost line that is the user's, and the outermost too if that is another."""
    own = [frame for frame in frames if files.in_project(frame.filename)]
    places = [f"{files.short_name(frame.filename)}:{frame.lineno}" for frame in own]
    if not places:
        return f"{files.short_name(files.dag_file)}: {cause}"
    if places[0] == places[-1]:
        return f"{places[-1]}: {cause}"
    return f"{places[-1]}: {cause} (reached from {places[0]})"


def too_slow(limit: float) -> str:
    return f"reading the file timed out after {limit:g} seconds. Move slow work into a task, or raise parse_timeout."


def _type_and_message(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__
