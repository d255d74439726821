"""A schedule in words. Only the web extra can import this."""

import re
from functools import lru_cache

import cron_descriptor
import pendulum

from scheduler.core.model.spec import ScheduleSpec

_CRON = cron_descriptor.Options(locale_code="en_US", use_24hour_time_format=True)


@lru_cache(maxsize=1024)
def _cron_words(cron: str) -> str:
    try:
        said = cron_descriptor.get_description(cron.upper(), _CRON)
    except cron_descriptor.FormatError:
        return f"Cron {cron}"
    is_daily = cron.endswith(" * * *") and re.fullmatch(r"At \d\d:\d\d", said)
    return f"Every day a{said[1:]}" if is_daily else said


def schedule_words(schedule: ScheduleSpec) -> str:
    zone = pendulum.timezone(schedule.zone).name
    zone = f"UTC{zone}" if zone[0] in "+-" else zone
    if schedule.holidays:
        return f"{schedule_words(schedule.rule)}, except on holidays"
    if schedule.listed is not None:
        return schedule.label or ""
    if schedule.cron:
        return f"{'; '.join(map(_cron_words, schedule.crons))} ({zone})"
    if schedule.seconds:
        return "Every " + re.sub(r"^1 (?=\w+$)", "", pendulum.duration(seconds=schedule.seconds).in_words("en"))
    if schedule.step:
        steps = (
            f"{n} {unit[:-1] if n == 1 else unit}" if unit[-1] == "s" else f"{unit} {n}" for unit, n in schedule.step
        )
        return f"Every {', '.join(steps)} ({zone})"
    if schedule.kind == "none" and schedule.label:
        return f"On updates to {schedule.label}"
    return "Once" if schedule.kind == "once" else "When triggered"
