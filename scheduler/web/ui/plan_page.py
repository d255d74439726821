"""The plan: its page, its line on the front page, and its two dialogs."""

from typing import Annotated, Literal

from fastapi import Form, Query, Request, Response
from pydantic import ConfigDict

from scheduler.actions import plan as plans
from scheduler.actions.backfill.points import Bar
from scheduler.common.errors import UserError
from scheduler.common.links import backfill_url
from scheduler.common.messages import counted
from scheduler.core.model.spec import Json
from scheduler.web.common import FormFields, PlanOptions, Router, Ws
from scheduler.web.ui.render import ROWS, done, render, render_page, zone_of
from scheduler.web.ui.timeline import timeline
from scheduler.web.ui.words import query
from scheduler.wording import plans as words

router = Router(prefix="/plan")


class Fields(FormFields, PlanOptions):
    model_config = ConfigDict(str_strip_whitespace=True)

    def where(self) -> Json:
        """Return what says where to look, as a dialog passes it on."""
        return self.model_dump(include={"dag_id", "exclude", "from_date", "to_date", "only"}, exclude_defaults=True)


Asked = Annotated[Fields, Query()]


def _shown(found: plans.ProjectPlan) -> Json:
    by_dag: dict[str, list[plans.Part]] = {}
    for part in found.parts:
        by_dag.setdefault(part.dag_id, []).append(part)
    return {"plan": found, "by_dag": by_dag, "reaches": list(by_dag), "words": words, "most": ROWS}


@router.get("")
def plan_page(request: Request, ws: Ws, fields: Asked) -> Response:
    try:
        found, refusal = plans.make_plan(ws, fields.plan_request()), None
    except UserError as error:
        found, refusal = plans.ProjectPlan(), error.message
    shown = _shown(found)
    drawn = (part for parts in list(shown["by_dag"].values())[:ROWS] for part in parts)
    bars = timeline((Bar(part.dag_id, span, part.trouble) for part in drawn for span in part.spans), zone_of(request))
    return render_page(
        request, ws, "plan.html", **shown, fields=fields, where=query(**fields.where()), timeline=bars, refusal=refusal
    )


@router.get("/verdict")
def verdict(request: Request, ws: Ws) -> Response:
    """The front page fetches this by itself, so that it needn't wait for a plan."""
    return render(request, "verdict.html", **_shown(plans.make_plan(ws, plans.PlanRequest())))


@router.get("/{verb}")
def dialog(request: Request, ws: Ws, verb: Literal["apply", "accept"], fields: Asked) -> Response:
    found = plans.make_plan(ws, fields.plan_request())
    parts = found.parts if verb == "apply" else found.acceptable
    ws.actor.check(*dict.fromkeys(part.dag_id for part in parts))
    return render(request, "dialogs/plan.html", **_shown(found), verb=verb, listed=parts, where=fields.where())


@router.post("/apply")
def apply(ws: Ws, fields: Annotated[Fields, Form()]) -> Json:
    return {"go": backfill_url(plans.apply(ws, fields.plan_request(), fields.seen).id)}


@router.post("/accept")
def accept(request: Request, ws: Ws, fields: Annotated[Fields, Form()]) -> Json:
    return done(request, f"{counted(plans.accept(ws, fields.plan_request(), fields.seen), 'window')} accepted.")
