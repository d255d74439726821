"""Fills a plan's run slots. Each window is decided, and its run made, only when there is a slot for it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from operator import attrgetter

from sqlalchemy import Connection

from scheduler.common.instants import DateRange, Window
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.history import decisions
from scheduler.core.backfills.plan import Decision, in_runs, periods_of, running
from scheduler.core.backfills.store import Stretch
from scheduler.core.engine import snapshots
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Plan, Terms, new_run
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import PointOutcome, RunState, RunType
from scheduler.core.runs import store as runs
from scheduler.core.runs.clearing import task_ids_of
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.ranges import ranges
from scheduler.core.runs.rerun import rerun
from scheduler.core.runs.start import next_queued, start_run, take_run_slot
from scheduler.core.windows import store as run_windows
from scheduler.core.windows.gate import Held
from scheduler.core.windows.grid import grid_of

_COST_OF_A_RUN = 40  # Starting a run takes as long as deciding on so many windows.


def start_runs(tick: Tick, dag_state: DagState, plan: Plan) -> None:
    grid, size, lane = grid_of(plan.schedule), windows_per_run(tick, dag_state, plan), plan.backfill_id
    count = 0
    while tick.work_left > 0 and (lane in dag_state.queues or _has_room(dag_state, plan)):
        _set_aside(tick, dag_state, plan)
        queued, todo = next_queued(tick, dag_state, lane), plan.todo
        if queued:  # A person has cleared it, or it gave up its slot. Only windows that come before it go first.
            todo &= Spans.of(start=queued.last_date) if plan.run_backwards else Spans.of(end=queued.logical_date)
        if queued and not todo:
            if not _take_turn(tick, dag_state, plan, queued.logical_date):
                return
            tick.work_left -= _COST_OF_A_RUN
            start_run(tick, dag_state, queued)
        elif not (todo and _has_room(dag_state, plan)):
            return
        else:  # Look as far ahead as there are slots, and ever further while windows are only passed over.
            count = max(min(max(dag_state.free_run_slots(lane) * size, 4 * count), tick.work_left), size)
            batch = grid.head(todo, count, backwards=plan.run_backwards)
            if not _reach(tick, dag_state, plan, batch, is_all=batch == todo):
                return


def windows_per_run(tick: Tick, dag_state: DagState, plan: Plan) -> int:
    return min(plan.windows_per_run, tick.in_flight.graph.windows_per_run(dag_state.spec))


def _has_room(dag_state: DagState, plan: Plan) -> bool:
    own = dag_state.paced(plan.backfill_id)
    if stuck := [active.run.logical_date for active in own if active.stuck]:
        # Stop at a run that depends_on_past blocks: later ones would be blocked too. An earlier one may free it.
        return bool(plan.todo) and plan.todo.start < max(stuck)
    return not own or dag_state.free_run_slots(plan.backfill_id) > 0


def _set_aside(tick: Tick, dag_state: DagState, plan: Plan) -> None:
    """Hold the windows that wait for other plans, or for an earlier window of this one. It takes no query."""
    if not plan.spares_successes:
        for_now, for_good = tick.gate.held(plan.dag_id, plan.todo, plan, quick=True)
        _hold(tick, plan, Held(NOTHING, for_good))
        _hold(tick, plan, Held(whole_runs(plan, for_now, windows_per_run(tick, dag_state, plan)), NOTHING))
    if plan.builds_on_past(dag_state.spec):
        if plan.blocked:
            _hold(tick, plan, Held(NOTHING, Spans.of(start=plan.blocked.start)))
        if plan.waiting:
            _hold(tick, plan, Held(Spans.of(start=plan.waiting.start), NOTHING))


def whole_runs(plan: Plan, spans: Spans, size: int) -> Spans:
    """Widen windows to the range runs that they will be in, so that those wait, and are woken, together."""
    if size == 1 or not spans:
        return spans
    grid = grid_of(plan.schedule)
    found: list[Window] = []
    for part in (plan.todo | plan.waiting).touching(spans.start, spans.end):
        rest = Spans([part])
        while (inside := rest & spans) and inside != rest:
            run = grid.head(rest, size, backwards=plan.run_backwards)
            found += run if run & spans else ()
            rest -= run
        found += inside
    return Spans(found)


def _hold(tick: Tick, plan: Plan, held: Held) -> None:
    """A window that is held keeps its run. Only a cascade gives up on one."""
    for_now, for_good = held.for_now & plan.todo, held.for_good & plan.todo
    plan.todo -= for_now | for_good
    if plan.in_cascade:
        plan.waiting, plan.blocked = plan.waiting | for_now, plan.blocked | for_good
        tick.note_moved(plan.dag_id, for_good)
    else:
        plan.waiting |= for_now | for_good


def _reach(tick: Tick, dag_state: DagState, plan: Plan, batch: Spans, *, is_all: bool) -> bool:
    """Settle some windows in turn, and start their runs. Return false if the plan has to wait."""
    spec, size = dag_state.spec, windows_per_run(tick, dag_state, plan)
    decided = list(decisions(tick.lineage, plan, batch))
    tick.work_left -= len(decided)
    to_run = running(plan, batch, decided) if tick.in_flight.graph.into(plan.dag_id) else NOTHING
    held = tick.gate.held(plan.dag_id, to_run, plan)
    groups = list(in_runs(spec, decided, size, held.for_good))
    if not is_all and len(groups) > 1 and groups[-1][0].runs and len(groups[-1]) < size:
        groups.pop()  # That run may take more windows than are at hand.
    reached: list[Stretch] = []
    may_go_on = True
    for group in groups:
        spans = periods_of(plan, batch, group)
        if wait := _wait_of(tick, plan, group[0], spans, held):
            _hold(tick, plan, wait)
            if plan.builds_on_past(spec):
                break
            continue
        if not group[0].runs:
            reached += passed_over(tick.tx, plan, group)
            tick.note_moved(plan.dag_id, spans)  # no run's end will tell its readers
        elif may_go_on := _may_start(tick, dag_state, plan, group[0]):
            reached += _start(tick, dag_state, plan, group)
        else:
            break
        plan.todo -= spans
        if tick.work_left <= 0 and group[0].runs:
            break
    backfills.record(tick.tx, plan, reached)
    return may_go_on


def _wait_of(tick: Tick, plan: Plan, first: Decision, spans: Spans, held: Held) -> Held | None:
    is_stalled = bool(spans & held.for_good)
    if plan.in_cascade and first.outcome == PointOutcome.IN_FLIGHT:  # It may have read the old data.
        is_stalled = bool(first.own and tick.gate.is_stalled(runs.get(tick.tx, first.own.run), plan))
    elif not (is_stalled or spans & held.for_now):
        return None
    return Held(NOTHING, spans) if is_stalled else Held(spans, NOTHING)


def passed_over(tx: Connection, plan: Plan, group: list[Decision]) -> Iterator[Stretch]:
    """Yield the record of windows that are left alone."""
    dates = DateRange(*sorted([group[0].window.start, group[-1].window.start]))
    stored = {one.logical_date: one.run for one in run_windows.between(tx, plan.dag_id, dates)}
    for run, alike in groupby(group, lambda one: stored.get(one.window.start)):
        for neighbours in ranges(alike, attrgetter("window"), len(group)):
            window, outcome, *_ = min(neighbours)
            if run:
                yield Stretch(window.start, len(neighbours), outcome, run.run_id, run.state)
            else:  # An earlier schedule's runs may have filled them.
                state = RunState.SUCCESS if outcome == PointOutcome.ALREADY_EXISTS else None
                yield Stretch(window.start, len(neighbours), outcome, None, state)


def _may_start(tick: Tick, dag_state: DagState, plan: Plan, decision: Decision) -> bool:
    if not _has_room(dag_state, plan) or _is_blocked_on_past(tick, dag_state, plan, decision):
        return False
    return _take_turn(tick, dag_state, plan, decision.window.start)


def _take_turn(tick: Tick, dag_state: DagState, plan: Plan, logical_date: datetime) -> bool:
    """Take a slot for one run, if the plan's rate allows a start now."""
    if plan.last_start and plan.last_start > tick.now:
        backfills.change(tick.tx, plan, last_start=tick.now)  # the clock was set back
    if plan.next_start and plan.next_start > tick.now:
        tick.wake_at(dag_state, plan.next_start)
        return False
    if not take_run_slot(tick, dag_state, plan.backfill_id, logical_date):
        return False
    if plan.start_gap:
        backfills.change(tick.tx, plan, last_start=tick.now)
    return True


