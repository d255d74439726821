"""Renders the templates. Every value is escaped, and every time is labelled with its zone."""

import json
import re
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

import cron_descriptor
import jinja2
import pendulum
from fastapi.responses import HTMLResponse

from scheduler.model.instants import utcnow
from scheduler.model.records import UNMAPPED, TaskInstance
from scheduler.model.spec import ScheduleSpec
from scheduler.web.words import as_html, as_text
from scheduler.wording import backfills, figures, waits

_CRON = cron_descriptor.Options(locale_code="en_US", use_24hour_time_format=True)


def when(at: datetime | None, *, seconds: bool = False) -> str:
    return "" if at is None else f"{at:%Y-%m-%d %H:%M}{f':{at:%S}' if seconds or at.second else ''} UTC"


def took(start: datetime | None, end: datetime | None) -> str:
    if start is None:
        return ""
    seconds = max(((end or utcnow()) - start).total_seconds(), 0)
    return f"{seconds:.2g}s" if 0.01 <= seconds < 9.5 and end else figures.duration(seconds) or ""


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


def dag_url(dag_id: str) -> str:
    return f"/dags/{quote(dag_id)}"


def run_url(dag_id: str, logical_date: datetime) -> str:
    return f"{dag_url(dag_id)}/runs/{logical_date.isoformat()}"  # not by its id, which may be any text


def query(**given: object) -> str:
    return "?" + urlencode({k: v.isoformat() if isinstance(v, datetime) else v for k, v in given.items() if v})


def log_query(task: TaskInstance, try_number: int | None = None) -> str:
    return query(task=task.task_id, index=task.map_index != UNMAPPED and str(task.map_index), attempt=try_number)


_pages = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
)
_pages.filters |= {
    "when": when,
    "prose": as_html,
    "text": as_text,
    "duration": figures.duration,
    "in_words": schedule_words,
}
_pages.filters |= {"warning": waits.warning, "reason": backfills.reason, "rate": backfills.rate}
_pages.filters |= {"number": "{:,}".format, "json": partial(json.dumps, ensure_ascii=False)}
_pages.globals |= {function.__name__: function for function in (took, dag_url, run_url, query, log_query, utcnow)}


def render(template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(_pages.get_template(template).render(values).encode(errors="backslashreplace"))
