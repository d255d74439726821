"""Marks the runs whose inputs have been run again."""

from collections.abc import Callable, Collection, Iterator
from datetime import timedelta

import sqlalchemy as sa

from scheduler.model.instants import ALL_TIME, Window
from scheduler.model.records import Dag, Run
from scheduler.model.spec import Edge
from scheduler.model.states import RunState
from scheduler.rules.lineage import Lineage, extent
from scheduler.store import reads
from scheduler.store import tables as t

_c = t.run.c
_FRESH = t.run.select().where(
    _c.dag_id == sa.bindparam("dag_id"),
    _c.logical_date.between(sa.bindparam("start"), sa.bindparam("latest")),
    _c.data_interval_start <= sa.bindparam("end"),
    _c.start_date.is_not(None) | (_c.clear_number > 0),  # a cleared run may keep tasks that have read
    ~_c.stale,
)


def mark(tx: sa.Connection, runs: Collection[Run]) -> None:
    tx.execute(t.run.update().where(_c.id.in_([run.id for run in runs])).values(stale=True))


def mark_readers(tx: sa.Connection, lineage: Lineage, dag_of: Callable[[str], Dag], rerun: Run) -> list[Run]:
    """Mark all that read the run's window as stale, through any depth, and return those that weren't yet."""
    marked: list[Run] = []
    changed = [rerun]
    while changed:
        upstream = changed.pop()
        readers = {run.id: run for run in _fresh_readers(tx, lineage, dag_of, upstream) if run.id != rerun.id}
        if readers:
            mark(tx, readers.values())
            marked += readers.values()
            changed += readers.values()
    return marked


def _fresh_readers(tx: sa.Connection, lineage: Lineage, dag_of: Callable[[str], Dag], upstream: Run) -> Iterator[Run]:
    if upstream.clear_number or upstream.state != RunState.RUNNING:  # no sensor has read a run that is just starting
        yield from reads.fresh_readers(tx, upstream)
    for edge in lineage.out_of(upstream.dag_id):
        if edge.downstream in lineage.specs:
            yield from _declared_readers(tx, lineage, edge, dag_of(edge.downstream), upstream)


def _declared_readers(tx: sa.Connection, lineage: Lineage, edge: Edge, reader: Dag, upstream: Run) -> Iterator[Run]:
    by_overlap = edge.kind == "depends_on"
    window = upstream.window if by_overlap else Window(upstream.logical_date, upstream.data_interval_end)
    dates = lineage.reader_dates(edge, window, window)
    if by_overlap:  # an earlier schedule's windows may be longer than today's
        dates = Window(min(dates.start, window.start - timedelta(seconds=reader.longest_window)), dates.end)
    # A run that assets trigger has its logical date any time after its window.
    latest = ALL_TIME.end if by_overlap and lineage.specs[edge.downstream].asset_condition else dates.end
    found = t.records(Run, tx.execute(_FRESH, {"dag_id": edge.downstream, "latest": latest, **dates._asdict()}))
    # A run reads from its start, unless it has a sensor: until that run has succeeded, it may still be waiting to read.
    found = [run for run in found if edge.kind != "sensor" or run.state == RunState.SUCCESS]
    recorded = reads.recorded(tx, edge, dates) if found else {}
    schedule = lineage.specs[upstream.dag_id].schedule
    start, end = extent(schedule, window)
    for run in found:
        read = lineage.reads(edge, run.logical_date, run.window, recorded.get(run.logical_date, ()))
        if (not by_overlap and any(window.start == upstream.logical_date for window in read)) or (
            by_overlap and read and extent(schedule, read[0]).start < end and start < read[-1].end
        ):
            yield run
