"""The rule `coarse-date`: a DAG tells its runs apart only by `ds`, though two of them can have the same one."""

import ast
import re
from collections.abc import Iterator
from datetime import date
from itertools import islice, pairwise

from scheduler.common.findings import Finding
from scheduler.common.instants import utcnow
from scheduler.parsing.lint.texts import Text
from scheduler.parsing.lint.used_code import UsedNode
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.timetables.points import timetable

_DS = re.compile(r"\{\{[^}]*?(?<![|\w])(?<!\| )ds(_nodash)?\b[^}]*\}\}")  # the name, and not the filter
_FINER_NAME = re.compile(r"\b(ts|ts_nodash\w*|data_interval_\w+|logical_date|execution_date|run_id)\b")
_POINTS_AHEAD = 400  # For a daily DAG, these span both changes of the clocks.


def check(dag: DAG, code: list[UsedNode], texts: list[Text]) -> Iterator[Finding]:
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
