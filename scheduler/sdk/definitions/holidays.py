"""Reads `holidays=` into the days that a schedule leaves out."""

from collections.abc import Container, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime, time, tzinfo
from typing import Any

from scheduler.common.errors import Invalid, suggest
from scheduler.common.instants import TICK, as_typed, utcnow
from scheduler.core.model.spec import ScheduleSpec
from scheduler.timetables.points import zone_of

_FIRST_YEAR, _YEARS_AHEAD = 1990, 10


def without_holidays(schedule: ScheduleSpec, given: Any, start_date: datetime | None) -> ScheduleSpec:
    if schedule.kind not in ("cron", "delta", "calendar"):
        raise Invalid("holidays needs a schedule that follows a rule: cron text, a timedelta or a relativedelta.")
    is_list = isinstance(given, Iterable) and not isinstance(given, str) and not _is_calendar(given)
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)  # so that every reading of the file gives the same label
    days: set[date] = set()
    names = []
    wanted = range(min(_FIRST_YEAR, start_date.year if start_date else _FIRST_YEAR), utcnow().year + _YEARS_AHEAD + 1)
    known = wanted  # the years that all the calendars have
    for item in given if is_list else [given]:
        if isinstance(item, str) and item.strip()[:1].isdigit():
            days.add(_day_of(as_typed(item)[0], zone_of(schedule)))
        elif isinstance(item, date) and item == item:  # pandas' NaT is not equal to itself
            days.add(_day_of(item, zone_of(schedule)))
        elif isinstance(item, str) or _is_calendar(item):
            calendar = _calendar(item) if isinstance(item, str) else item
            days.update(_days_in(calendar, _years_in(calendar, wanted)))
            known = _years_in(calendar, known)
            names.append(item.strip().upper() if isinstance(item, str) else type(item).__name__)
        else:
            raise Invalid(f'holidays has {item!r}. It takes a code such as "US", "DE-BY" or "NYSE", or dates.')
    label = " ".join([f"{schedule.label} except", *names, "holidays"])
    schedule = replace(schedule, label=label, holidays=" ".join(map(date.isoformat, sorted(days))))
    if not names:
        return schedule
    first, after_last = (datetime(year, 1, 1, tzinfo=UTC) for year in (known.start, known.stop))
    return replace(schedule, known_from=first, known_until=after_last - TICK)


def _day_of(given: date, zone: tzinfo) -> date:
    """A midnight names its own day, in whatever zone. Any other instant falls on a day of the DAG's."""
    if isinstance(given, datetime) and given.tzinfo and given.time() != time():
        given = given.astimezone(zone)
    return date(given.year, given.month, given.day)


def _years_in(calendar: Any, among: range) -> range:
    return range(max(among.start, calendar.start_year), min(among.stop, calendar.end_year + 1))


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
    name, _, part = map(str.strip, code.partition("-"))
    is_market = len(name) > 2 and name in holidays.list_supported_financial()
    make = holidays.financial_holidays if is_market else holidays.country_holidays
    try:
        whole = make(name)
    except (NotImplementedError, TypeError):
        codes = [*holidays.list_supported_countries(), *holidays.list_supported_financial()]
    else:
        if not part:
            return whole
        for subdivision in (*whole.subdivisions, *whole.subdivisions_aliases):
            if _words(subdivision) == _words(part):
                return make(name, subdiv=subdivision)
        codes = [f"{name}-{each}" for each in whole.subdivisions]
    hint = suggest(code, codes) or ' It takes a code such as "US", "DE-BY" or "NYSE".'
    raise Invalid(f"holidays={text!r} is no country, subdivision or market that is known.{hint}")


def _words(name: str) -> list[str]:
    return name.upper().replace("-", " ").split()
