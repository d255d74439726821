"""The upstream windows that a DAG's windows read or wait for, and which of those have changed since."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.model.assets import AssetEvent
from scheduler.model.instants import Window
from scheduler.model.records import Dag, Run, RunWindow
from scheduler.model.states import OPEN_RUN, RunType
from scheduler.rules.gaps import STALE
from scheduler.rules.lineage import Lineage
from scheduler.store import assets, reads, snapshots, windows

MOST_READERS = 100  # of a DAG's windows, so many are followed upstream


class Input(NamedTuple):
    dag_id: str
    window: Window
    state: str
    run: Run | None
    has_changed: bool  # it has been run again since it was read


class Staleness(NamedTuple):
    first: datetime
    last: datetime
    causes: list[list[Input]]  # through any depth, in stretches


def of_run(ws: Workspace, run: Run) -> tuple[list[list[Input]], list[AssetEvent]]:
    """Return the upstream windows, in stretches that are alike, and the asset events that started the run."""
    with ws.db.read() as tx:
        found = _inputs(tx, *snapshots.lineage(tx), windows.of_run(tx, run)[:MOST_READERS])
        events = assets.consumed_by(tx, run) if run.run_type == RunType.ASSET_TRIGGERED else []
    return _stretches(found), events


def staleness(ws: Workspace, dag_id: str) -> Staleness | None:
    """Return the span of a DAG's stale windows, and the changes that have made the latest of them stale."""
    with ws.db.read() as tx:
        if not (readers := windows.stale_ones(tx, dag_id, MOST_READERS, latest=True)):
            return None
        first, last = windows.stale_ones(tx, dag_id, 1, latest=False)[0].logical_date, readers[0].logical_date
        all_dags, lineage = snapshots.lineage(tx)
        stale = {dag_id: {found.logical_date: found for found in readers}}
        causes: dict[tuple[str, Window], Input] = {}
        for reader in lineage.above(dag_id):
            for found in _inputs(tx, all_dags, lineage, list(stale.get(reader, {}).values())[-MOST_READERS:]):
                if found.has_changed:
                    causes[found.dag_id, found.window] = found
                if found.state == STALE and found.run:
                    stale.setdefault(found.dag_id, {})[found.window.start] = RunWindow(*found.window, True, found.run)
    return Staleness(first, last, _stretches([causes[key] for key in sorted(causes)]))


def _inputs(tx: Connection, all_dags: dict[str, Dag], lineage: Lineage, readers: Sequence[RunWindow]) -> list[Input]:
    found: dict[tuple[str, Window], Input] = {}
    for one in _each_read(tx, all_dags, lineage, readers) if readers else ():
        if one.has_changed or (one.dag_id, one.window) not in found:
            found[one.dag_id, one.window] = one
    return [found[key] for key in sorted(found)]


def _each_read(
    tx: Connection, all_dags: dict[str, Dag], lineage: Lineage, readers: Sequence[RunWindow]
) -> Iterator[Input]:
    dates = [reader.logical_date for reader in readers]
    for edge in lineage.into(readers[0].run.dag_id):
        if edge.upstream not in all_dags:
            continue
        recorded = reads.recorded(tx, edge, Window(min(dates), max(dates)))
        pairs = [
            (reader, window)
            for reader in readers
            for window in lineage.reads(edge, reader.logical_date, reader.window, recorded.get(reader.logical_date, ()))
        ]
        if not pairs:
            continue
        history = snapshots.history(tx, all_dags[edge.upstream], [window for _, window in pairs])
        for reader, window in pairs:
            run = history.run_at(window.start)
            read_by = reader.run.start_date if edge.kind == "depends_on" else reader.run.end_date  # a sensor waits
            is_newer = run and read_by and (run.start_date > read_by if run.start_date else run.state in OPEN_RUN)
            state = history.coverage.state(window, lineage.specs[edge.upstream].schedule)
            yield Input(edge.upstream, window, state, run, reader.stale and bool(is_newer))


def _stretches(inputs: Sequence[Input]) -> list[list[Input]]:
    return [list(alike) for _, alike in groupby(inputs, lambda one: (one.dag_id, one.state, one.has_changed))]
