"""The plan, which is no part of Airflow's API."""

from datetime import datetime
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel

from scheduler.actions import plan
from scheduler.actions.backfill import status
from scheduler.web.api import replies
from scheduler.web.api.shapes import Strict
from scheduler.web.common import PlanOptions, Router, Ws
from scheduler.wording.plans import reason

router = Router()


class PlanBody(Strict, PlanOptions):
    pass


class PlanPart(BaseModel):
    dag_id: str
    cause: str
    windows: int
    from_date: datetime
    to_date: datetime
    reason: str | None


class PlanResponse(BaseModel):
    parts: list[PlanPart]
    runs: int
    tasks: int
    seconds: float | None
    digest: str


@router.get("/plan")
def get_plan(ws: Ws, query: Annotated[PlanBody, Query()]) -> PlanResponse:
    found = plan.make_plan(ws, query.plan_request())
    parts = [
        PlanPart(
            dag_id=part.dag_id,
            cause=part.trouble,
            windows=part.windows,
            from_date=part.dates.first,
            to_date=part.dates.last,
            reason=reason(part) or None,
        )
        for part in found.parts
    ]
    work = found.dry_run
    return PlanResponse(
        parts=parts, runs=work.run_count, tasks=work.task_count, seconds=work.seconds, digest=found.digest
    )


@router.post("/plan")
def apply_plan(ws: Ws, body: PlanBody) -> replies.BackfillResponse:
    return replies.BackfillResponse.of(status.get(ws, plan.apply(ws, body.plan_request(), body.seen).id))
