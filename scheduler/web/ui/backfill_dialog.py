"""The backfill dialog: its dry run, the command that does the same, and its button."""

import shlex
from typing import Annotated

from fastapi import Form, Query, Request, Response
from pydantic import ConfigDict

from scheduler.actions.backfill import request as requests
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.draft import draft
from scheduler.actions.backfill.dry_run import DryRun, dry_run
from scheduler.actions.backfill.points import Bar
from scheduler.actions.workspace import parse_conf
from scheduler.common.errors import Conflict, UserError
from scheduler.common.instants import parse_date
from scheduler.common.links import backfill_url
from scheduler.core.model.spec import Json
from scheduler.web.common import BackfillOptions, FormFields, Router, Ws
from scheduler.web.ui.render import render, zone_of
from scheduler.web.ui.timeline import timeline
from scheduler.wording.backfills import summary

router = Router()

_MOST_POINTS = 20_000  # so that the dry run keeps up with typing


class Fields(FormFields, BackfillOptions):
    model_config = ConfigDict(str_strip_whitespace=True)

    from_date: str = ""
    to_date: str = ""
    local_days: bool = False
    dag_run_conf: str | None = None
    seen: str | None = None  # no flag: the digest of the preview

    def request(self, dag_id: str) -> requests.Request:
        dates = {"first": parse_date(self.from_date), "last": parse_date(self.to_date), "local_days": self.local_days}
        texts = {name: getattr(self, name) or None for name in ("task_regex", "max_rate", "map_key")}
        return self._request(dag_id=dag_id, **dates, **texts, conf=parse_conf(self.dag_run_conf or None))

    def command(self, dag_id: str) -> str:
        words = ["minisched", "backfill", "create", "--dag-id", dag_id]
        given = self.model_dump(exclude_defaults=True)
        for name in ["from_date", "to_date", "local_days", *BackfillOptions.model_fields, "dag_run_conf"]:
            flag = "--" + name.replace("_", "-")
            if value := given.get(name):
                words += [flag] if value is True else [flag, str(value)]
        return shlex.join(words)


@router.get("/dags/{dag_id}/backfills")
def dialog(request: Request, ws: Ws, dag_id: str, fields: Annotated[Fields, Query()]) -> Response:
    return render(request, "dialogs/backfill.html", ws.dag(dag_id)[1], fields=fields)


@router.post("/dags/{dag_id}/backfills/preview")
def preview(request: Request, ws: Ws, dag_id: str, fields: Annotated[Fields, Form()]) -> Response:
    template = "dialogs/backfill_preview.html"
    try:
        drafted = draft(ws, fields.request(dag_id))
        ws.actor.check(*drafted.dag_ids)
        with ws.snapshot(refresh=False) as still:
            plan = dry_run(still, drafted, _MOST_POINTS)
    except UserError as error:
        return render(request, template, refusal=error.message, blank=not (fields.from_date and fields.to_date))
    spec = ws.dag(dag_id)[1]
    spans = (Bar(run.dag_id, run.window, run.action) for run in plan.runs)
    bars = timeline(spans, zone_of(request, spec))
    shown: Json = {"plan": plan, "has_work": _has_work(plan), "summary": summary(plan), "timeline": bars}
    return render(request, template, spec, **shown, fields=fields, command=fields.command(dag_id))


@router.post("/dags/{dag_id}/backfills")
def create(ws: Ws, dag_id: str, fields: Annotated[Fields, Form()]) -> Json:
    drafted = draft(ws, fields.request(dag_id))
    if fields.seen is not None:
        plan = dry_run(ws, drafted, _MOST_POINTS)
        if plan.digest != fields.seen or not _has_work(plan):
            raise Conflict("What it would run has changed since the preview, so it was not started. Look again.")
    return {"go": backfill_url(steer.create(ws, drafted).id)}


def _has_work(plan: DryRun) -> bool:
    return bool(plan.runs) or plan.tally.total() < plan.total
