"""Sentences about a backfill as a whole."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from scheduler.common.messages import Message, SteerBackfill, counted
from scheduler.common.waits import BlockedOnPast, PointWaits, SharedRunSlot
from scheduler.core.model.records import Plan
from scheduler.core.model.states import NOT_CHOSEN, BackfillState, PointOutcome
from scheduler.wording import waits
from scheduler.wording.figures import about

if TYPE_CHECKING:
    from scheduler.actions.backfill.dry_run import DryRun
    from scheduler.actions.backfill.status import BackfillStatus

_WITH = {PointOutcome.NO_COPY: "with no such copy"}


def reason(status: BackfillStatus) -> Message:
    """Return why it waits, has paused or has failed, and which points it passed over. It may be empty."""
    backfill = status.backfill
    if status.parts:
        return _reasons_of_parts(status)
    message = waits.blocker(backfill.blocker, backfill.id) if backfill.blocker else ()
    if not status.in_flight:
        return message
    named = ", ".join(point.isoformat() for point in status.first_in_flight)
    rest = status.in_flight - len(status.first_in_flight)
    passed_over = f"passed over as in flight: {named}" + (f" and {rest} more" if rest else "")
    return (*message, "; ", passed_over) if message else (passed_over,)


def _reasons_of_parts(status: BackfillStatus) -> Message:
    """That one part waits for another goes without saying."""
    message: Message = ()
    for part in status.parts:
        if (own := reason(part)) and not _waits_for_its_own(part.backfill.plan):
            ending = "" if str(own[-1]).endswith(".") else "."
            message += " " if message else "", f"{part.backfill.dag_id}: ", *own, ending
    if status.backfill.state == BackfillState.FAILED:
        message += " When that is mended, ", SteerBackfill("retry", status.backfill.id), "."
    return message


def _waits_for_its_own(plan: Plan) -> bool:
    lacks = plan.blocker.lacks if isinstance(plan.blocker, PointWaits) else ()
    return bool(lacks) and all(lack.backfill_id == plan.backfill_id for lack in lacks)


def waits_for_others(plan: Plan) -> bool:
    """Say whether it waits for a run that is not its backfill's."""
    return isinstance(plan.blocker, BlockedOnPast | SharedRunSlot | PointWaits) and not _waits_for_its_own(plan)


def rate(start_gap: float | None) -> str | None:
    return f"{3600 / start_gap:g}/hour" if start_gap else None


def summary(dry_run: DryRun) -> str:
    tally = dry_run.tally
    exist = tally[PointOutcome.ALREADY_EXISTS]
    in_flight = tally[PointOutcome.IN_FLIGHT]
    others = "".join(f", {tally[one]} {_WITH.get(one, one)}" for one in NOT_CHOSEN if tally[one])
    new, again = tally[PointOutcome.CREATED], tally[PointOutcome.RERUN]
    work = f"{new} to create, {again} to rerun"
    if any(run.action == "mark" for run in dry_run.runs):
        work = f"{new + again} to mark as done"
    elif new + again > len(dry_run.runs):
        work = f"{counted(new, 'window')} to create and {again} to rerun, in {counted(len(dry_run.runs), 'run')}"
    left_alone = f"{tally.total() - new - again} left alone ({exist} already exist, {in_flight} in flight{others})"
    counts = f"{work}." if dry_run.is_cascade else f"{work}, {left_alone}."
    if len(by_dag := Counter(run.dag_id for run in dry_run.runs)) > 1:
        counts += f" Runs by DAG: {', '.join(f'{dag_id} {count}' for dag_id, count in by_dag.items())}."
    if dry_run.lacking_xcoms:
        counts += f" In {counted(dry_run.lacking_xcoms, 'window')} the XComs that it needs are gone, so all tasks run."
    if dry_run.conf_changes:
        counts += f" The conf of {counted(dry_run.conf_changes, 'window')} will change, to this backfill's or to none."
    if tally.total() < dry_run.total:
        return f"Of the first {tally.total():,} of {dry_run.total:,} points: {counts}"
    if dry_run.seconds is None:
        return counts
    return f"{counts} Going by its past runs, this would take {about(dry_run.seconds)}."
