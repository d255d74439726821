"""Which DAGs need a person: those with failed, late or stale windows, and those whose file is broken."""

from collections import defaultdict
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from scheduler.actions.staleness import stale_windows
from scheduler.actions.workspace import Workspace
from scheduler.common.instants import Window
from scheduler.core.model.spans import Spans
from scheduler.core.model.states import DagStatus, RunState
from scheduler.core.runs import store as runs
from scheduler.core.windows.grid import Grid
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import UNFILLED
from scheduler.deadlines import store as deadlines
from scheduler.store import dags, listing

Kind = Literal["failed", "late", "stale", "broken"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Need(NamedTuple):
    windows: int = 0
    latest: datetime | None = None


def needs(ws: Workspace, dag_id: str | None = None) -> dict[str, dict[Kind, Need]]:
    """Return what each DAG needs, if anything. A window counts until a later run of it has succeeded."""
    found: dict[str, dict[Kind, Need]] = defaultdict(dict)
    only = [dag_id] if dag_id else None
    with ws.db.read() as tx:
        lineage = Lineage.load(tx)
        late = {name: Need(count, latest) for name, latest, count in deadlines.late(tx, only)}
        for kind, by_dag in zip(KINDS, (_failed(lineage, dag_id), late, stale(lineage, dag_id)), strict=False):
            for name, need in by_dag.items():
                found[name][kind] = need
        for dag in [dags.get(tx, dag_id)] if dag_id else dags.listed(tx):
            if dag.status in (DagStatus.BROKEN, DagStatus.MISSING):
                found[dag.dag_id]["broken"] = Need()
    return found


def _need(grid: Grid, spans: Spans) -> Need:
    return Need(grid.count(spans), grid.bounds(spans).last)


def stale(lineage: Lineage, dag_id: str | None = None) -> dict[str, Need]:
    dag_ids = [dag_id] if dag_id else list(lineage.dags)
    staleness = Staleness(lineage, *dag_ids)
    found = {name: stale_windows(staleness, name) for name in dag_ids}
    return {name: _need(lineage.graph.grid(name), spans) for name, spans in found.items() if spans}


def _failed(lineage: Lineage, dag_id: str | None) -> dict[str, Need]:
    """An earlier schedule's failed window counts for as long as today's windows haven't made up for it.

    A run that fills no window counts until a later one has succeeded.
    """
    found = {}
    for name, failed in listing.failed_windows(lineage.tx, dag_id).items():
        grid = lineage.graph.grid(name)
        filling = {date: end for date, end, on_point in failed if on_point}
        dates = list(filter(grid.is_point, filling))  # Such a window has the state of its own run.
        earlier = [Window(date, grid.end_of_period(date, filling[date])) for date in filling.keys() - dates]
        unfilled = lineage.states(name, grid.snap(Spans(earlier))).of(*UNFILLED)
        dates += (period.start for period in earlier if unfilled.touching(*period))
        if others := [date for date, _, _ in failed if date not in filling]:
            good = runs.search(lineage.tx, name, states=[RunState.SUCCESS], limit=1)
            dates += (date for date in others if not good or date > good[0].logical_date)
        if dates:
            found[name] = Need(len(dates), max(dates))
    return found
