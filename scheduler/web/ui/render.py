"""Renders the templates. Every value is escaped, and every time is labelled with its zone."""

import json
import secrets
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, tzinfo
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

import jinja2
import pendulum
from fastapi import Form, Query, Request
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from scheduler.actions import upkeep
from scheduler.actions.masking import masker
from scheduler.actions.workspace import Actor, Workspace
from scheduler.common import links
from scheduler.common.limits import LARGEST_NUMBER
from scheduler.common.messages import Message, RunName, counted
from scheduler.core.model.records import Run
from scheduler.core.model.spec import DagSpec, Json
from scheduler.web.ui import terminal
from scheduler.web.ui.words import as_html, as_text, dialog_of, query, target_of, when
from scheduler.web.under_path import rooted
from scheduler.wording import backfills, figures, lateness, waits
from scheduler.wording.schedules import schedule_words
from scheduler.wording.windows import cause

ROWS = 100  # on a page of DAGs, points or tasks
_ZONE_COOKIE = "minisched-zone"  # the page's script sets it: to "dag", or to a zone's name
PageNumber = Annotated[int, Query(ge=1, le=LARGEST_NUMBER // ROWS)]
Count = Annotated[int, Query(ge=1, le=2000)]
Text = Annotated[str, Form()]
Whole = Annotated[int, Form()]
Flag = Annotated[bool, Form()]


class Pages(NamedTuple):
    current: int
    last: int

    @classmethod
    def of(cls, total: int, wanted: int) -> "Pages":
        """A page past the end is the last one."""
        last = max(1, -(-total // ROWS))
        return cls(min(wanted, last), last)

    @property
    def rows(self) -> slice:
        return slice((self.current - 1) * ROWS, self.current * ROWS)


def zone_of(request: Request, spec: DagSpec | None = None) -> tzinfo:
    """Return the zone that the person has chosen to see a DAG's times in."""
    chosen = request.cookies.get(_ZONE_COOKIE, "UTC")
    if chosen == "dag":
        return pendulum.timezone(spec.schedule.zone) if spec else UTC
    with suppress(ValueError, OSError):
        return pendulum.timezone(chosen)
    return UTC


def url_of(run: Run) -> str:
    return links.run_url(run.dag_id, run.run_id, run.logical_date)


def took(start: datetime | None, end: datetime | None, now: datetime | None = None) -> str:
    if not (start and (until := end or now)):
        return ""
    return length(max((until - start).total_seconds(), 0), exactly=bool(end))


def length(seconds: float, *, exactly: bool = True) -> str:
    return figures.length(seconds) if exactly else figures.duration(seconds) or ""


@jinja2.pass_context
def _prose(context: jinja2.runtime.Context, message: Message) -> Markup:
    return as_html(_masked(context, message), context["zone"], can_change=context["can_change"])


@jinja2.pass_context
def _masked(context: jinja2.runtime.Context, value: Any) -> Any:
    """All that a person or a task wrote goes through this filter."""
    return value and context["masker"]().value(value)


_loader = jinja2.PackageLoader(__package__)
_pages = jinja2.Environment(loader=_loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False)
_pages.filters |= {"when": when, "prose": _prose, "literal": as_html, "text": as_text, "plain": terminal.plain}
_pages.filters |= {"about": figures.about, "length_of": length, "in_words": schedule_words, "url": url_of}
_pages.filters |= {"dialog": dialog_of, "target": target_of, "counted": counted, "step": lateness.step}
_pages.filters |= {"warning": waits.warning, "reason": backfills.reason, "rate": backfills.rate, "masked": _masked}
_pages.filters |= {"number": "{:,}".format, "json": partial(json.dumps, ensure_ascii=False, indent=2)}
_pages.globals |= {"took": took, "query": query, "form_key": secrets.token_hex, "RunName": RunName, "cause": cause}
_pages.globals |= {
    name: getattr(links, name) for name in ("dag_url", "backfill_url", "run_url", "task_query", "version_url")
}


def render(request: Request, template: str, spec: DagSpec | None = None, **values: Any) -> HTMLResponse:
    """`spec` is the DAG that the page is about, if it is about one. `reaches` names those that its buttons change."""
    holder = getattr(request.state, "holder", None)
    # Pages that each asked for a second connection could use up the pool, and wait for each other.
    ws = getattr(request.state, "snapshot", request.app.state.workspace)

    def may_change(*dag_ids: str | None) -> bool:
        return bool(holder and not holder.read_only and all(map(Actor(dags=holder.dags).may_change, dag_ids)))

    shared = {
        "spec": spec,
        "zone": zone_of(request, spec),
        "zone_of": partial(zone_of, request),
        "zone_choice": request.cookies.get(_ZONE_COOKIE, "UTC"),
        "read_only": not holder or holder.read_only,
        "may_change": may_change,
        "can_change": may_change(*values.get("reaches", [spec.dag_id] if spec else [])),
        "masker": cache(partial(masker, ws)),
        "notes": list(dict.fromkeys(getattr(request.state, "notes", ()))),
        "here_with": lambda **changes: query(**{**request.query_params, **changes}),
    }
    html = rooted(_pages.get_template(template).render(shared | values), request.app.state.root)
    return HTMLResponse(html.encode(errors="backslashreplace"))


def render_page(
    request: Request, ws: Workspace, template: str, spec: DagSpec | None = None, **values: Any
) -> HTMLResponse:
    """Render a whole page, which keeps itself up to date."""
    health = upkeep.status(replace(ws, notify=lambda _: None))  # The banner says what its notes would.
    return render(request, template, spec, health=health, now=ws.now(), **values)


def done(request: Request, *first: str) -> Json:
    """Answer a form with what the action had to say."""
    notes = [*((text,) for text in first), *dict.fromkeys(request.state.notes)]
    return {"notes": list(map(as_text, notes)), "html": Markup("<br>").join(map(as_html, notes))}
