"""Backfills, their plans, and their record of the windows that they have reached."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from itertools import groupby, islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from scheduler.common.errors import NotFound
from scheduler.common.messages import See
from scheduler.core.model.records import Backfill, Plan, Run
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import OPEN_BACKFILL, OPEN_RUN, RAN, BackfillState, PointOutcome, Reprocess, RunState
from scheduler.core.windows.grid import grid_of
from scheduler.store import bulk
from scheduler.store import tables as t

_c, _plan, _stretch = t.backfill.c, t.backfill_plan.c, t.backfill_stretch.c
_SETS = "todo", "waiting", "blocked", "retried"
_KEY = "backfill_id", "dag_id", "state"
_UPDATE = t.backfill_plan.update().where(*t.at(t.backfill_plan, *_KEY))
_INSERT_STRETCH = t.backfill_stretch.insert()
_IS_OPEN = _plan.state.in_(OPEN_BACKFILL)
OPEN_IDS = sa.select(_plan.backfill_id).where(_IS_OPEN)


class Stretch(NamedTuple):
    """Neighbouring windows that a plan has reached, with one outcome and one run."""

    logical_date: datetime
    windows: int
    outcome: PointOutcome
    run_id: str | None = None
    state: RunState | None = None

    def dates(self, plan: Plan) -> Iterator[datetime]:
        return islice(grid_of(plan.schedule).points.forward(self.logical_date), self.windows)


_STRETCHES = sa.select(*(_stretch[name] for name in Stretch._fields))


def _of_plan(plan: Plan) -> tuple[sa.ColumnElement[bool], ...]:
    return _stretch.backfill_id == plan.backfill_id, _stretch.dag_id == plan.dag_id


def _sets(plan: Plan) -> dict[str, list[list[str]]]:
    """A set of windows is stored as the first and the last logical date of each stretch."""
    ranges = grid_of(plan.schedule).ranges
    return {name: [[date.isoformat() for date in dates] for dates in ranges(getattr(plan, name))] for name in _SETS}


def _plan_from(**row: Any) -> Plan:
    between = grid_of(row["schedule"]).between
    for name in _SETS:
        row[name] = Spans.union(between(*map(datetime.fromisoformat, dates)) for dates in row[name])
    return Plan(**row)


def plans(tx: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Plan]:
    return t.records(_plan_from, tx.execute(t.backfill_plan.select().where(*conditions).order_by(_plan.position)))


def open_plans(tx: sa.Connection, dag_id: str) -> list[Plan]:
    return plans(tx, _IS_OPEN, _plan.dag_id == dag_id)


def _backfills(tx: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Backfill]:
    by_id = defaultdict(list)
    for plan in plans(tx, _plan.backfill_id.in_(sa.select(_c.id).where(*conditions))):
        by_id[plan.backfill_id].append(plan)
    rows = tx.execute(t.backfill.select().where(*conditions).order_by(_c.id.desc())).mappings()
    return [Backfill(**row, plans=by_id[row["id"]]) for row in rows]


def get(tx: sa.Connection, backfill_id: int) -> Backfill:
    for found in _backfills(tx, _c.id == backfill_id):
        return found
    raise NotFound(f"There is no backfill {backfill_id}. For their ids, ", See("backfills"), ".")


def search(tx: sa.Connection, dag_id: str | None = None, *, only_open: bool = False) -> list[Backfill]:
    """Return backfills, newest first. A cascade is one of each of its DAGs."""
    conditions = [_c.id.in_(OPEN_IDS)] if only_open else []
    if dag_id is not None:
        conditions.append(_c.id.in_(sa.select(_plan.backfill_id).where(_plan.dag_id == dag_id)))
    return _backfills(tx, *conditions)


def is_open(tx: sa.Connection, backfill_id: int) -> bool:
    return tx.execute(OPEN_IDS.where(_plan.backfill_id == backfill_id).limit(1)).first() is not None


def overlapping(tx: sa.Connection, wanted: Iterable[Plan]) -> Plan | None:
    """Return an open plan of another backfill whose points overlap those of one of these."""
    by_dag = {plan.dag_id: plan for plan in wanted if plan.total}
    for other in plans(tx, _IS_OPEN, _plan.dag_id.in_(by_dag)):
        plan = by_dag[other.dag_id]
        clashes = other.total and other.overlaps(plan.first_point, plan.last_point)
        if Reprocess.NEEDED in (plan.policy, other.policy):  # Its windows may lie years apart.
            clashes = bool(plan.unreached & other.unreached)
        if clashes and other.backfill_id != plan.backfill_id:
            return other
    return None


def taken(tx: sa.Connection) -> dict[int, dict[str, Spans]]:
    """Return, by backfill and DAG, the windows that open ones have yet to reach or are running."""
    found: dict[int, dict[str, Spans]] = defaultdict(dict)
    for plan in plans(tx, _IS_OPEN):
        running = [one for state in sorted(OPEN_RUN) for one in stretches(tx, plan, state) if one.outcome in RAN]
        found[plan.backfill_id][plan.dag_id] = plan.unreached | periods(plan, running)
    return found


def restates_late_data(tx: sa.Connection, dag_id: str) -> bool:
    query = sa.select(_c.id).where(_c.id.in_(OPEN_IDS), _c.dag_id == dag_id, _c.is_for_late_data)
    return tx.scalars(query.limit(1)).first() is not None


def insert(tx: sa.Connection, backfill: Backfill) -> None:
    row = {name: value for name, value in t.values(backfill).items() if name != "plans"}
    backfill.id = tx.execute(t.backfill.insert().returning(_c.id), row).scalar_one()
    for position, plan in enumerate(backfill.plans):
        plan.backfill_id, plan.position = backfill.id, position
    tx.execute(t.backfill_plan.insert(), [t.values(plan) | _sets(plan) for plan in backfill.plans])


def change(tx: sa.Connection, plan: Plan, **values: object) -> None:
    _update(tx, plan, values)
    t.assign(plan, values)


def save_sets(tx: sa.Connection, plan: Plan) -> None:
    _update(tx, plan, _sets(plan))


def _update(tx: sa.Connection, plan: Plan, values: dict[str, Any]) -> None:
    t.expect(tx.execute(_UPDATE, t.address(plan, *_KEY) | values))


def resume(tx: sa.Connection, plan: Plan) -> None:
    everything = grid_of(plan.schedule).between(plan.first_point, plan.last_point)
    has_begun = plan.in_cascade or plan.retried or plan.todo != everything
    state = BackfillState.RUNNING if has_begun else BackfillState.QUEUED
    change(tx, plan, state=state, blocker=None, ended_at=None, failures=0)
    plan.todo, plan.blocked = plan.todo | plan.blocked, NOTHING
    save_sets(tx, plan)


# The record. What happens to a run after its backfill has ended doesn't change it.


def record(tx: sa.Connection, plan: Plan, stretches: Collection[Stretch]) -> None:
    if stretches:
        key = {"backfill_id": plan.backfill_id, "dag_id": plan.dag_id}
        tx.execute(_INSERT_STRETCH, [key | stretch._asdict() for stretch in stretches])


def _take_back(tx: sa.Connection, plan: Plan, *conditions: sa.ColumnElement[bool]) -> list[Stretch]:
    """Remove some of the stretches that it ran from its record, and return them."""
    chosen = *_of_plan(plan), _stretch.outcome.in_(RAN), *conditions
    found = list(map(Stretch._make, tx.execute(_STRETCHES.where(*chosen))))
    tx.execute(t.backfill_stretch.delete().where(*chosen))
    return found


def periods(plan: Plan, stretches: Iterable[Stretch]) -> Spans:
    between = grid_of(plan.schedule).between
    return Spans.union(between(stretch.logical_date, max(stretch.dates(plan))) for stretch in stretches)


def _has_failed(plan: Plan) -> sa.ColumnElement[bool]:
    """A cancel hands queued runs over to the DAG's own cap, so the record of those is out of date."""
    was_let_go = [RunState.QUEUED] if plan.state == BackfillState.CANCELLED else []
    return _stretch.outcome.in_(RAN) & _stretch.state.in_([RunState.FAILED, *was_let_go])


