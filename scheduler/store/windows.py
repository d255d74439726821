"""Which run each window has: the latest that covered it. All that asks for a window's state reads it here."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from scheduler.model.batches import batches
from scheduler.model.instants import Window
from scheduler.model.records import Dag, Run, RunWindow
from scheduler.model.states import RunState, RunType
from scheduler.rules.gaps import Outline
from scheduler.store import bulk, dags
from scheduler.store import tables as t

_c, _run = t.run_window.c, t.run.c
_RUN_COLUMNS = _run.keys()
WITH_RUNS = sa.select(_c.logical_date, _c.data_interval_end, _c.stale, t.run).join_from(t.run_window, t.run)
_OF_DAG = WITH_RUNS.where(_c.dag_id == sa.bindparam("dag_id"))
_AT = _OF_DAG.where(_c.logical_date == sa.bindparam("date"))
_TOUCHING = _OF_DAG.where(
    _c.logical_date.between(sa.bindparam("earliest"), sa.bindparam("end")),
    sa.or_(_c.data_interval_end > sa.bindparam("start"), _c.logical_date >= sa.bindparam("start")),
)
_LAST_BEFORE = _OF_DAG.where(_c.logical_date < sa.bindparam("before")).order_by(_c.logical_date.desc()).limit(1)
_PREVIOUS = _LAST_BEFORE.where(_run.on_point)
_HAS_SUCCEEDED = sa.exists().where(_run.id == _c.run, _run.state == RunState.SUCCESS)
_INSERT = t.run_window.insert()
# Both databases take this text. A window stays as stale as it was, until its new run has started.
_TAKE_OVER = (
    "INSERT INTO run_window (dag_id, logical_date, data_interval_end, run) {} ON CONFLICT (dag_id, logical_date)"
    " DO UPDATE SET data_interval_end = excluded.data_interval_end, run = excluded.run"
)
_TAKE_OVER_EACH = sa.text(_TAKE_OVER.format("VALUES (:dag_id, :logical_date, :data_interval_end, :run)")).bindparams(
    *(sa.bindparam(column.name, type_=column.type) for column in (_c.logical_date, _c.data_interval_end))
)
_TAKE_OVER_ALL = sa.text(_TAKE_OVER.format("SELECT :dag_id, unnest(:starts), unnest(:ends), :run"))
_REFRESH = t.run_window.update().where(_c.run == sa.bindparam("of_run"), _c.stale).values(stale=False)
_MAKE_STALE = (
    t.run_window.update()
    .where(_c.dag_id == sa.bindparam("of_dag"), _c.logical_date.in_(sa.bindparam("dates", expanding=True)))
    .values(stale=True)
)


def select(tx: sa.Connection, query: sa.Select[Any], **parameters: object) -> list[RunWindow]:
    """Run a query that is built on `WITH_RUNS`. The windows of one run share its record."""
    found = []
    runs: dict[int, Run] = {}
    for row in tx.execute(query, parameters):
        logical_date, end, stale, *columns = list(row)
        if columns[0] not in runs:
            runs[columns[0]] = Run(**dict(zip(_RUN_COLUMNS, columns, strict=True)))
        found.append(RunWindow(logical_date, end, stale, runs[columns[0]]))
    return found


def at(tx: sa.Connection, dag_id: str, logical_date: datetime) -> RunWindow | None:
    return next(iter(select(tx, _AT, dag_id=dag_id, date=logical_date)), None)


def between(tx: sa.Connection, dag_id: str, dates: Window) -> list[RunWindow]:
    query = _OF_DAG.where(_c.logical_date.between(*dates)).order_by(_c.logical_date)
    return select(tx, query, dag_id=dag_id)


def of_run(tx: sa.Connection, run: Run) -> list[RunWindow]:
    """Return the run's windows that no later run has covered, earliest first."""
    query = sa.select(_c.logical_date, _c.data_interval_end, _c.stale).where(_c.run == run.id)
    return [RunWindow(date, end, stale, run) for date, end, stale in tx.execute(query.order_by(_c.logical_date))]


def count_of_run(tx: sa.Connection, run: Run) -> int:
    return int(tx.execute(sa.select(sa.func.count()).where(_c.run == run.id)).scalar_one())


def touching(tx: sa.Connection, dag: Dag, span: Window) -> list[RunWindow]:
    """Return the windows whose logical date lies in the span, and earlier ones that reach into it."""
    earliest = span.start - timedelta(seconds=dag.longest_window)
    return select(tx, _TOUCHING, dag_id=dag.dag_id, earliest=earliest, **span._asdict())


def outline(tx: sa.Connection, dag: Dag, span: Window) -> list[Outline]:
    """Return what `touching` does, in just the columns that a long history is drawn from."""
    earliest = span.start - timedelta(seconds=dag.longest_window)
    columns = _c.logical_date, _c.data_interval_end, _run.state, _run.on_point, _c.stale, _run.run_type
    query = _OF_DAG.with_only_columns(*columns).where(_c.logical_date.between(earliest, span.end))
    return bulk.read(Outline._make, tx.execute(query, {"dag_id": dag.dag_id}))


def previous(tx: sa.Connection, dag_id: str, before: datetime) -> Run | None:
    """Return the run of the nearest earlier point that has one."""
    return next((found.run for found in select(tx, _PREVIOUS, dag_id=dag_id, before=before)), None)


