"""Step: restate the windows before the schedule's latest success, and all that read them.

The DAG's row says which are owed. It is written with the run's end, and cleared with the backfill's start, so that
happens once. While a backfill has any of those windows, more are only added to what is owed.
"""

from datetime import datetime, timedelta
from itertools import islice

from scheduler.common.instants import TICK, DateRange
from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.cascade import plans_for
from scheduler.core.backfills.choose import Chooser, join
from scheduler.core.engine.tick import Tick
from scheduler.core.model.records import Backfill, Run
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import Reprocess, RunState, RunType
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows import store as windows
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.state import WindowState
from scheduler.store import dags

_LOOK_AGAIN = timedelta(seconds=1)


def owe_restatement(tick: Tick, dag_state: DagState, run: Run) -> None:
    dag, spec = dag_state.dag, dag_state.spec
    is_news = run.run_type == RunType.SCHEDULED and not (dag.restate_until and dag.restate_until >= run.last_date)
    if spec.restate_last and run.state == RunState.SUCCESS and is_news:
        before = grid_of(spec.schedule).points.backward(dag.restate_until or run.logical_date - TICK)
        first = min(islice(before, spec.restate_last), default=run.logical_date)
        dags.change(tick.tx, dag, restate_from=dag.restate_from or first, restate_until=run.last_date)


def restate_late_data(tick: Tick, dag_state: DagState) -> None:
    dag, spec = dag_state.dag, dag_state.spec
    if dag.restate_until and not spec.restate_last:
        dags.change(tick.tx, dag, restate_from=None, restate_until=None)
    if not (dag.restate_from and dag.restate_until and dag_state.can_start and tick.scope.is_everything):
        return
    dates = DateRange(dag.restate_from, dag.restate_until)
    if not backfills.restates_late_data(tick.tx, dag.dag_id) and _create(
        tick, dag.dag_id, _owed(tick, dag_state, dates)
    ):
        dags.change(tick.tx, dag, restate_from=None)
    else:
        tick.wake_at(dag_state, tick.now + _LOOK_AGAIN)


def _owed(tick: Tick, dag_state: DagState, dates: DateRange) -> Spans:
    """Return the windows that haven't run since their data could have come. In a catchup, most have."""
    spec, grid = dag_state.spec, grid_of(dag_state.spec.schedule)
    stored = windows.between(tick.tx, spec.dag_id, dates)
    if not stored:
        return NOTHING
    latest, points = stored[-1].run, grid.points
    is_behind = points.last_closed(latest.start_date or tick.now).start > dates.last

    def complete_at(date: datetime) -> datetime:
        last_chance = min(max(islice(points.forward(date), spec.restate_last + 1)), dates.last)
        if last_chance == dates.last and not is_behind:
            return latest.end_date or tick.now
        return points.due(points.window(last_chance))

    began = {one.logical_date: one.run.start_date for one in stored if one.run is not latest and one.run.on_point}
    return grid.at(date for date, at in began.items() if at and at <= complete_at(date))


def _create(tick: Tick, dag_id: str, owed: Spans) -> bool:
    """Return false if it has to wait for another backfill."""
    if not owed:
        return True
    chooser, graph = Chooser(tick.lineage, tick.now), tick.in_flight.graph
    taken = join(*backfills.taken(tick.tx).values())
    if owed & taken.get(dag_id, NOTHING):
        return False
    chosen = chooser.readers(
        {dag_id: owed}, lambda name, spans: spans - chooser.states(name, spans).of(WindowState.MISSING)
    )
    if any(spans & taken.get(name, NOTHING) for name, spans in chosen.items()):
        return False
    plans = plans_for(graph, chosen, Reprocess.NEEDED)
    plans[0].policy = Reprocess.COMPLETED
    first, last = graph.grid(dag_id).bounds(owed)
    backfill = Backfill(dag_id=dag_id, from_date=first, to_date=last, cascade=True, created_at=tick.now, plans=plans)
    backfill.reprocess_behavior, backfill.is_for_late_data = Reprocess.COMPLETED, True
    backfill.note = "late data, by restate_last"
    backfills.insert(tick.tx, backfill)
    for plan in plans:
        tick.in_flight.dags[plan.dag_id].plans[backfill.id] = plan
        tick.in_flight.backlog.setdefault(plan.dag_id)
    return True
