"""What the pages' buttons do. Each answers with the action's notes, and perhaps a page to go to."""

import re
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request

from scheduler.actions import backfills, clearing, dags, runs, views
from scheduler.actions.workspace import parse_conf
from scheduler.model.instants import TypedDate, parse_date
from scheduler.model.spec import Json
from scheduler.web.common import BackfillId, Ws
from scheduler.web.render import run_url
from scheduler.web.words import as_text

router = APIRouter()

Text = Annotated[str, Form()]
Flag = Annotated[bool, Form()]


def _notes(request: Request, *first: str) -> Json:
    return {"notes": [*first, *map(as_text, dict.fromkeys(request.state.notes))]}


@router.post("/dags/{dag_id}/schedule")
def switch(request: Request, ws: Ws, dag_id: str, paused: Flag) -> Json:
    (dags.pause if paused else dags.unpause)(ws, dag_id)
    return _notes(request)


@router.post("/dags/{dag_id}/runs")
def trigger(ws: Ws, dag_id: str, logical_date: Text = "", conf: Text = "") -> Json:
    date = parse_date(logical_date) if logical_date.strip() else None
    run = runs.trigger(ws, dag_id, date, parse_conf(conf.strip() or None))
    return {"go": run_url(dag_id, run.logical_date)}


@router.post("/dags/{dag_id}/runs/{date}/clear")
def clear(request: Request, ws: Ws, dag_id: str, date: str, task: Text = "", only_failed: Flag = False) -> Json:
    run = views.one_run(ws, dag_id, date)
    first, last = map(TypedDate, run.dates)
    regex = f"^{re.escape(task)}$" if task else None
    wanted = clearing.Clearing(
        dag_id=dag_id,
        first=first,
        last=last,
        run_id=run.run_id,
        task_regex=regex,
        downstream=True,
        only_failed=only_failed,
    )
    clearing.clear(ws, wanted, planned := clearing.plan_clear(ws, wanted))
    return _notes(request, f"{sum(each.instances for each in planned)} task(s) cleared.")


@router.post("/backfills/{backfill_id}/cap")
def change_cap(ws: Ws, backfill_id: BackfillId, max_active_runs: Annotated[int, Form()]) -> Json:
    backfills.update(ws, backfill_id, max_active_runs=max_active_runs)
    return {"notes": [f"Up to {max_active_runs} run(s) may now be in flight."]}


@router.post("/backfills/{backfill_id}/cancel")
def cancel(request: Request, ws: Ws, backfill_id: BackfillId, kill: Flag = False) -> Json:
    backfills.cancel(ws, backfill_id, kill=kill)
    return _notes(request)


@router.post("/backfills/{backfill_id}/{verb}")
def steer(request: Request, ws: Ws, backfill_id: BackfillId, verb: Literal["pause", "unpause", "retry"]) -> Json:
    {"pause": backfills.pause, "unpause": backfills.unpause, "retry": backfills.retry}[verb](ws, backfill_id)
    return _notes(request)
