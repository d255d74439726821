"""An XCom's value as JSON text. Values that JSON lacks are tagged, and come back as they went in.

A subclass is written as its base only where the base holds all of its value.
"""

import dataclasses
import importlib
import json
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from contextvars import ContextVar
from datetime import MAXYEAR, MINYEAR, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import pendulum

from scheduler.common.errors import Invalid
from scheduler.sdk.arguments import zone_name
from scheduler.sdk.exceptions import FailTask

RETURN_VALUE = "return_value"  # the key of what a task returns
DAG_MODULE_PREFIX = "dag_file_"
_TAG = "__minisched__"
_PANDAS_MISSING = "NaTType", "NAType"
FRAMES = {"pandas.DataFrame", "pandas.Series", "polars.DataFrame", "polars.Series", "pyarrow.Table"}
_STORED = "stored"  # the tag of what is in the storage
Keep = Callable[[str, Any], Any]  # puts a frame there, and returns what stands for it
_keep: ContextVar[Keep | None] = ContextVar("keep", default=None)


def _field_names(kind: type) -> list[str] | None:
    """Return the fields of a dataclass, an attrs class or a pydantic model, and none for any other class."""
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    if hasattr(kind, "__attrs_attrs__"):
        return [field.name for field in kind.__attrs_attrs__]
    return list(kind.__pydantic_fields__) if hasattr(kind, "__pydantic_fields__") else None


def _fields_of(value: Any) -> dict[str, Any] | None:
    names = _field_names(type(value))
    if names is None:
        return None
    return {name: getattr(value, name) for name in names} | (getattr(value, "__pydantic_extra__", None) or {})


def find_class(module: str, name: str, base: type = object) -> Any:
    """A DAG file's module is named after its path, which differs among machines. Any loaded DAG file will do."""
    in_dag_file = module.startswith(DAG_MODULE_PREFIX)
    if not in_dag_file:
        with suppress(ImportError):
            importlib.import_module(module)
    if found := getattr(sys.modules.get(module), name, None):
        return found
    # By walking all classes, since one that was made inside a `@dag` function can't be reached by name.
    todo = [base]
    while todo:
        kind = todo.pop()
        if kind.__qualname__ == name and (
            kind.__module__ == module or (in_dag_file and kind.__module__.startswith(DAG_MODULE_PREFIX))
        ):
            return kind
        todo += type.__subclasses__(kind)
    return None


def _rebuilt(parts: list[Any]) -> Any:
    module, name, fields = parts
    kind = find_class(module, name)
    if not isinstance(kind, type) or _field_names(kind) is None:
        raise FailTask(
            f"an XCom holds a {name}, and no such class is defined here. Define it where both tasks import it."
        )
    if hasattr(kind, "model_validate"):
        return kind.model_validate(
            fields["root"] if getattr(kind, "__pydantic_root_model__", False) else fields, by_name=True
        )
    made: Any = object.__new__(kind)  # its constructor has run once, and may not take all the fields
    for field, value in fields.items():
        object.__setattr__(made, field, value)
    return made


def _pendulum(parts: list[Any]) -> datetime:
    text, zone = parts
    at = pendulum.instance(datetime.fromisoformat(text), tz=None)
    return at.in_timezone(zone) if zone else at


def _with_nanoseconds(parts: list[Any]) -> Any:
    coarse, nanoseconds = parts
    return importlib.import_module("pandas").Timedelta(nanoseconds, "ns") + coarse


def _numpy_time(parts: list[Any]) -> Any:
    count, dtype = parts
    return importlib.import_module("numpy").int64(count).astype(dtype)


def _object_path(fields: dict[str, Any]) -> Any:
    return importlib.import_module("scheduler.sdk.execution.object_paths").ObjectStoragePath.deserialize(fields)


# By tag: the type, how it is written, and how it is read. The first type that fits is taken.
_KINDS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "pendulum_date": (pendulum.Date, date.isoformat, pendulum.Date.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "tuple": (tuple, list, tuple),
    "set": (set, list, set),
    "frozenset": (frozenset, list, frozenset),
}
_READERS: dict[str, Callable[[Any], Any]] = {
    "dict": dict,
    "object": _rebuilt,
    "datetime": datetime.fromisoformat,
    "zoned": lambda parts: datetime.fromisoformat(parts[0]).astimezone(ZoneInfo(parts[1])),
    "pendulum": _pendulum,
    "timedelta": lambda seconds: timedelta(seconds=seconds),
    "long_timedelta": lambda parts: timedelta(*parts),
    "duration": lambda parts: pendulum.Duration(**parts),
    "nanoseconds": _with_nanoseconds,
    "numpy_time": _numpy_time,
    "object_path": _object_path,
    **{tag: read for tag, (_, _, read) in _KINDS.items()},
}


def _tagged(tag: str, value: Any) -> dict[str, Any]:
    return {_TAG: tag, "value": value}


