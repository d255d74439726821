"""Marks the windows whose inputs have been run again."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import NamedTuple

import sqlalchemy as sa

from scheduler.model.instants import ALL_TIME, Window
from scheduler.model.records import Dag, Run, RunWindow
from scheduler.model.spec import Edge
from scheduler.model.states import RunState
from scheduler.rules.lineage import Lineage, extent
from scheduler.store import reads, windows
from scheduler.store import tables as t

_c, _run = t.run_window.c, t.run.c
_FRESH = windows.WITH_RUNS.where(
    _c.dag_id == sa.bindparam("dag_id"),
    _c.logical_date.between(sa.bindparam("start"), sa.bindparam("latest")),
    _run.data_interval_start <= sa.bindparam("end"),
    _run.start_date.is_not(None) | (_run.clear_number > 0),  # a cleared run may keep tasks that have read
    ~_c.stale,
)


class _Change(NamedTuple):
    """All of a run's windows, or one of them."""

    run: Run
    dates: Window
    window: Window


def mark_readers(tx: sa.Connection, lineage: Lineage, dag_of: Callable[[str], Dag], rerun: Run) -> list[Run]:
    """Mark all that read the run's windows as stale, through any depth. Return the runs of those that weren't yet."""
    marked: dict[int, Run] = {}
    changes = [_Change(rerun, rerun.dates, rerun.window)]
    while changes:
        found = _fresh_readers(tx, lineage, dag_of, changes.pop())
        readers = {(one.run.dag_id, one.logical_date): one for one in found if one.run.id != rerun.id}
        for dag_id in {dag_id for dag_id, _ in readers}:
            windows.make_stale(tx, dag_id, [date for name, date in readers if name == dag_id])
        marked |= {one.run.id: one.run for one in readers.values()}
        changes += (
            _Change(one.run, Window(one.logical_date, one.logical_date), one.window) for one in readers.values()
        )
    return list(marked.values())


def _fresh_readers(
    tx: sa.Connection, lineage: Lineage, dag_of: Callable[[str], Dag], change: _Change
) -> Iterator[RunWindow]:
    run = change.run
    if run.clear_number or run.state != RunState.RUNNING:  # no sensor has read a run that is just starting
        yield from reads.fresh_readers(tx, run, change.dates)
    for edge in lineage.out_of(run.dag_id):
        if edge.downstream in lineage.specs:
            yield from _declared_readers(tx, lineage, edge, dag_of(edge.downstream), change)


def _declared_readers(
    tx: sa.Connection, lineage: Lineage, edge: Edge, reader: Dag, change: _Change
) -> Iterator[RunWindow]:
    by_overlap = edge.kind == "depends_on"
    window = change.window if by_overlap else Window(change.dates.start, change.window.end)
    dates = lineage.reader_dates(edge, window, window if by_overlap else Window(change.dates.end, window.end))
    if by_overlap:  # an earlier schedule's windows may be longer than today's
        dates = Window(min(dates.start, window.start - timedelta(seconds=reader.longest_window)), dates.end)
    # A run that assets trigger has its logical date any time after its window.
    latest = ALL_TIME.end if by_overlap and lineage.specs[edge.downstream].asset_condition else dates.end
    found = windows.select(tx, _FRESH, dag_id=edge.downstream, latest=latest, **dates._asdict())
    # A run reads from its start, unless it has a sensor: until that run has succeeded, it may still be waiting to read.
    found = [one for one in found if edge.kind != "sensor" or one.run.state == RunState.SUCCESS]
    recorded = reads.recorded(tx, edge, dates) if found else {}
    schedule = lineage.specs[edge.upstream].schedule
    start, end = extent(schedule, window)
    for one in found:
        read = lineage.reads(edge, one.logical_date, one.window, recorded.get(one.logical_date, ()))
        if by_overlap:
            if read and extent(schedule, read[0]).start < end and start < read[-1].end:
                yield one
        elif any(change.dates.start <= each.start <= change.dates.end for each in read):
            yield one
