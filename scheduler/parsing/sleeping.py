"""Whether a task sleeps in its process between pokes, and whether it would lose anything without that process."""

import dis
from collections.abc import Iterator
from datetime import date, time, timedelta
from pathlib import PurePath
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any, Literal

from scheduler.parsing.lint.texts import arguments_of
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.operators.sensors import BaseSensorOperator

_UNCHANGING = NoneType, str, bytes, int, float, date, time, timedelta, PurePath, frozenset, RuntimeValue
_CODE = ModuleType, BuiltinFunctionType, type
_CHANGES = {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR"}


def sleeping(task: BaseOperator) -> Literal["no", "may", "must"]:
    kind, given = task.operator_class, arguments_of(task)
    if not issubclass(kind, BaseSensorOperator) or given.get("mode") == "reschedule" or given.get("deferrable"):
        return "no"
    if not kind.is_as_built_in(given):
        return "must"
    if kind.is_settled_by_engine:
        return "no"
    kwargs = given.get("op_kwargs")
    values = (
        given.get("python_callable"),
        *(given.get("op_args") or ()),
        *(kwargs.values() if isinstance(kwargs, dict) else ()),
    )
    return "may" if _keeps_nothing(values, set()) else "must"


def _keeps_nothing(value: Any, seen: set[int]) -> bool:
    """When in doubt, it keeps something."""
    if type(value) is tuple:
        return all(_keeps_nothing(item, seen) for item in value)
    if type(value) is not FunctionType:
        return issubclass(type(value), (*_UNCHANGING, *_CODE)) or type(value).__module__ == "logging"
    if id(value) in seen or value.__code__.co_filename.startswith("<frozen"):
        return True
    seen.add(id(value))
    steps = [step for code in _codes(value.__code__) for step in dis.get_instructions(code)]
    names = [value.__globals__.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]
    held = *(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()
    cells = (cell.cell_contents for cell in value.__closure__ or ())
    return _CHANGES.isdisjoint(step.opname for step in steps) and _keeps_nothing((*names, *held, *cells), seen)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _codes(inner)
