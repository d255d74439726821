"""Step: advance each open plan: fill its run slots, pause it if it can't go on, end it when it is done."""

from scheduler.common import waits
from scheduler.common.alerts import BackfillStopped
from scheduler.core.backfills import blockers
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.reach import start_runs
from scheduler.core.engine.quarantine import blame
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Plan
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import OPEN_BACKFILL, BackfillState, RunState
from scheduler.core.runs import store as runs
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.start import give_up_slot
from scheduler.core.windows.gate import not_coming
from scheduler.core.windows.grid import grid_of

_COST_OF_A_LOOK = 50


def advance_plans(tick: Tick) -> None:
    """All DAGs share one pass's work. Those that it doesn't get to come first in the next."""
    backlog = tick.in_flight.backlog
    while backlog and tick.work_left > 0:
        del backlog[dag_id := next(iter(backlog))]
        if dag_id in tick.skipped:
            continue
        dag_state = tick.in_flight.dags[dag_id]
        with blame(dag_state):
            for backfill_id in sorted(dag_state.plans, key=lambda key: (tick.turns.last(key), key)):
                if tick.scope.has_backfill(backfill_id):
                    _visit(tick, dag_state, dag_state.plans[backfill_id])
        tick.in_flight.note_runs(dag_state)
        if tick.work_left <= 0:
            backlog[dag_id] = None


def _visit(tick: Tick, dag_state: DagState, plan: Plan) -> None:
    if plan.state in OPEN_BACKFILL:
        tick.work_left -= _COST_OF_A_LOOK
        _advance(tick, dag_state, plan)
    elif not dag_state.paced(plan.backfill_id) and not plan.blocked:  # The rest of a cascade must know what is blocked.
        del dag_state.plans[plan.backfill_id]


def _advance(tick: Tick, dag_state: DagState, plan: Plan) -> None:
    if plan.state == BackfillState.QUEUED:
        backfills.change(tick.tx, plan, state=BackfillState.RUNNING)
        tick.log_plan("backfill_started", plan, points=plan.total)
    dag_state.blocked_by.pop(plan.backfill_id, None)
    is_running = plan.state == BackfillState.RUNNING
    if is_running and dag_state.can_start and not blockers.reason_to_stop(dag_state, plan):
        before = plan.todo, plan.waiting, plan.blocked
        start_runs(tick, dag_state, plan)
        if (plan.todo, plan.waiting, plan.blocked) != before:
            backfills.save_sets(tick.tx, plan)
    if _is_done(tick, dag_state, plan):
        _end(tick, plan)
        return
    if is_running:
        _store_blocker(tick, dag_state, plan)
    for active in dag_state.paced(plan.backfill_id):
        if dag_state.dead_end(active):  # it would keep its slot for good, and live runs may share that slot
            give_up_slot(tick, dag_state, active)
            tick.stalled.add(plan.dag_id)
            tick.wake_at(dag_state, tick.now)


def _is_done(tick: Tick, dag_state: DagState, plan: Plan) -> bool:
    if plan.todo or plan.waiting or dag_state.paced(plan.backfill_id):
        return False
    return plan.backfill_id not in dag_state.queues or not runs.queue_opens_at(tick.tx, plan.dag_id, plan.backfill_id)


def _first(plan: Plan, spans: Spans) -> Spans:
    return grid_of(plan.schedule).head(spans, 1, backwards=plan.run_backwards)


def _end(tick: Tick, plan: Plan) -> None:
    blocker: waits.Blocker | None = None
    if failed := backfills.count_runs(tick.tx, plan, RunState.FAILED):
        blocker = waits.RunsFailed(failed)
    elif first := _first(plan, plan.blocked):
        lacks = tuple(not_coming(tick.gate.lacks_of_windows(plan, first)))
        blocker = waits.PointsBlocked(grid_of(plan.schedule).count(plan.blocked), first.start, lacks)
    state = BackfillState.FAILED if blocker else BackfillState.SUCCESS
    backfills.change(tick.tx, plan, state=state, blocker=blocker, ended_at=tick.now)
    tick.note_moved(plan.dag_id, plan.blocked)  # other backfills need no longer wait for those
    tick.log_plan("backfill_ended", plan, state=state, reason=blocker)
    if (blocker or plan.in_cascade) and not backfills.is_open(tick.tx, plan.backfill_id):  # A cascade is told of once.
        for ended in backfills.get(tick.tx, plan.backfill_id).plans:
            if ended.state == BackfillState.FAILED and ended.blocker:
                tick.troubles.append(BackfillStopped(ended.dag_id, ended.backfill_id, True, ended.blocker))


def _store_blocker(tick: Tick, dag_state: DagState, plan: Plan) -> None:
    if blocker := blockers.reason_to_pause(dag_state, plan):
        backfills.change(tick.tx, plan, state=BackfillState.PAUSED, blocker=blocker)
        tick.log_plan("backfill_paused", plan, "warning", reason=blocker)
        tick.troubles.append(BackfillStopped(plan.dag_id, plan.backfill_id, False, blocker))
        tick.note_moved(plan.dag_id)
        return
    blocker = blockers.reason_to_wait(dag_state, plan, tick.in_flight.pools, tick.in_flight.workers)
    if not (blocker or plan.todo or dag_state.paced(plan.backfill_id)) and (first := _first(plan, plan.waiting)):
        blocker = waits.PointWaits(first.start, tuple(tick.gate.lacks_of_windows(plan, first)))
    if blocker != plan.blocker:
        backfills.change(tick.tx, plan, blocker=blocker)