def previous_success(tx: sa.Connection, dag_id: str, before: datetime) -> Run | None:
    """Return the run of the nearest earlier window that has succeeded, with the dates of just that window."""
    for found in select(tx, _LAST_BEFORE.where(_run.state == RunState.SUCCESS), dag_id=dag_id, before=before):
        start, end = found.window
        return replace(found.run, logical_date=found.logical_date, data_interval_start=start, data_interval_end=end)
    return None


def count_filled(tx: sa.Connection, dag_id: str, first: datetime, last: datetime) -> int:
    """Count the points in the range that the schedule will pass over."""
    filled = _run.on_point, _run.state != RunState.PARTIAL, _run.run_type != RunType.SCHEDULED
    query = _OF_DAG.with_only_columns(sa.func.count()).where(_c.logical_date.between(first, last), *filled)
    return int(tx.execute(query, {"dag_id": dag_id}).scalar_one())


def failed(tx: sa.Connection, dag_ids: Collection[str] | None = None) -> list[tuple[str, datetime, int]]:
    """Return the DAGs with windows whose run has failed: the latest, and how many."""
    query = WITH_RUNS.with_only_columns(_run.dag_id, sa.func.max(_c.logical_date), sa.func.count())
    query = query.where(_run.state == RunState.FAILED).group_by(_run.dag_id)
    return list(tx.execute(query if dag_ids is None else query.where(_run.dag_id.in_(dag_ids))))


def stale(tx: sa.Connection, dag_ids: Collection[str] | None = None) -> list[tuple[str, datetime, int]]:
    """Return the same for stale windows."""
    query = sa.select(_c.dag_id, sa.func.max(_c.logical_date), sa.func.count()).where(_c.stale, _HAS_SUCCEEDED)
    return list(tx.execute((query if dag_ids is None else query.where(_c.dag_id.in_(dag_ids))).group_by(_c.dag_id)))


def with_stale(tx: sa.Connection, runs: Collection[int]) -> set[int]:
    query = sa.select(_c.run).where(_c.stale).distinct()
    return {run for batch in batches(runs) for run in tx.scalars(query.where(_c.run.in_(batch)))}


def stale_ones(tx: sa.Connection, dag_id: str, limit: int, *, latest: bool) -> list[RunWindow]:
    query = _OF_DAG.where(_c.stale, _run.state == RunState.SUCCESS).limit(limit)
    return select(tx, query.order_by(_c.logical_date.desc() if latest else _c.logical_date), dag_id=dag_id)


def in_range_runs(tx: sa.Connection, dag_id: str, dates: Window) -> dict[datetime, int]:
    """Return the windows that were run together with others, each with the number of windows in its run."""
    is_range = _run.windows > 1, _run.run_type != RunType.MARKED
    query = _OF_DAG.with_only_columns(_c.logical_date, _run.windows).where(_c.logical_date.between(*dates), *is_range)
    return dict(tx.execute(query, {"dag_id": dag_id}).all())


def _rows(run: Run, windows: Sequence[Window]) -> list[dict[str, object]]:
    return [
        {"dag_id": run.dag_id, "logical_date": start, "data_interval_end": end, "run": run.id} for start, end in windows
    ]


def insert(tx: sa.Connection, dag: Dag, run: Run, windows: Sequence[Window]) -> None:
    """Give a new run windows that have none. The table's key is what keeps a window from being run twice."""
    tx.execute(_INSERT, _rows(run, windows or [Window(run.logical_date, run.data_interval_end)]))
    _allow_for(tx, dag, windows or [run.window])


def insert_each(tx: sa.Connection, dag: Dag, runs: Sequence[Run]) -> None:
    """Give each of many new runs its one window."""
    rows = [row for run in runs for row in _rows(run, [Window(run.logical_date, run.data_interval_end)])]
    bulk.insert(tx, t.run_window, rows)
    _allow_for(tx, dag, [run.window for run in runs])


def take_over(tx: sa.Connection, dag: Dag, run: Run, windows: Sequence[Window]) -> None:
    """Give a run windows that may have had another, which has ended."""
    for batch in batches(windows):
        if tx.dialect.name == "sqlite":
            tx.execute(_TAKE_OVER_EACH, _rows(run, batch))
        else:  # a statement for each row would take many times as long
            starts, ends = map(list, zip(*batch, strict=True))
            tx.execute(_TAKE_OVER_ALL, {"dag_id": run.dag_id, "starts": starts, "ends": ends, "run": run.id})
    _allow_for(tx, dag, windows)


def _allow_for(tx: sa.Connection, dag: Dag, windows: Sequence[Window]) -> None:
    """Keep the DAG's `longest_window`, which bounds the search for the windows that cover an instant."""
    seconds = int(max(end - start for start, end in windows).total_seconds()) + 1
    if seconds > dag.longest_window:
        dags.change(tx, dag, longest_window=seconds)


def give_back(tx: sa.Connection, run: Run) -> None:
    tx.execute(t.run_window.delete().where(_c.run == run.id))


def make_stale(tx: sa.Connection, dag_id: str, dates: Collection[datetime]) -> None:
    for batch in batches(dates):
        tx.execute(_MAKE_STALE, {"of_dag": dag_id, "dates": batch})


def make_fresh(tx: sa.Connection, run: Run) -> None:
    tx.execute(_REFRESH, {"of_run": run.id})
