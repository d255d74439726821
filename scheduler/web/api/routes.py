"""The routes under /api/v2, with Airflow 3.3's paths and status codes."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from scheduler.actions import dags, filters, runs, upkeep, views
from scheduler.actions.backfill import status as backfill_status
from scheduler.actions.backfill import steer
from scheduler.actions.backfill.draft import draft
from scheduler.actions.backfill.dry_run import preview
from scheduler.actions.workspace import check_conf
from scheduler.common.errors import Unavailable
from scheduler.common.instants import TypedDate
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import DagStatus
from scheduler.web.api import assets, plan, replies, shapes, tasks
from scheduler.web.common import BackfillId, Router, Ws

router = Router(prefix="/api/v2")
_guarded = Router(dependencies=[Depends(HTTPBearer(auto_error=False))])  # for the document; `guard.py` checks
_guarded.include_router(tasks.router)  # first, since a run's id may be any path
Mask = Annotated[list[Literal["is_paused"]] | None, Query()]
ALL = "~"  # in place of a DAG's or a run's id


@router.get("/monitor/health")
def get_health(request: Request) -> dict[str, dict[str, str | None]]:
    database, scheduler, beat = "unhealthy", "unhealthy", None
    with suppress(Unavailable):
        status = upkeep.status(replace(request.app.state.workspace, notify=lambda _: None))
        database = "healthy"
        scheduler = "healthy" if status.alive else "unhealthy"
        beat = status.last_pass.isoformat(timespec="seconds") if status.last_pass else None
    return {
        "metadatabase": {"status": database},
        "scheduler": {"status": scheduler, "latest_scheduler_heartbeat": beat},
        "dag_processor": {"status": scheduler, "latest_dag_processor_heartbeat": beat},
        "triggerer": {"status": None, "latest_triggerer_heartbeat": None},
    }


@_guarded.get("/backfills")
def list_backfills(ws: Ws, query: Annotated[shapes.BackfillQuery, Query()]) -> replies.BackfillCollectionResponse:
    ws.dag(query.dag_id)
    found = [backfill for backfill in reversed(backfill_status.stored(ws)) if backfill.dag_id == query.dag_id]
    page = list(map(replies.BackfillResponse.of, query.page_of(found)))
    return replies.BackfillCollectionResponse(backfills=page, total_entries=len(found))


@_guarded.post("/backfills")
def create_backfill(ws: Ws, body: shapes.BackfillPostBody) -> replies.BackfillResponse:
    return get_backfill(ws, steer.create(ws, draft(ws, body.request())).id)


@_guarded.post("/backfills/dry_run")
def create_backfill_dry_run(ws: Ws, body: shapes.BackfillPostBody) -> replies.DryRunBackfillCollectionResponse:
    drafted = draft(ws, body.request())
    with ws.snapshot(refresh=False) as still:
        due = [(plan.dag_id, step.window.start) for plan, step in preview(still, drafted) if step.runs]
    found = [replies.DryRunBackfillResponse(logical_date=date, dag_id=dag_id) for dag_id, date in due]
    return replies.DryRunBackfillCollectionResponse(backfills=found, total_entries=len(found))


@_guarded.get("/backfills/{backfill_id}")
def get_backfill(ws: Ws, backfill_id: BackfillId) -> replies.BackfillResponse:
    return replies.BackfillResponse.of(backfill_status.get(ws, backfill_id))


@_guarded.put("/backfills/{backfill_id}/pause")
def pause_backfill(ws: Ws, backfill_id: BackfillId) -> replies.BackfillResponse:
    return replies.BackfillResponse.of(steer.pause(ws, backfill_id).backfill)


@_guarded.put("/backfills/{backfill_id}/unpause")
def unpause_backfill(ws: Ws, backfill_id: BackfillId) -> replies.BackfillResponse:
    return replies.BackfillResponse.of(steer.unpause(ws, backfill_id).backfill)


@_guarded.put("/backfills/{backfill_id}/cancel")
def cancel_backfill(ws: Ws, backfill_id: BackfillId) -> replies.BackfillResponse:
    return replies.BackfillResponse.of(steer.cancel(ws, backfill_id).backfill)


def _matches(query: shapes.DagQuery, dag: Dag, spec: DagSpec) -> bool:
    tagged = (all if query.tags_match_mode == "all" else any)(tag in spec.tags for tag in query.tags)
    return (
        shapes.is_like(dag.dag_id, query.dag_id_pattern)
        and query.paused in (None, dag.is_paused)
        and query.has_import_errors in (None, dag.status == DagStatus.BROKEN)
        and (tagged or not query.tags)
        and (any(owner in spec.owners for owner in query.owners) or not query.owners)
    )


@_guarded.get("/dags")
def get_dags(ws: Ws, query: Annotated[shapes.DagQuery, Query()]) -> replies.DAGCollectionResponse:
    found = [pair for pair in views.all_dags(ws, with_gone=not query.exclude_stale) if _matches(query, *pair)]
    shown = views.describe_dags(ws, query.page_of(found, lambda pair, _: pair[0].dag_id))
    page = [replies.DAGResponse.of(view, ws.project) for view in shown]
    return replies.DAGCollectionResponse(dags=page, total_entries=len(found))


@_guarded.get("/dags/{dag_id}")
def get_dag(ws: Ws, dag_id: str) -> replies.DAGResponse:
    return replies.DAGResponse.of(views.describe_dags(ws, [ws.dag(dag_id)])[0], ws.project)


@_guarded.patch("/dags/{dag_id}")
def patch_dag(ws: Ws, dag_id: str, body: shapes.DAGPatchBody, update_mask: Mask = None) -> replies.DAGResponse:
    (dags.pause if body.is_paused else dags.unpause)(ws, dag_id)
    return get_dag(ws, dag_id)


@_guarded.get("/dags/{dag_id}/dagRuns")
def get_dag_runs(ws: Ws, dag_id: str, query: Annotated[shapes.RunQuery, Query()]) -> replies.DAGRunCollectionResponse:
    if dag_id != ALL:
        ws.dag(dag_id)
    found, total = views.select_runs(ws, query.selection(dag_id))
    return replies.DAGRunCollectionResponse(dag_runs=list(map(replies.DAGRunResponse.of, found)), total_entries=total)


@_guarded.post("/dags/{dag_id}/dagRuns")
def trigger_dag_run(ws: Ws, dag_id: str, body: shapes.TriggerDAGRunPostBody) -> replies.DAGRunResponse:
    date = TypedDate(body.logical_date) if body.logical_date else None
    run = runs.trigger(ws, dag_id, date, check_conf(body.conf or {}), body.dag_run_id)
    return get_dag_run(ws, dag_id, run.run_id)


@_guarded.get("/dags/{dag_id}/dagRuns/{dag_run_id:path}/taskInstances")
def get_task_instances(
    ws: Ws, dag_id: str, dag_run_id: str, query: Annotated[shapes.TaskQuery, Query()]
) -> replies.TaskInstanceCollectionResponse:
    if ALL not in (dag_id, dag_run_id):
        dag_run_id = views.one_run(ws, dag_id, dag_run_id).run_id
    elif dag_id != ALL:
        ws.dag(dag_id)
    found, total = views.select_tasks(ws, query.selection(dag_id, dag_run_id))
    if not total and query.task_id and query.task_id != ALL:
        filters.check_task(ws, None if dag_id == ALL else dag_id, query.task_id)
    page = list(map(replies.TaskInstanceResponse.of, found))
    return replies.TaskInstanceCollectionResponse(task_instances=page, total_entries=total)


@_guarded.get("/dags/{dag_id}/dagRuns/{dag_run_id:path}")
def get_dag_run(ws: Ws, dag_id: str, dag_run_id: str) -> replies.DAGRunResponse:
    return replies.DAGRunResponse.of(views.one_run(ws, dag_id, dag_run_id))


_guarded.include_router(assets.router)
_guarded.include_router(plan.router)
router.include_router(_guarded)