def failed_windows(tx: sa.Connection, plan: Plan) -> Spans:
    return periods(plan, map(Stretch._make, tx.execute(_STRETCHES.where(*_of_plan(plan), _has_failed(plan)))))


def reopen(tx: sa.Connection, plan: Plan) -> None:
    """Have its failed windows reached again, and resume it."""
    again = periods(plan, _take_back(tx, plan, _has_failed(plan)))
    plan.todo, plan.retried = plan.todo | again, plan.retried | again
    resume(tx, plan)


def block(tx: sa.Connection, plan: Plan, run: Run) -> Spans:
    """Give up on the windows of a run that it had started, and return them."""
    lost = periods(plan, _take_back(tx, plan, _stretch.run_id == run.run_id))
    plan.blocked, plan.retried = plan.blocked | lost, plan.retried | lost
    return lost


def hand_over(tx: sa.Connection, plan: Plan, earlier: Run, run: Run) -> None:
    """Record a run that has been split off another, for its windows."""
    for stretch in _take_back(tx, plan, _stretch.run_id == earlier.run_id):
        for is_handed, alike in groupby(stretch.dates(plan), lambda date: run.logical_date <= date <= run.last_date):
            first, *rest = alike
            piece = stretch._replace(logical_date=first, windows=1 + len(rest))
            record(tx, plan, [piece._replace(run_id=run.run_id, state=run.state) if is_handed else piece])


