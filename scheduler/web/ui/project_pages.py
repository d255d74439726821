"""What belongs to no one DAG: the pools, all backfills, and who did what."""

from fastapi import Request, Response

from scheduler.actions import pools, views
from scheduler.actions.backfill import status
from scheduler.core.model.spec import Json
from scheduler.web.common import Router, Ws
from scheduler.web.ui.render import Count, Text, Whole, done, render, render_page

router = Router()


@router.get("/pools")
def pools_page(request: Request, ws: Ws) -> Response:
    return render_page(request, ws, "pools.html", pools=pools.use_of_pools(ws), reaches=[None])


@router.get("/pools/size")
def size_dialog(request: Request, ws: Ws, name: str, slots: int | None = None) -> Response:
    ws.actor.check(None)
    found = next((pool.slots for pool in pools.list_pools(ws) if pool.pool == name), None)
    return render(request, "dialogs/pool.html", name=name, slots=slots or found)


@router.post("/pools/size")
def set_size(request: Request, ws: Ws, name: Text, slots: Whole) -> Json:
    about = next((pool.description for pool in pools.list_pools(ws) if pool.pool == name), None)
    pools.set_pools(ws, {name: {"slots": slots, "description": about}})
    return done(request)


@router.get("/backfills")
def backfills_page(request: Request, ws: Ws, backfills: Count = 20) -> Response:
    return render_page(request, ws, "backfills.html", **latest_backfills(ws, None, backfills))


@router.get("/changes")
def changes_page(request: Request, ws: Ws, changes: Count = 100) -> Response:
    return render_page(request, ws, "changes.html", **latest_changes(ws, None, changes))


def latest_backfills(ws: Ws, dag_id: str | None, count: int) -> Json:
    stored = status.stored(ws, dag_id)
    shown = [one for index, one in enumerate(stored) if index < count or not one.ended_at]
    more = len(stored) > len(shown) and min(4 * count, 2000)
    return {"backfills": [status.describe(ws, backfill.id) for backfill in shown], "more_backfills": more}


def latest_changes(ws: Ws, dag_id: str | None, count: int) -> Json:
    logged = views.changes(ws, dag_id, limit=count + 1)
    return {"changes": logged[:count], "more_changes": len(logged) > count and min(10 * count, 2000)}
