"""Reads `holidays=` into the days that a schedule leaves out."""

from collections.abc import Container, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from scheduler.model.errors import Invalid, suggest
from scheduler.model.instants import TICK, parse_date, utcnow
from scheduler.model.spec import ScheduleSpec

_FIRST_YEAR, _YEARS_AHEAD = 1990, 10


def without_holidays(schedule: ScheduleSpec, given: Any, start_date: datetime | None) -> ScheduleSpec:
    if schedule.kind not in ("cron", "delta", "calendar"):
        raise Invalid("holidays needs a schedule that follows a rule: cron text, a timedelta or a relativedelta.")
    is_list = isinstance(given, Iterable) and not isinstance(given, str) and not _is_calendar(given)
    days: set[date] = set()
    names = []
    years = range(min(_FIRST_YEAR, start_date.year if start_date else _FIRST_YEAR), utcnow().year + _YEARS_AHEAD + 1)
    for item in given if is_list else [given]:
        if isinstance(item, date):
            days.add(date(item.year, item.month, item.day))
        elif isinstance(item, str) and item.strip()[:1].isdigit():
            days.add(parse_date(item).at.date())
        elif isinstance(item, str) or _is_calendar(item):
            calendar = _calendar(item) if isinstance(item, str) else item
            years = range(max(years.start, calendar.start_year), min(years.stop, calendar.end_year + 1))
            days.update(_days_in(calendar, years))
            names.append(item.strip().upper() if isinstance(item, str) else type(item).__name__)
        else:
            raise Invalid(f'holidays has {item!r}. It takes a code such as "US", "DE-BY" or "NYSE", or dates.')
    label = f"{schedule.label} except {' '.join(names)}{' ' * bool(names)}holidays"
    schedule = replace(schedule, label=label, holidays=" ".join(map(date.isoformat, sorted(days))))
    if not names:
        return schedule
    first, after_last = (datetime(year, 1, 1, tzinfo=UTC) for year in (years.start, years.stop))
    return replace(schedule, known_from=first, known_until=after_last - TICK)


def _is_calendar(item: object) -> bool:
    """One of the library's own objects is an empty dict until it is asked about a day."""
    return any(kind.__name__ == "HolidayBase" for kind in type(item).__mro__)


def _days_in(calendar: Container[date], years: range) -> Iterable[date]:
    ordinals = range(date(years.start, 1, 1).toordinal(), date(years.stop, 1, 1).toordinal())
    return (day for day in map(date.fromordinal, ordinals) if day in calendar)


def _calendar(text: str) -> Any:
    try:
        import holidays
    except ImportError:
        raise Invalid(f"holidays={text!r} needs a library. Install minisched with its `holidays` extra.") from None
    code = text.strip().upper().replace("_", "-")
    name, _, part = code.partition("-")
    is_market = len(name) > 2 and name in holidays.list_supported_financial()
    try:
        return (holidays.financial_holidays if is_market else holidays.country_holidays)(name, subdiv=part or None)
    except (NotImplementedError, TypeError):
        places = holidays.list_supported_countries() | holidays.list_supported_financial()
        codes = [f"{name}-{each}" for each in places[name]] if name in places else list(places)
        hint = suggest(code, codes) or ' It takes a code such as "US", "DE-BY" or "NYSE".'
        raise Invalid(f"holidays={text!r} is no country, subdivision or market that is known.{hint}") from None
