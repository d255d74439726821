"""An XCom's value as JSON text. Values that JSON lacks are tagged, and come back as they went in."""

import dataclasses
import importlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import pendulum

from scheduler.sdk.exceptions import FailTask

RETURN_VALUE = "return_value"  # the key of what a task returns
DAG_MODULE_PREFIX = "dag_file_"
_TAG = "__minisched__"


def _zoned(parts: list[str]) -> datetime:
    return pendulum.instance(datetime.fromisoformat(parts[0])).in_timezone(parts[1])


def _field_names(kind: type) -> list[str] | None:
    """Return the fields of a dataclass, an attrs class or a pydantic model, and none for any other class."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    if hasattr(kind, "__attrs_attrs__"):
        return [field.name for field in kind.__attrs_attrs__]
    return list(kind.__pydantic_fields__) if hasattr(kind, "__pydantic_fields__") else None


def _fields_of(value: Any) -> dict[str, Any] | None:
    names = _field_names(type(value))
    return None if names is None else {name: getattr(value, name) for name in names}


def _find_class(module: str, name: str) -> type:
    """A DAG file's module is named after its path, which differs among machines. Any loaded DAG file will do."""
    in_dag_file = module.startswith(DAG_MODULE_PREFIX)
    if not in_dag_file:
        with suppress(ImportError):
            importlib.import_module(module)
    # By walking all classes, since one that was made inside a `@dag` function can't be reached by name.
    todo: list[type] = [object]
    while todo:
        kind = todo.pop()
        if kind.__qualname__ == name and _field_names(kind) is not None:
            found_in = kind.__module__
            if found_in == module or (in_dag_file and found_in.startswith(DAG_MODULE_PREFIX)):
                return kind
        todo += type.__subclasses__(kind)
    raise FailTask(
        f"an XCom holds a {name}, and no such class is defined here. Define it in a module that both tasks import."
    )


def _rebuilt(parts: list[Any]) -> Any:
    module, name, fields = parts
    kind: Any = _find_class(module, name)
    if hasattr(kind, "model_validate"):
        return kind.model_validate(fields, by_name=True)
    made = object.__new__(kind)  # its constructor has run once, and may not take all the fields
    for field, value in fields.items():
        object.__setattr__(made, field, value)
    return made


# By tag: the type, how it is written, and how it is read. The first type that fits is taken.
_KINDS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "pendulum_date": (pendulum.Date, date.isoformat, lambda text: pendulum.Date.fromisoformat(text)),
    "date": (date, date.isoformat, date.fromisoformat),
    "timedelta": (timedelta, lambda value: value.total_seconds(), lambda seconds: timedelta(seconds=seconds)),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "tuple": (tuple, list, tuple),
    "set": (set, list, set),
    "frozenset": (frozenset, list, frozenset),
}
_READERS: dict[str, Callable[[Any], Any]] = {"pendulum": _zoned, "dict": dict, "object": _rebuilt}
_READERS["zoned"] = lambda parts: datetime.fromisoformat(parts[0]).astimezone(ZoneInfo(parts[1]))
_READERS |= {tag: read for tag, (_, _, read) in _KINDS.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        if _TAG in value:
            return {_TAG: "dict", "value": [[key, _plain(item)] for key, item in value.items()]}
        return {
            key if isinstance(key, str | int | float | None) else str(key): _plain(item) for key, item in value.items()
        }
    if isinstance(value, pendulum.DateTime) and isinstance(value.tzinfo, pendulum.Timezone):
        return {_TAG: "pendulum", "value": [value.isoformat(), value.timezone_name]}
    if isinstance(value, datetime) and isinstance(value.tzinfo, ZoneInfo) and value.tzinfo.key:
        return {_TAG: "zoned", "value": [value.isoformat(), value.tzinfo.key]}
    if (fields := _fields_of(value)) is not None:
        return {_TAG: "object", "value": [type(value).__module__, type(value).__qualname__, _plain(fields)]}
    for tag, (kind, write, _) in _KINDS.items():
        if isinstance(value, kind):
            return {_TAG: tag, "value": _plain(write(value))}
    if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        return _plain(value.item())
    raise FailTask(
        f"an XCom can't hold a {type(value).__name__}. Return JSON values or dates, write the data somewhere and "
        "return its path, or set do_xcom_push=False."
    )


def encode(value: Any) -> str:
    return json.dumps(_plain(value), separators=(",", ":"))


def decode(text: str) -> Any:
    return json.loads(text, object_hook=lambda item: _READERS[item[_TAG]](item["value"]) if _TAG in item else item)
