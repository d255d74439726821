"""`airflow.utils.timezone`."""

from datetime import UTC, date, datetime, tzinfo
from typing import Any

import pendulum

from scheduler.sdk import arguments

utc = pendulum.UTC


def utcnow() -> datetime:
    return datetime.now(utc)


def aware_datetime(*args: Any, **kwargs: Any) -> datetime:
    kwargs.setdefault("tzinfo", utc)
    return datetime(*args, **kwargs)


def parse(string: str, timezone: Any = None) -> Any:
    return pendulum.parse(string, tz=timezone or utc, strict=False)


def is_localized(value: datetime) -> bool:
    return value.utcoffset() is not None


def is_naive(value: datetime) -> bool:
    return value.utcoffset() is None


def make_aware(value: datetime, timezone: tzinfo | None = None) -> datetime:
    if is_localized(value):
        raise ValueError(f"make_aware takes a datetime with no zone, not {value}")
    if localize := getattr(timezone, "localize", None):  # pytz's zones can't simply be attached
        localized: datetime = localize(value)
        return localized
    return value.replace(tzinfo=timezone or utc, fold=1)


def coerce_datetime(value: datetime | None, tz: tzinfo | None = None) -> datetime | None:
    return value and pendulum.instance(value if is_localized(value) else make_aware(value, tz))


def make_naive(value: datetime, timezone: tzinfo | None = None) -> datetime:
    return arguments.in_utc(value).astimezone(timezone or UTC).replace(tzinfo=None)


def convert_to_utc(value: date | None) -> datetime | None:
    aware = arguments.instant("the value", value)
    return aware and pendulum.instance(arguments.in_utc(aware))
