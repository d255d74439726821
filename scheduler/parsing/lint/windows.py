"""The rules on how a DAG uses its windows."""

import ast
import math
import re
from collections.abc import Iterator
from datetime import date
from itertools import islice, pairwise

from scheduler.common.instants import utcnow
from scheduler.parsing.lint.texts import Text
from scheduler.parsing.lint.used_code import UsedNode
from scheduler.process.messages import Finding
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.timetables.points import timetable

_DS = re.compile(r"\{\{[^}]*?(?<![|\w])(?<!\| )ds(_nodash)?\b[^}]*\}\}")  # the name, and not the filter
_FINER_NAME = re.compile(r"\b(ts|ts_nodash\w*|data_interval_\w+|logical_date|execution_date|run_id)\b")
_POINTS_AHEAD = 400  # For a daily DAG, these span both changes of the clocks.
_MOST_RUNS = 100
_COUNT_UP_TO = 1_000_000
_WINDOWS_END = re.compile(r"\b(data_interval_end|next_ds(_nodash)?|next_execution_date)\b")


def coarse_date(dag: DAG, code: list[UsedNode], texts: list[Text]) -> Iterator[Finding]:
    """The rule `coarse-date`: a DAG tells its runs apart only by `ds`, though two of them can have the same one."""
    uses = [(text.file, line) for text in texts for line, _ in text.matches(_DS)]
    words = [text.content for text in texts]
    for used in code:
        if isinstance(used.node, ast.arg):
            words.append(used.node.arg)
            if used.node.arg in ("ds", "ds_nodash"):
                uses.append((used.file, used.node.lineno))
    if not uses or any(map(_FINER_NAME.search, words)):
        return
    if why := _why_dates_repeat(dag):
        file, line = min(uses)
        yield Finding(file, line, "coarse-date", f"`ds` is the only date used, but {why}")


def _why_dates_repeat(dag: DAG) -> str | None:
    schedule = schedule_of(dag)
    if not schedule.repeats:
        return None
    points = list(islice(timetable(schedule).forward(utcnow()), _POINTS_AHEAD))
    if _repeats([point.astimezone(dag.timezone).date() for point in points]):
        return "the DAG runs several times a day. Use data_interval_start and data_interval_end, or ts."
    if _repeats([point.date() for point in points]):
        return f"in {schedule.zone} two runs get the same UTC date when the clocks change. Use local_ds."
    return None


def _repeats(dates: list[date]) -> bool:
    return any(earlier == later for earlier, later in pairwise(dates))


def long_catchup(dag: DAG) -> Iterator[Finding]:
    """The rule `long-catchup`: in a new database, the DAG would start a great many runs."""
    start = dag.first_date
    if not (dag.catchup and start and (schedule := schedule_of(dag)).repeats):
        return
    points = timetable(schedule)
    now = utcnow()
    first = max(in_utc(start), now - dag.catchup_window) if dag.catchup_window else in_utc(start)
    last = min(points.last_closed(now).start, in_utc(dag.end_date or now))
    count = math.ceil(points.count(first, last, _COUNT_UP_TO) / int(dag.max_windows_per_run))
    if count > _MOST_RUNS:
        runs = f"{count:,}" if count <= _COUNT_UP_TO else "over a million"
        advice = "Move start_date, set catchup_window, or turn catchup off and backfill."
        message = f"catchup would start {runs} runs in a new database. {advice}"
        yield Finding(dag.fileloc, dag.line, "long-catchup", message)


def range_runs(dag: DAG, code: list[UsedNode], texts: list[Text]) -> Iterator[Finding]:
    """The rule `range-run`: a DAG says that its tasks can take several windows, and nothing shows that they can."""
    if dag.max_windows_per_run == 1:
        return
    words = [text.content for text in texts]
    words += (used.node.arg for used in code if isinstance(used.node, ast.arg))
    words += (used.node.attr for used in code if isinstance(used.node, ast.Attribute))
    schedule = schedule_of(dag)
    if not schedule.repeats or schedule.span == 0:
        message = "max_windows_per_run has no effect, since the schedule has no windows that follow on from each other."
    elif not any(map(_WINDOWS_END.search, words)):
        message = f"max_windows_per_run is {dag.max_windows_per_run}, but no task reads data_interval_end. "
        message += "A run would fill its first window, and all would count as done."
    else:
        return
    yield Finding(dag.fileloc, dag.line, "range-run", message)
