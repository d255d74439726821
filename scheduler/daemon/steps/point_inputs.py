"""Whether a backfill's next points have their inputs. One that is held keeps its run, and later points go ahead."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Literal, NamedTuple

from scheduler.daemon.tick import Tick
from scheduler.model.records import Backfill
from scheduler.model.states import PointOutcome, Reprocess
from scheduler.rules.backfill_plan import Decision
from scheduler.rules.dag_state import DagState
from scheduler.rules.inputs import Inputs
from scheduler.rules.ranges import alike
from scheduler.store import backfills
from scheduler.store.backfills import Point


class Held(NamedTuple):
    outcome: PointOutcome
    awaits: datetime | None = None


class Verdict(NamedTuple):
    decisions: list[Decision]  # the first few, which fare alike
    inputs: Inputs
    held: Sequence[Held] = ()  # one for each, if they can't be settled yet


_BLOCKED = Held(PointOutcome.BLOCKED)


def check_inputs(
    tick: Tick, dag_state: DagState, backfill: Backfill, decisions: list[Decision], reached: list[Point]
) -> Verdict:
    """The decisions are for the points that one run could take. `reached` has those just before, not yet stored."""
    if not (backfill.group_id or tick.in_flight.lineage.into(backfill.dag_id)):
        return Verdict(decisions, Inputs([]))
    decisions = alike(decisions, partial(_lacks_that_count, backfill))
    counting = _lacks_that_count(backfill, decisions[0])
    inputs = Inputs([])
    if counting != "none":
        sources = tick.lookup.sources(backfill.dag_id, {one.window.start: one.window for one in decisions}, backfill)

        def inputs_of(*some: Decision) -> Inputs:
            found = sources.inputs(*(one.window.start for one in some))
            return found if counting == "all" else Inputs([lack for lack in found.lacks if lack.backfill_id])

        if len(decisions) > 1:
            decisions = alike(decisions, lambda one: bool(inputs_of(one).not_coming))
        inputs = inputs_of(*decisions)
        if inputs.not_coming:
            return Verdict(decisions, inputs, [_for_lack(backfill, inputs_of(one)) for one in decisions])
        if inputs.lacks:  # they are on their way, so the points wait together, to share a run
            return Verdict(decisions, inputs, [_for_lack(backfill, inputs)] * len(decisions))
    if held := _for_own_run(tick, backfill, decisions[0]) or _for_past(
        tick, dag_state, backfill, decisions[0], reached
    ):
        return Verdict(decisions[:1], inputs, [held])
    return Verdict(alike(decisions, lambda one: one.outcome == PointOutcome.IN_FLIGHT), inputs)


def _lacks_that_count(backfill: Backfill, decision: Decision) -> Literal["all", "planned", "none"]:
    """Inputs matter to a point that is to run, and to one whose run they may yet make stale."""
    if decision.runs or backfill.group_id:
        return "all"
    return "planned" if backfill.reprocess_behavior == Reprocess.STALE and decision.run else "none"


def _for_lack(backfill: Backfill, inputs: Inputs) -> Held:
    if backfill.group_id and inputs.not_coming:
        return _BLOCKED
    return Held(PointOutcome.WAITING, inputs.awaited(backwards=backfill.run_backwards))


def _for_own_run(tick: Tick, backfill: Backfill, decision: Decision) -> Held | None:
    """A cascade waits for a run in flight, which may have read the old data."""
    if not (backfill.group_id and decision.run and decision.outcome == PointOutcome.IN_FLIGHT):
        return None
    is_stalled = tick.lookup.is_stalled(decision.run, backfill)
    return _BLOCKED if is_stalled else Held(PointOutcome.WAITING, decision.window.start)


def _for_past(
    tick: Tick, dag_state: DagState, backfill: Backfill, decision: Decision, reached: list[Point]
) -> Held | None:
    if not dag_state.spec.depends_on_past:
        return None
    before = reached[-1] if reached else backfills.point_before(tick.tx, backfill, decision.window.start)
    if before and before.outcome == PointOutcome.WAITING:
        return Held(PointOutcome.WAITING, before.logical_date)
    return _BLOCKED if before and before.outcome == PointOutcome.BLOCKED else None
