"""The instants at which a cron expression fires.

croniter reads the fields and finds the days. Times of day are laid out here, because croniter is slow
over long ranges and fires twice in the hour that a clock change repeats.
"""

import calendar
import re
from bisect import bisect_left
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache

from croniter import CroniterBadDateError, CroniterError, croniter

from scheduler.common.errors import Invalid, suggest

DAY_SECONDS = 86400
PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_LAST_WEEKDAY = re.compile(r"(?<![^ ,])lw(?![^ ,])")  # which croniter lacks
_EPOCH_DAY = date(1970, 1, 1).toordinal()


@lru_cache(maxsize=1024)
def normalise(text: str) -> str:
    """Return five fields that mean what the writer meant, or refuse."""
    folded = text.strip().lower()
    fields = PRESETS.get(folded, folded).split()
    if len(fields) != 5:
        hint = suggest(folded, [*PRESETS, "@once"]) if len(fields) == 1 else ""
        cron = "five cron fields (minute hour day month weekday)"
        raise Invalid(f"schedule {text!r} is neither a preset nor {cron}.{hint}")
    if any(re.search(r"(^|,)[rh]($|[(/,])", field) for field in fields):
        raise Invalid(f"schedule {text!r} asks for a random time, which would move its windows. Name the time.")
    if any(_LAST_WEEKDAY.search(field) for field in fields[:2] + fields[3:]):
        raise Invalid(f"schedule {text!r} has LW out of place. It goes in the third field, the day of the month.")
    # croniter reads a range of one value, such as 5-5, as "every".
    expression = re.sub(r"\b0*(\w+)-0*\1\b(/\d+)?", r"\1", " ".join(fields))
    try:
        croniter(_LAST_WEEKDAY.sub("l", expression), datetime(2000, 1, 1)).get_next(datetime)
    except CroniterBadDateError:
        raise Invalid(f"schedule {text!r} names a date that never comes. Check its day and month.") from None
    except (CroniterError, ValueError) as error:
        raise Invalid(f"schedule {text!r} is not valid cron: {error}") from None
    return expression


@lru_cache(maxsize=4096)
def _days_of_month(day_fields: str, year: int, month: int) -> frozenset[int]:
    if day_fields == "* * *":
        return frozenset(range(1, 32))
    if _LAST_WEEKDAY.search(day_fields):
        of_month, months, weekdays = day_fields.split()
        if not _days_of_month(f"1 {months} *", year, month):
            return frozenset()
        last = max(day for week in calendar.Calendar().monthdayscalendar(year, month) for day in week[:5])
        day_fields = f"{_LAST_WEEKDAY.sub(str(last), of_month)} {months} {weekdays}"
    walk = croniter(f"0 0 {day_fields}", datetime.fromordinal(date(year, month, 1).toordinal() - 1))
    days = set()
    while ((day := walk.get_next(datetime)).year, day.month) == (year, month):
        days.add(day.day)
    return frozenset(days)


class Cron:
    """Days count from 1970-01-01, and instants are seconds since then."""

    def __init__(self, expression: str, zone: tzinfo) -> None:
        self._day_fields = expression.split(" ", 2)[2]
        fields = zip(croniter(_LAST_WEEKDAY.sub("l", expression)).expanded, (60, 24), strict=False)
        minutes, hours = (range(size) if values == ["*"] else list(map(int, values)) for values, size in fields)
        self._times = [hour * 3600 + minute * 60 for hour in sorted(hours) for minute in sorted(minutes)]
        self.most_in_a_day = len(self._times)
        self._every_hour = len(set(hours)) == 24
        self._zone = zone
        self.is_in_utc = zone.utcoffset(None) == timedelta()
        self._local_day = lru_cache(maxsize=4)(self._lay_out)

    def utc_day(self, day: int) -> set[int]:
        start = day * DAY_SECONDS
        if self.is_in_utc:
            return {start + time for time in self._times} if self.fires_on(day) else set()
        found: set[int] = set()
        for instants in map(self._local_day, (day - 1, day, day + 1)):
            found.update(instants[bisect_left(instants, start) : bisect_left(instants, start + DAY_SECONDS)])
        return found

    def fires_on(self, day: int) -> date | None:
        on = date.fromordinal(day + _EPOCH_DAY)
        return on if on.day in _days_of_month(self._day_fields, on.year, on.month) else None

    def _lay_out(self, day: int) -> list[int]:
        if not (on := self.fires_on(day)):
            return []

        def instant(time: int, fold: int) -> int:
            hour, minute = divmod(time // 60, 60)
            return int(datetime(on.year, on.month, on.day, hour, minute, tzinfo=self._zone, fold=fold).timestamp())

        midnight, last_minute = instant(0, 0), DAY_SECONDS - 60
        if instant(last_minute, 1) - midnight == last_minute:
            return [midnight + time for time in self._times]
        found = set()
        for time in self._times:
            # The two readings differ at a clock change: in order if the time repeats, reversed if it is skipped.
            first, second = instant(time, 0), instant(time, 1)
            if not self._every_hour:
                found.add(max(first, second))
            elif first <= second:
                found |= {first, second}
        return sorted(found)
