"""Tells which libraries can be imported before a task's process is forked, with no change to what the task gets.

They are those that are known to survive a fork, and that its function imports before any of the user's code has run.
So that code can't have set a variable, a time zone or a path for them.
"""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from types import FunctionType
from typing import Any

from scheduler.sdk.definitions.expansion import GroupArgument
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.outputs import XComArg
from scheduler.sdk.operators.branching import BranchPythonOperator, ShortCircuitOperator
from scheduler.sdk.operators.python import PythonOperator
from scheduler.task_runner.plain_shell import has_own_jinja, may_use

SAFE = frozenset(
    ["boto3", "botocore", "numpy", "pandas", "pyarrow", "pyarrow.parquet", "requests", "sqlalchemy", "yaml"]
)
_KINDS = PythonOperator, BranchPythonOperator, ShortCircuitOperator
# The instructions that a function's opening and its import statements compile to.
_OPENING = "RESUME", "NOP", "MAKE_CELL", "COPY_FREE_VARS", "RETURN_GENERATOR", "EXTENDED_ARG"
_IMPORTING = (
    "LOAD_CONST",
    "LOAD_SMALL_INT",
    "IMPORT_NAME",
    "IMPORT_FROM",
    "STORE_FAST",
    "STORE_DEREF",
    "SWAP",
    "POP_TOP",
)


@cache
def warm_imports(task: BaseOperator) -> tuple[str, ...]:
    given = task.shared_arguments if isinstance(task, MappedOperator) else vars(task)
    function = given.get("python_callable")
    if task.operator_class not in _KINDS or not isinstance(function, FunctionType):
        return ()
    wanted = dict.fromkeys(name for name in _safe_imports(function) if name not in sys.modules)
    return tuple(wanted) if wanted and _runs_first(task, given) else ()


def _safe_imports(function: FunctionType) -> Iterator[str]:
    steps = list(takewhile(lambda step: step.opname in _OPENING + _IMPORTING, dis.get_instructions(function)))
    steps = [step for step in steps if step.opname not in _OPENING]
    for level, step in zip(steps, steps[2:], strict=False):
        if step.opname != "IMPORT_NAME":
            continue
        package = step.argval.partition(".")[0]
        if level.argval or not (package in SAFE or package in sys.stdlib_module_names) or not _is_installed(package):
            return
        if package in SAFE:
            yield step.argval if step.argval in SAFE else package


def _is_installed(package: str) -> bool:
    """A file of the project may have the same name."""
    spec = None if package in sys.modules else find_spec(package)
    origin = (spec and spec.origin) or ""
    places = (
        "built-in",
        "frozen",
        *(sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")),
    )
    return package in sys.modules or origin.startswith(places)


def _runs_first(task: BaseOperator, given: dict[str, Any]) -> bool:
    """Say whether the function is the first of the user's code to run in an attempt."""
    has_replaced_methods = any(callable(getattr(type(task), name, None)) for name in vars(task))
    if has_replaced_methods or task.pre_execute_hook or task.on_execute_callback or not task.dag:
        return False
    values = [given.get(name) for name in PythonOperator.template_fields]
    values += task.mapped_over.inputs if task.mapped_over else ()
    return not (has_own_jinja(task.dag) or given.get("templates_exts") or task.template_ext) and _is_data(values)


def _is_data(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(_is_data, value.values() if isinstance(value, dict) else value))
    if isinstance(value, str):
        return "{" not in value or not may_use(value, {"dag", "task"})
    return isinstance(value, int | float | range | date | timedelta | XComArg | GroupArgument | None)
