"""Instants and windows, and how people type them. Everything is held in UTC."""

import re
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from scheduler.common.errors import Invalid

TICK = timedelta(microseconds=1)
DAY = timedelta(days=1)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
YEARS = range(1900, 3000)

_TYPED = re.compile(
    r"""(?: (?P<year>\d{4}) [-/.] (?P<month>\d\d?) [-/.] (?P<day>\d\d?) | (?P<packed>\d{8}) )
        (?: (?:T|\s+) (?P<time> \d\d?:\d\d (?::\d\d (?:[.,]\d+)? )? | \d{4} | \d{6} )
            \s* (?P<zone> Z | UTC | GMT | [+-]\d\d (?::?\d\d)? )? )?""",
    re.VERBOSE | re.ASCII,
)


class Window(NamedTuple):
    """Time from a start up to, but not including, an end. A window's start is its logical date."""

    start: datetime
    end: datetime

    def joined(self, other: "Window") -> "Window":
        return Window(min(self.start, other.start), max(self.end, other.end))


class DateRange(NamedTuple):
    """Logical dates, with both ends in."""

    first: datetime
    last: datetime


ALL_TIME = Window(datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC))


class TypedDate(NamedTuple):
    at: datetime
    bare: bool = False  # typed without a time of day


def utcnow() -> datetime:
    return datetime.now(UTC)


def parse_date(text: str) -> TypedDate:
    """Read a date typed year first. Without an offset it is UTC."""
    at, bare = as_typed(text)
    return TypedDate(at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC), bare)


def as_typed(text: str) -> tuple[datetime, bool]:
    """Return the datetime with the offset that was typed, if any, and whether it lacks a time of day."""
    typed = _TYPED.fullmatch(" ".join(text.upper().split()))
    if not typed:
        examples = "as in 2026-10-01 or 2026-10-01T06:00:00+02:00"
        raise Invalid(f"{text!r} is ambiguous or not a date. Give year, month and day in that order, {examples}.")
    day = typed["packed"] or f"{typed['year']}{typed['month']:0>2}{typed['day']:0>2}"
    time = re.sub(r"^\d:", r"0\g<0>", typed["time"] or "00:00")
    zone = re.sub("UTC|GMT", "Z", typed["zone"] or "")
    try:
        at = datetime.fromisoformat(f"{day}T{time}{zone}")
    except ValueError as error:
        raise Invalid(f"{text!r} is not a date: {error}. The order is year, month, day.") from None
    if at.year not in YEARS:
        raise Invalid(f"{text!r} is not a date: it must begin with a year from {YEARS[0]} to {YEARS[-1]}.")
    return at, typed["time"] is None


def whole_seconds(at: datetime | None) -> datetime | None:
    """Cut a measured instant for printing. A logical date names a run, and is never cut."""
    return at and at.replace(microsecond=0)
