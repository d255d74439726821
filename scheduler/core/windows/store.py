"""Which run each window has, which is the latest that covered it, and the stored causes of staleness."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from scheduler.common.instants import TICK, DateRange, Window
from scheduler.core.model.records import Dag, Run, RunWindow, StaleCause
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import CauseKind, RunState
from scheduler.core.windows.grid import Grid
from scheduler.core.windows.state import Outline
from scheduler.store import bulk, dags
from scheduler.store import tables as t

_c, _run = t.run_window.c, t.run.c
_RUN_COLUMNS = _run.keys()
WITH_RUNS = sa.select(_c.logical_date, _c.data_interval_end, t.run).join_from(t.run_window, t.run)
_OF_DAG = WITH_RUNS.where(_c.dag_id == sa.bindparam("dag_id"))
_AT = _OF_DAG.where(_c.logical_date == sa.bindparam("date"))
_REACHES = (_c.data_interval_end > sa.bindparam("since")) | (_c.logical_date >= sa.bindparam("since"))
_PERIODS = _OF_DAG.with_only_columns(_c.logical_date, _c.data_interval_end).where(_REACHES)
_OUTLINES = _PERIODS.add_columns(_run.state, _run.on_point, _run.run_type, _c.run, _run.end_date)
# A cleared run may keep tasks that have read.
_BEGUN = _PERIODS.where(_run.start_date.is_not(None) | (_run.clear_number > 0))
_BEGUN_ON_POINTS = _BEGUN.where(_run.on_point)
_LAST_BEFORE = _OF_DAG.where(_c.logical_date < sa.bindparam("before")).order_by(_c.logical_date.desc()).limit(1)
_PREVIOUS = _LAST_BEFORE.where(_run.on_point)
_POINTS = _OF_DAG.with_only_columns(_c.logical_date).where(_run.on_point).order_by(_c.logical_date)
_NEXT = _POINTS.where(_c.logical_date >= sa.bindparam("start")).limit(1)
_ENDS = (sa.select(end(_c.logical_date)) for end in (sa.func.min, sa.func.max))
_DATES = sa.select(*(end.where(_c.dag_id == sa.bindparam("dag_id")).scalar_subquery() for end in _ENDS))
_INSERT = t.run_window.insert()
_OWN = _c.dag_id == sa.bindparam("of_dag"), _c.logical_date.between(sa.bindparam("first"), sa.bindparam("last"))
_STORED = sa.select(_c.logical_date, _c.data_interval_end).where(*_OWN)
_HAND_OVER = t.run_window.update().where(*_OWN)
_later = t.run_window.alias().c
# The ends at which no window begins, each with the next start. With the order, SQLite merges and makes no index.
_STARTS = sa.select(_c.logical_date).where(*_OWN, _c.data_interval_end > _c.logical_date)
_LOOSE = (
    sa.select(_c.data_interval_end).where(*_OWN).except_(_STARTS).order_by("data_interval_end").limit(2**62).subquery()
)
_AFTER = _later.dag_id == sa.bindparam("of_dag"), _later.logical_date > _LOOSE.c.data_interval_end
_RESUMES = sa.select(sa.func.min(_later.logical_date)).where(*_AFTER, _later.data_interval_end > _later.logical_date)
_HOLES = sa.select(_LOOSE, _RESUMES.scalar_subquery())
_ODD = sa.select(_run.logical_date, _run.data_interval_end).where(_run.dag_id == sa.bindparam("of_dag"), t.ODD_RUN)
_DOUBTS = _HOLES.union_all(_ODD.where(_run.logical_date <= sa.bindparam("last")))
_MANY_WINDOWS = 200
_STRETCHES_IN_A_QUERY = 25
_MOST_STRETCHES = 2000  # Of more, the nearest are read with what lies between them.


def select(tx: sa.Connection, query: sa.Select[Any], **parameters: object) -> list[RunWindow]:
    """Run a query that is built on `WITH_RUNS`. The windows of one run share its record."""
    found = []
    runs: dict[int, Run] = {}
    for row in tx.execute(query, parameters):
        logical_date, end, *columns = list(row)
        if columns[0] not in runs:
            runs[columns[0]] = Run(**dict(zip(_RUN_COLUMNS, columns, strict=True)))
        found.append(RunWindow(logical_date, end, runs[columns[0]]))
    return found


def at(tx: sa.Connection, dag_id: str, logical_date: datetime) -> RunWindow | None:
    return next(iter(select(tx, _AT, dag_id=dag_id, date=logical_date)), None)


def between(tx: sa.Connection, dag_id: str, dates: DateRange) -> list[RunWindow]:
    query = _OF_DAG.where(_c.logical_date.between(*dates)).order_by(_c.logical_date)
    return select(tx, query, dag_id=dag_id)


def of_run(tx: sa.Connection, run: Run) -> list[RunWindow]:
    """Return the run's windows that no later run has covered, earliest first."""
    query = sa.select(_c.logical_date, _c.data_interval_end).where(_c.run == run.id)
    return [RunWindow(date, end, run) for date, end in tx.execute(query.order_by(_c.logical_date))]