def stretches(tx: sa.Connection, plan: Plan, only: PointOutcome | RunState | None = None) -> Iterator[Stretch]:
    """Yield the record in the plan's order: all of it, or only that with one outcome or state."""
    query = _STRETCHES.where(*_of_plan(plan))
    if isinstance(only, RunState):
        query = query.where(_stretch.state == only)
    elif only:
        query = query.where(_stretch.outcome == only)
    order = _stretch.logical_date.desc() if plan.run_backwards else _stretch.logical_date
    return map(Stretch._make, bulk.rows(tx.execute(query.order_by(order))))


def sample(tx: sa.Connection, plan: Plan, seconds: int) -> list[Stretch]:
    """Return the longer stretches, and of the single windows the first of each kind in every so many seconds."""
    elapsed = sa.cast(sa.extract("epoch", _stretch.logical_date), sa.BigInteger) - int(plan.first_point.timestamp())
    firsts = sa.select(sa.func.min(_stretch.logical_date)).where(*_of_plan(plan), _stretch.windows == 1)
    firsts = firsts.group_by(elapsed // seconds, _stretch.outcome, _stretch.state)
    wanted = _stretch.logical_date.in_(firsts.correlate(None)), _stretch.windows > 1
    return [Stretch._make(row) for one in wanted for row in tx.execute(_STRETCHES.where(*_of_plan(plan), one))]


def count_in_state(tx: sa.Connection, plan: Plan, state: RunState) -> int:
    """That includes the windows that it passed over."""
    return tx.scalar(sa.select(sa.func.sum(_stretch.windows)).where(*_of_plan(plan), _stretch.state == state)) or 0


def tally(tx: sa.Connection, plan: Plan) -> Counter[RunState | PointOutcome]:
    """Count the windows that it ran by their run's state, and those that it left alone by their outcome."""
    query = sa.select(_stretch.outcome, _stretch.state, sa.func.sum(_stretch.windows)).where(*_of_plan(plan))
    counts: Counter[RunState | PointOutcome] = Counter()
    for outcome, state, count in tx.execute(query.group_by(_stretch.outcome, _stretch.state)):
        counts[state if outcome in RAN else outcome] += count
    return counts


def count_runs(tx: sa.Connection, plan: Plan, *states: RunState) -> int:
    """Count the runs that it started, and that it left in these states."""
    its = *_of_plan(plan), _stretch.outcome.in_(RAN), _stretch.state.in_(states)
    return int(tx.execute(sa.select(sa.func.count(_stretch.run_id.distinct())).where(*its)).scalar_one())
