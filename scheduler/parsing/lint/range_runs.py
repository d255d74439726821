"""The rule `range-run`: a DAG says that its tasks can take several windows, and nothing shows that they can."""

import ast
import re
from collections.abc import Iterator

from scheduler.common.findings import Finding
from scheduler.parsing.lint.texts import Text
from scheduler.parsing.lint.used_code import UsedNode
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.schedules import schedule_of

_WINDOWS_END = re.compile(r"\b(data_interval_end|next_ds(_nodash)?|next_execution_date)\b")


def check(dag: DAG, code: list[UsedNode], texts: list[Text]) -> Iterator[Finding]:
    if dag.max_windows_per_run == 1:
        return
    words = [text.content for text in texts]
    words += (used.node.arg for used in code if isinstance(used.node, ast.arg))
    words += (used.node.attr for used in code if isinstance(used.node, ast.Attribute))
    schedule = schedule_of(dag)
    if not schedule.repeats or schedule.span == 0:
        message = "max_windows_per_run has no effect, since the schedule has no windows that follow on from each other."
    elif not any(map(_WINDOWS_END.search, words)):
        message = (
            f"max_windows_per_run is {dag.max_windows_per_run}, but no task reads data_interval_end. "
            "A run would fill its first window, and all would count as done."
        )
    else:
        return
    yield Finding(dag.fileloc, dag.line, "range-run", message)