def count_of_run(tx: sa.Connection, run: Run, dates: DateRange | None = None) -> int:
    own = _c.run == run.id, _c.logical_date.between(*(dates or run.dates))
    return int(tx.execute(sa.select(sa.func.count()).where(*own)).scalar_one())


def _near(tx: sa.Connection, query: sa.Select[Any], dag: Dag, spans: Spans) -> Iterator[Any]:
    """Yield the windows whose logical date lies in the spans, and earlier ones that may reach into them."""
    margin = timedelta(seconds=dag.longest_window)
    parts = Spans((start - margin, end) for start, end in spans)
    if len(gaps := list(pairwise(parts))) > _MOST_STRETCHES:
        gaps.sort(key=lambda pair: pair[1].start - pair[0].end)
        parts |= Spans((before.end, after.start) for before, after in gaps[:-_MOST_STRETCHES])
    for batch in bulk.batches(parts, _STRETCHES_IN_A_QUERY):
        given: dict[str, object] = {"dag_id": dag.dag_id, "since": spans.start}
        for at, part in enumerate(batch):
            given[f"start{at}"], given[f"end{at}"] = part
        yield from bulk.rows(tx.execute(_in_stretches(query, len(batch)), given))


@cache
def _in_stretches(query: sa.Select[Any], count: int) -> sa.CompoundSelect[Any]:
    """Each stretch has a query of its own, so that each is found by the index."""
    date = _c.logical_date
    bounds = ((date >= sa.bindparam(f"start{at}"), date < sa.bindparam(f"end{at}")) for at in range(count))
    return sa.union_all(*(query.where(*both) for both in bounds))


def plain(tx: sa.Connection, dag: Dag, grid: Grid, spans: Spans) -> Spans:
    """Return the windows, well inside long spans, that only successful runs cover. Their rows needn't be read."""
    margin, time = timedelta(seconds=dag.longest_window), NOTHING
    for start, end in spans:
        if grid.tiles and end - start > _MANY_WINDOWS * margin and (first := next_date(tx, dag.dag_id, start)):
            doubts = tx.execute(_DOUBTS, {"of_dag": dag.dag_id, "first": first, "last": end})
            # A manual run's date may come after its window, and have become a point since.
            doubted = Spans((since, max(until or end, since + TICK)) for since, until in doubts)
            time |= Spans.of(first + margin, end - margin) - doubted
    return time and spans - grid.snap(spans - time)


def outlines(tx: sa.Connection, dag: Dag, spans: Spans) -> list[Outline]:
    return list(map(Outline._make, _near(tx, _OUTLINES, dag, spans)))


def begun(tx: sa.Connection, dag: Dag, spans: Spans, *, only_points: bool) -> Iterator[tuple[datetime, datetime]]:
    return _near(tx, _BEGUN_ON_POINTS if only_points else _BEGUN, dag, spans)


def unfinished_runs(tx: sa.Connection, dag: Dag, spans: Spans) -> list[Run]:
    """Return the runs that haven't succeeded, and are the latest for some window in the spans, or near them."""
    if not spans:
        return []
    earliest = spans.start - timedelta(seconds=dag.longest_window)
    own = sa.select(_c.run).where(_c.dag_id == dag.dag_id, _c.logical_date >= earliest, _c.logical_date < spans.end)
    return t.records(Run, tx.execute(t.run.select().where(_run.id.in_(own), _run.state != RunState.SUCCESS)))


def runs_during(tx: sa.Connection, dag_id: str, start: datetime, end: datetime) -> list[Run]:
    query = t.run.select().where(_run.dag_id == dag_id, _run.logical_date >= start, _run.data_interval_start <= end)
    return t.records(Run, tx.execute(query))


def dates(tx: sa.Connection, dag_id: str) -> DateRange | None:
    """Return the first and the last logical date that has a run."""
    first, last = tx.execute(_DATES, {"dag_id": dag_id}).one()
    return DateRange(first, last) if first else None


