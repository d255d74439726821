"""A backfill's page, its dialogs, and what its buttons do."""

from typing import Literal

from fastapi import Request, Response

from scheduler.actions.backfill import steer as backfills
from scheduler.actions.backfill.points import Only, bars, count, mended, points
from scheduler.actions.backfill.status import describe
from scheduler.common.messages import counted
from scheduler.core.model.spec import Json
from scheduler.timetables.points import timetable
from scheduler.web.common import BackfillId, Router, Ws
from scheduler.web.ui.render import ROWS, Flag, PageNumber, Pages, Text, Whole, done, render, render_page, zone_of
from scheduler.web.ui.timeline import timeline

router = Router()


@router.get("/backfills/{backfill_id}")
def backfill_page(
    request: Request, ws: Ws, backfill_id: BackfillId, page: PageNumber = 1, only: Only = None
) -> Response:
    progress = describe(ws, backfill_id)
    backfill = progress.backfill
    spec = ws.dag(backfill.dag_id)[1]
    pages = Pages.of(count(ws, backfill, only), page)
    grid = timetable(backfill.plan.schedule)
    last_closed = grid.last_closed(backfill.created_at).start
    return render_page(
        request,
        ws,
        "backfill.html",
        spec,
        progress=progress,
        cut_at=last_closed if grid.floor(backfill.to_date) > last_closed else None,
        timeline=timeline(bars(ws, backfill_id), zone_of(request, spec)),
        mended=mended(ws, backfill_id) if progress.failed else set(),
        points=points(ws, backfill_id, only=only, limit=ROWS, offset=pages.rows.start),
        pages=pages,
        only=only,
        reaches=backfill.dag_ids,
    )


@router.get("/backfills/{backfill_id}/{verb}")
def dialog(
    request: Request, ws: Ws, backfill_id: BackfillId, verb: Literal["cap", "cancel", "retry", "unpause"]
) -> Response:
    return render(
        request, f"dialogs/{'unpause_backfill' if verb == 'unpause' else verb}.html", progress=describe(ws, backfill_id)
    )


@router.post("/backfills/{backfill_id}/cap")
def change_cap(
    ws: Ws,
    request: Request,
    backfill_id: BackfillId,
    max_active_runs: Whole,
    max_rate: Text = "",
    max_active_runs_was: Text = "",
    max_rate_was: Text = "",
) -> Json:
    """Only what was edited is changed."""
    cap = None if str(max_active_runs) == max_active_runs_was else max_active_runs
    rate = None if max_rate == max_rate_was else max_rate.strip() or "none"
    backfills.update(ws, backfill_id, max_active_runs=cap, max_rate=rate)
    return done(request, f"Up to {counted(cap, 'run')} may now be in flight." if cap else "Its rate is changed.")


@router.post("/backfills/{backfill_id}/cancel")
def cancel(request: Request, ws: Ws, backfill_id: BackfillId, kill: Flag = False) -> Json:
    backfills.cancel(ws, backfill_id, kill=kill)
    return done(request)


@router.post("/backfills/{backfill_id}/{verb}")
def steer(request: Request, ws: Ws, backfill_id: BackfillId, verb: Literal["pause", "unpause", "retry"]) -> Json:
    if verb == "retry":
        backfills.retry(ws, backfill_id)
    else:
        (backfills.pause if verb == "pause" else backfills.unpause)(ws, backfill_id)
    return done(request)
