"""Checks on the values that a DAG file passes in. Each error names the argument and what it takes."""

import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from types import FrameType
from typing import Any

import pendulum

from scheduler.common.errors import Invalid, suggest
from scheduler.common.instants import YEARS, parse_date
from scheduler.common.limits import ID_LENGTH, LARGEST_NUMBER
from scheduler.sdk import host

SEE_DOCS = "See docs/airflow.md for what is supported."


def identifier(name: str, value: Any) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"[\w.-]+", value) and len(value) <= ID_LENGTH):
        raise Invalid(f"{name} is {value!r}. It takes up to {ID_LENGTH} letters, digits, dashes, dots and underscores.")
    return value


def whole(name: str, value: Any, least: int) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d+\s*", value):
        value = int(value)  # as read from the environment or a variable
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= LARGEST_NUMBER:
        raise Invalid(f"{name} is {value!r}. It takes a whole number, from {least:,} to {LARGEST_NUMBER:,}.")
    return value


def flag(name: str, value: Any) -> bool:
    if value not in (True, False, None):
        raise Invalid(f"{name} is {value!r}. It takes True or False.")
    return bool(value)


def choice(name: str, value: Any, choices: Collection[str]) -> str:
    if value not in choices:
        hint = suggest(str(value), map(str, choices)) or f" It takes one of: {', '.join(choices)}."
        raise Invalid(f"{name} {value!r} is unknown.{hint}")
    return str(value)


def duration(name: str, value: Any) -> timedelta:
    seconds = value.total_seconds() if isinstance(value, timedelta) else value
    if isinstance(seconds, bool) or not isinstance(seconds, int | float) or not 0 <= seconds <= LARGEST_NUMBER:
        raise Invalid(f"{name} is {value!r}. It takes a timedelta or a number of seconds, from zero to 30 years.")
    return timedelta(seconds=seconds)


def mapping(name: str, value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise Invalid(f"{name} is {value!r}. It takes a dict.")
    return dict(value or {})


def one_or_many(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def merge_defaults(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Merge `default_args`, of which the later win. Their `params` are merged key by key."""
    merged: dict[str, Any] = {}
    for layer in layers:
        params = mapping("params", merged.get("params")) | mapping("params", layer.get("params"))
        merged |= layer
        if params:
            merged["params"] = params
    return merged


def instant(name: str, value: Any) -> datetime | None:
    """Return an aware datetime that keeps its zone. A naive one is UTC."""
    if value is None:
        return None
    if isinstance(value, str):
        value = parse_date(value).at
    if not isinstance(value, date):
        raise Invalid(f"{name} is {value!r}. It takes a datetime.")
    if not isinstance(value, datetime):
        value = datetime(value.year, value.month, value.day)
    if value.year < YEARS[0]:
        raise Invalid(f"{name} is {value}. It takes a date from {YEARS[0]} on.")
    if value.year > YEARS[-1]:
        return datetime(YEARS[-1], 1, 1, tzinfo=UTC)  # datetime.max and the like, which mean "never"
    aware: datetime = value if value.tzinfo else value.replace(tzinfo=UTC)
    return aware


def in_utc(value: datetime) -> datetime:
    """Return a plain datetime, whose arithmetic is exact whatever library made the value."""
    plain = datetime(*value.timetuple()[:6], value.microsecond, tzinfo=UTC)
    return plain - (value.utcoffset() or timedelta())


def zone_name(value: datetime | None) -> str | int:
    """Return the name of the value's zone, or its offset in seconds if that never changes."""
    if value is None or value.tzinfo is None:
        return "UTC"
    zone = value.tzinfo
    if (fixed := zone.utcoffset(None)) is not None:
        return int(fixed.total_seconds()) or "UTC"
    # zoneinfo and pendulum, pytz, and dateutil each keep the name somewhere else.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or getattr(zone, "_filename", "")
    try:
        return pendulum.timezone(str(name).rpartition("zoneinfo/")[2]).name
    except (ValueError, KeyError, OSError):
        raise Invalid(f'The time zone {zone!r} has no name. Use one such as ZoneInfo("Europe/Berlin").') from None


def refuse_others(
    owner: str,
    given: Mapping[str, Any],
    *,
    known: Collection[str] = (),
    harmless: Collection[str] = (),
    off: Collection[str] = (),
) -> None:
    """Let pass what is `harmless`, and features that are switched `off`. Refuse all else, suggesting a `known` name."""
    for name, value in given.items():
        if name in off:
            if name == "executor" and value:
                _check_executor(owner, str(value))
            elif value:
                raise Invalid(f"{owner} has {name}={value!r}, which minisched doesn't support. {SEE_DOCS}")
        elif name not in harmless:
            raise Invalid(f"{owner} takes no argument {name!r}.{suggest(name, [*known, *harmless])} {SEE_DOCS}")


def _check_executor(owner: str, name: str) -> None:
    in_use = host.settings().executor
    if not name.lower().endswith(f"{in_use}executor") and name.lower() != in_use:
        raise Invalid(f"{owner} has executor={name!r}, and all tasks here run on the {in_use} executor. {SEE_DOCS}")


def declared_at() -> tuple[str, int]:
    """Return the file and line of the top-level statement that is running."""
    frame: FrameType = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def called_at() -> tuple[str, int]:
    """Return the file and line of the user's call that is making an object."""
    frame: FrameType = sys._getframe()
    while frame.f_back and (
        frame.f_code.co_name == "__init__" or frame.f_globals.get("__name__", "").startswith("scheduler.")
    ):
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_lineno


def patterns(name: str, given: Any) -> list[str]:
    items = (
        [given] if isinstance(given, str | os.PathLike) or not isinstance(given, Iterable | None) else list(given or ())
    )
    if not all(isinstance(item, str | os.PathLike) and os.fspath(item).strip() for item in items):
        raise Invalid(f'{name} is {given!r}. It takes paths or patterns, as in ["dbt/models/**"].')
    return [os.fspath(item).strip() for item in items]