def _is_blocked_on_past(tick: Tick, dag_state: DagState, plan: Plan, decision: Decision) -> bool:
    """Say whether the run could only wait. If so it is left as it is, so that a cancel costs no old success."""
    spec = dag_state.spec
    if not spec.past_readers:
        return False
    wanted = spec.tasks.keys() & (task_ids_of(decision.clear) or plan.selected or spec.tasks)
    first_tasks = [task_id for task_id in wanted if wanted.isdisjoint(spec.tasks[task_id].upstream)]
    if not spec.past_readers.issuperset(first_tasks):
        return False
    tick.save_tasks(*dag_state.runs.values())
    past = snapshots.past(tick.tx, spec, decision.window.start, first_tasks)
    if past and all(past.blocks(spec.past_tasks(task_id)) for task_id in first_tasks):
        dag_state.blocked_by[plan.backfill_id] = past.run
        return True
    return False


def _start(tick: Tick, dag_state: DagState, plan: Plan, group: list[Decision]) -> Iterator[Stretch]:
    tick.work_left -= _COST_OF_A_RUN
    group = sorted(group)
    windows = [decision.window for decision in group]
    selected = None if plan.selected is None or dag_state.spec.tasks.keys() <= set(plan.selected) else plan.selected
    terms = Terms(RunType.BACKFILL, plan.conf or {}, selected, plan.backfill_id, plan.backfill_id)
    if not any(decision.own or decision.outcome == PointOutcome.RERUN for decision in group):
        run = new_run(plan.dag_id, RunType.BACKFILL, *windows).on(terms)
    else:
        one, dates = runs.at(tick.tx, plan.dag_id, windows[0].start), DateRange(windows[0].start, windows[-1].start)
        if one and windows[1:] and run_windows.count_of_run(tick.tx, one, dates) < len(windows):
            one = None  # They are several runs' windows.
        elif selected and group[0].keeps_nothing:
            one = None
        run = rerun(tick.lineage, plan.dag_id, one, group[0].clear, terms, tick.now, windows)
    start_run(tick, dag_state, run, windows)
    for outcome, alike in groupby(group, lambda decision: decision.outcome):
        first, *rest = alike
        yield Stretch(first.window.start, 1 + len(rest), outcome, run.run_id, run.state)
