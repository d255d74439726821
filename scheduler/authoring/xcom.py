"""An XCom's value as JSON text. Values that JSON lacks are tagged, and come back as they went in."""

import json
from collections.abc import Callable, Mapping
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import pendulum

from scheduler.authoring.exceptions import FailTask

_TAG = "__minisched__"


def _zoned(parts: list[str]) -> datetime:
    return pendulum.instance(datetime.fromisoformat(parts[0])).in_timezone(parts[1])


# By tag: the type, how it is written, and how it is read. The first type that fits is taken.
_KINDS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "datetime": (datetime, datetime.isoformat, datetime.fromisoformat),
    "date": (date, date.isoformat, date.fromisoformat),
    "timedelta": (timedelta, lambda value: value.total_seconds(), lambda seconds: timedelta(seconds=seconds)),
    "decimal": (Decimal, str, Decimal),
    "uuid": (UUID, str, UUID),
    "tuple": (tuple, list, tuple),
    "set": (set, list, set),
    "frozenset": (frozenset, list, frozenset),
}
_READERS: dict[str, Callable[[Any], Any]] = {"pendulum": _zoned, "dict": dict}
_READERS |= {tag: read for tag, (_, _, read) in _KINDS.items()}


def _plain(value: Any) -> Any:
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