def form_of(value: Any) -> str:
    return f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}"


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return _plain(value.value)
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        return _plain_mapping(value)
    kind = type(value)
    if (form := form_of(value)) in FRAMES and (keep := _keep.get()):
        return _tagged(_STORED, keep(form, value))
    if form == "scheduler.ObjectStoragePath":
        return _tagged("object_path", _plain(value.serialize()))
    if kind.__name__ in _PANDAS_MISSING and kind.__module__.startswith("pandas"):
        return None  # NaT is a datetime to Python, in the year 1
    if (fields := _fields_of(value)) is not None:
        return _tagged("object", [kind.__module__, kind.__qualname__, _plain(fields)])
    if isinstance(value, datetime):
        return _finer(_plain_datetime(value), getattr(value, "nanosecond", 0))
    if isinstance(value, timedelta):
        return _finer(_plain_timedelta(value), getattr(value, "nanoseconds", 0))
    for tag, (base, write, _) in _KINDS.items():
        if isinstance(value, base):
            return _tagged(tag, _plain(write(value)))
    if kind.__module__ == "numpy" and getattr(value, "ndim", None) == 0:
        item = value.item()
        if value.dtype.kind in "mM" and isinstance(item, int):  # a time that Python's types can't hold
            return _tagged("numpy_time", [item, value.dtype.name])
        if value.dtype.names:  # a record, whose `item()` would make such a time a bare number
            return _plain(tuple(value[name] for name in value.dtype.names))
        if type(item) is not kind:
            return _plain(item)
    remedy = "Return JSON values, dates, a data frame or a path to the data, or set do_xcom_push=False."
    raise FailTask(f"an XCom can't hold a {kind.__name__}. {remedy}")


def _plain_key(key: Any) -> str:
    if isinstance(key, Enum):
        return _plain_key(key.value)
    if isinstance(key, str):
        return key
    return json.dumps(key) if isinstance(key, int | float | None) else str(key)


def _plain_mapping(value: Mapping[Any, Any]) -> dict[str, Any]:
    plain = {}
    for key, item in value.items():
        if (text := _plain_key(key)) in plain:
            raise FailTask(f"an XCom's keys are text, and two keys of one dict are both {text!r:.60}. Rename one.")
        plain[text] = _plain(item)
    return _tagged("dict", list(plain.items())) if _TAG in plain else plain


def _plain_datetime(value: datetime) -> dict[str, Any]:
    if not MINYEAR <= value.year <= MAXYEAR:
        raise FailTask(f"an XCom can't hold a date in the year {value.year}. Return it as text.")
    text, zone = datetime.isoformat(value), None
    with suppress(Invalid):  # a zone with no name is kept as its offset
        if value.tzinfo and isinstance(name := zone_name(value), str):
            zone = name
    if isinstance(value, pendulum.DateTime):
        return _tagged("pendulum", [text, zone])
    if zone and (zone != "UTC" or isinstance(value.tzinfo, ZoneInfo)):
        return _tagged("zoned", [text, zone])
    return _tagged("datetime", text)


def _plain_timedelta(value: timedelta) -> dict[str, Any]:
    if type(value) is pendulum.Duration:  # its months and days count on the calendar
        parts = {unit: getattr(value, unit) for unit in ("years", "months", "weeks", "seconds", "microseconds")}
        return _tagged("duration", parts | {"days": value.remaining_days})
    if isinstance(value, pendulum.Duration):  # one instant less another, whose parts are signed in pendulum's own way
        exact = timedelta(seconds=value.total_seconds())
    else:
        exact = timedelta(value.days, value.seconds, value.microseconds)
    if abs(exact.days) < 10_000:  # a float has room for its microseconds
        return _tagged("timedelta", exact.total_seconds())
    return _tagged("long_timedelta", [exact.days, exact.seconds, exact.microseconds])


def _finer(coarse: dict[str, Any], nanoseconds: int) -> dict[str, Any]:
    """Add what is less than a microsecond, which only pandas' types can give back."""
    return _tagged("nanoseconds", [coarse, rest]) if (rest := nanoseconds % 1000) else coarse


def encode(value: Any, keep: Keep | None = None) -> str:
    before = _keep.set(keep)
    try:
        return json.dumps(_plain(value), separators=(",", ":"))
    finally:
        _keep.reset(before)


def reference(stored: dict[str, Any]) -> str:
    return json.dumps(_tagged(_STORED, stored), separators=(",", ":"))


def decode(text: str, fetch: Callable[[Any], Any] = dict) -> Any:
    """`fetch` is given what stands for each value that is in the storage."""

    def read(item: dict[str, Any]) -> Any:
        return (fetch if item[_TAG] == _STORED else _READERS[item[_TAG]])(item["value"]) if _TAG in item else item

    return json.loads(text, object_hook=read)
