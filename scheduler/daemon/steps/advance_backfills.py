"""Step: advance each open backfill: fill its run slots, pause it if it can't go on, end it when it is done."""

from scheduler.daemon.steps.backfill_runs import start_backfill_runs
from scheduler.daemon.steps.run_slots import give_up_slot
from scheduler.daemon.tick import Tick
from scheduler.model import waits
from scheduler.model.alerts import BackfillStopped
from scheduler.model.records import Backfill
from scheduler.model.states import OPEN_BACKFILL, BackfillState, PointOutcome, RunState
from scheduler.rules import blockers
from scheduler.rules.dag_state import DagState
from scheduler.rules.inputs import Inputs
from scheduler.rules.timetables.points import timetable
from scheduler.store import backfills, runs
from scheduler.store.backfills import Point


def advance_backfills(tick: Tick, dag_state: DagState) -> None:
    least_recently_served_first = sorted(dag_state.backfills, key=lambda key: (tick.turns.last(key), key))
    for backfill_id in filter(tick.scope.has_backfill, least_recently_served_first):
        backfill = dag_state.backfills[backfill_id]
        if backfill.state in OPEN_BACKFILL:
            _advance(tick, dag_state, backfill)
        elif not dag_state.paced(backfill_id):
            del dag_state.backfills[backfill_id]


def _advance(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    if backfill.state == BackfillState.QUEUED:
        backfills.change(tick.tx, backfill, state=BackfillState.RUNNING)
        tick.log_backfill("backfill_started", backfill, points=backfill.total)
    dag_state.blocked_by.pop(backfill.id, None)
    is_running = backfill.state == BackfillState.RUNNING
    if is_running and dag_state.can_start and not blockers.reason_to_stop(dag_state, backfill):
        start_backfill_runs(tick, dag_state, backfill)
    if _is_done(tick, dag_state, backfill):
        _end(tick, backfill)
        return
    if is_running:
        _store_blocker(tick, dag_state, backfill)
    for active in dag_state.paced(backfill.id):
        if dag_state.dead_end(active):  # it would keep its slot for good, and live runs may share that slot
            give_up_slot(tick, dag_state, active)
            tick.wake_at(dag_state, tick.now)


def _is_done(tick: Tick, dag_state: DagState, backfill: Backfill) -> bool:
    if not backfill.reached_all or dag_state.paced(backfill.id):
        return False
    if _first_waiting(tick, backfill):
        return False
    return backfill.id not in dag_state.queues or not runs.queue_opens_at(tick.tx, backfill.dag_id, backfill.id)


def _first_waiting(tick: Tick, backfill: Backfill) -> Point | None:
    return next(iter(backfills.points(tick.tx, backfill, PointOutcome.WAITING, 1)), None)


def _inputs(tick: Tick, backfill: Backfill, point: Point) -> Inputs:
    window = timetable(backfill.schedule).window(point.logical_date)
    return tick.lookup.sources(backfill.dag_id, {window.start: window}, backfill).inputs(window.start)


def _end(tick: Tick, backfill: Backfill) -> None:
    tally = backfills.tally(tick.tx, backfill.id)
    blocker: waits.Blocker | None = None
    if tally[RunState.FAILED]:
        blocker = waits.RunsFailed(backfills.count_runs(tick.tx, backfill.id, RunState.FAILED))
    elif point := next(iter(backfills.points(tick.tx, backfill, PointOutcome.BLOCKED, 1)), None):
        lacks = tuple(_inputs(tick, backfill, point).not_coming)
        blocker = waits.PointsBlocked(tally[PointOutcome.BLOCKED], point.logical_date, lacks)
    state = BackfillState.FAILED if blocker else BackfillState.SUCCESS
    backfills.change(tick.tx, backfill, state=state, blocker=blocker, ended_at=tick.now)
    if tally[PointOutcome.BLOCKED]:
        tick.note_moved(backfill.dag_id)  # other backfills need no longer wait for those
    tick.log_backfill("backfill_ended", backfill, state=state, reason=blocker)
    if blocker or backfill.group_id:
        _tell_of_failure(tick, backfill)


def _tell_of_failure(tick: Tick, backfill: Backfill) -> None:
    """A cascade is told of once, when its last part has ended."""
    parts = backfills.parts(tick.tx, backfill)
    if not any(part.state in OPEN_BACKFILL for part in parts):
        for part in parts:
            if part.state == BackfillState.FAILED and part.blocker:
                tick.troubles.append(BackfillStopped(part.dag_id, part.main_id, True, part.blocker))


def _store_blocker(tick: Tick, dag_state: DagState, backfill: Backfill) -> None:
    if blocker := blockers.reason_to_pause(dag_state, backfill):
        backfills.change(tick.tx, backfill, state=BackfillState.PAUSED, blocker=blocker)
        tick.log_backfill("backfill_paused", backfill, "warning", reason=blocker)
        tick.troubles.append(BackfillStopped(backfill.dag_id, backfill.main_id, False, blocker))
        tick.note_moved(backfill.dag_id)
        return
    blocker = blockers.reason_to_wait(dag_state, backfill, tick.in_flight.pools, tick.in_flight.workers)
    is_idle = not blocker and backfill.reached_all and not dag_state.paced(backfill.id)
    if is_idle and (point := _first_waiting(tick, backfill)):
        blocker = waits.PointWaits(point.logical_date, tuple(_inputs(tick, backfill, point).lacks))
    if blocker != backfill.blocker:
        backfills.change(tick.tx, backfill, blocker=blocker)