def next_date(tx: sa.Connection, dag_id: str, start: datetime) -> datetime | None:
    """Return the first point from there on that has a run."""
    return tx.scalars(_NEXT, {"dag_id": dag_id, "start": start}).first()


def previous(tx: sa.Connection, dag_id: str, before: datetime) -> Run | None:
    """Return the run of the nearest earlier point that has one."""
    return next((found.run for found in select(tx, _PREVIOUS, dag_id=dag_id, before=before)), None)


def previous_success(tx: sa.Connection, dag_id: str, before: datetime) -> Run | None:
    """Return the run of the nearest earlier window that has succeeded, with the dates of just that window."""
    for found in select(tx, _LAST_BEFORE.where(_run.state == RunState.SUCCESS), dag_id=dag_id, before=before):
        start, end = found.window
        return replace(found.run, logical_date=found.logical_date, data_interval_start=start, data_interval_end=end)
    return None


def _rows(run: Run, windows: Sequence[Window]) -> list[dict[str, object]]:
    own = {"dag_id": run.dag_id, "run": run.id}
    return [own | {"logical_date": start, "data_interval_end": end} for start, end in windows]


def insert(tx: sa.Connection, dag: Dag, run: Run, windows: Sequence[Window]) -> None:
    """Give a new run windows that have none. The table's key is what keeps a window from being run twice."""
    if len(windows) > 1:
        bulk.insert(tx, t.run_window, _rows(run, windows))
    else:
        tx.execute(_INSERT, _rows(run, windows or [Window(run.logical_date, run.data_interval_end)]))
    _allow_for(tx, dag, windows or [run.window])


def insert_each(tx: sa.Connection, dag: Dag, runs: Sequence[Run]) -> None:
    """Give each of many new runs its one window."""
    rows = [row for run in runs for row in _rows(run, [Window(run.logical_date, run.data_interval_end)])]
    bulk.insert(tx, t.run_window, rows)
    _allow_for(tx, dag, [run.window for run in runs])


def take_over(tx: sa.Connection, dag: Dag, run: Run, windows: Sequence[Window]) -> None:
    """Give a run neighbouring windows, earliest first, that may have had other runs. Those have ended."""
    own = {"of_dag": dag.dag_id, "first": windows[0].start, "last": windows[-1].start}
    stored, wanted = dict(tx.execute(_STORED, own).all()), dict(windows)
    if stored.items() <= wanted.items():
        tx.execute(_HAND_OVER, own | {"run": run.id})
    else:  # Some are an earlier schedule's, or lie between the points.
        for date in stored.keys() & wanted.keys():
            row = {"first": date, "last": date, "data_interval_end": wanted[date], "run": run.id}
            tx.execute(_HAND_OVER, own | row)
    bulk.insert(tx, t.run_window, _rows(run, [window for window in windows if window.start not in stored]))
    _allow_for(tx, dag, windows)


def _allow_for(tx: sa.Connection, dag: Dag, windows: Sequence[Window]) -> None:
    """Keep the DAG's `longest_window`, which bounds the search for the windows that cover an instant."""
    seconds = int(max(end - start for start, end in windows).total_seconds()) + 1
    if seconds > dag.longest_window:
        dags.change(tx, dag, longest_window=seconds)


def give_back(tx: sa.Connection, run: Run) -> None:
    tx.execute(t.run_window.delete().where(_c.run == run.id))


_cause = t.stale_cause.c
_NEAR = _cause.end > sa.bindparam("start"), _cause.start < sa.bindparam("end")
_CAUSES = t.stale_cause.select().where(_cause.dag_id == sa.bindparam("dag_id"), *_NEAR)
_CAUSED = sa.select(_cause.dag_id, _cause.kind).distinct()
_INSERT_CAUSE, _DELETE_CAUSE = t.stale_cause.insert(), t.stale_cause.delete().where(_cause.id == sa.bindparam("id"))


def kinds_of_causes(tx: sa.Connection) -> set[tuple[str, CauseKind]]:
    return {(dag_id, kind) for dag_id, kind in tx.execute(_CAUSED)}


def causes_near(tx: sa.Connection, dag_id: str, start: datetime, end: datetime) -> list[StaleCause]:
    return t.records(StaleCause, tx.execute(_CAUSES, {"dag_id": dag_id, "start": start, "end": end}))


def replace_causes(tx: sa.Connection, old: Collection[StaleCause], new: Collection[StaleCause]) -> None:
    if gone := [{"id": cause.id} for cause in old if cause not in new]:
        tx.execute(_DELETE_CAUSE, gone)
    if added := [t.values(cause) for cause in new if cause not in old]:
        tx.execute(_INSERT_CAUSE, added)
