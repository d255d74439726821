"""What is shown of stale windows, and of the windows that a run reads."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from scheduler.actions.history import Gaps, gap
from scheduler.actions.workspace import Workspace
from scheduler.assets import store as assets
from scheduler.common import waits
from scheduler.common.assets import AssetEvent
from scheduler.common.messages import ClearRun
from scheduler.core.backfills.choose import Chooser
from scheduler.core.model.records import Run
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.states import OUTDATED, STALE, RunState, RunType
from scheduler.core.windows import outdated
from scheduler.core.windows import store as windows
from scheduler.core.windows.lineage import Lineage
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import States, WindowState

_MOST_STRETCHES = 50
_MOST_DATES = 7  # of a stretch that are each named


class Input(NamedTuple):
    """Neighbouring upstream windows that are alike."""

    dag_id: str
    dates: list[datetime]  # all of them, or the first and the last
    with_run: set[datetime]  # of those
    windows: int
    state: WindowState
    has_changed: bool  # since it was read


def stale_windows(staleness: Staleness, dag_id: str, among: Spans | None = None) -> Spans:
    spans = staleness.of(dag_id) if among is None else staleness.of(dag_id) & among
    return staleness.states(dag_id, spans).of(WindowState.STALE) if spans else NOTHING


def periods_of(lineage: Lineage, run: Run) -> Spans:
    """Return the windows for which the run still counts. One that is on no point has written those that it overlaps."""
    grid = lineage.graph.grid(run.dag_id)
    if not (periods := grid.periods_of(run)):
        return grid.covering(lineage.graph.reader_of(run).time)
    if (count := windows.count_of_run(lineage.tx, run)) < run.windows:
        own = windows.of_run(lineage.tx, run) if count else []
        periods = Spans((date, grid.end_of_period(date, end)) for date, end, _ in own)
    return grid.snap(periods)


def why_stale(ws: Workspace, lineage: Lineage, dag_id: str, run: Run | None = None) -> waits.Stale | None:
    """Tell of a DAG's stale windows, or of those of one run."""
    if not lineage.dags_with(STALE):
        return None
    chooser, grid = Chooser(lineage, ws.now()), lineage.graph.grid(dag_id)
    if not (spans := stale_windows(chooser.staleness, dag_id, periods_of(lineage, run) if run else None)):
        return None
    remedy = chooser.remedy(dag_id, States({WindowState.STALE: spans})) if grid.repeats else None
    roots = tuple(chooser.staleness.roots(dag_id, spans))
    return waits.Stale(dag_id, grid.count(spans), roots, remedy or ClearRun(dag_id, *grid.bounds(spans)))


def stale_stretches(ws: Workspace, dag_id: str) -> Gaps:
    """Return the latest stretches of stale windows, and the backfill that ends all that there are."""
    with ws.db.read() as tx:
        chooser = Chooser(Lineage.load(tx), ws.now())
        spans = stale_windows(chooser.staleness, dag_id)
        found = [gap(chooser, dag_id, Spans([part]), WindowState.STALE) for part in list(spans)[-_MOST_STRETCHES:]]
        has_windows = chooser.lineage.graph.has_windows(dag_id)
        return Gaps(found, chooser.remedy(dag_id, States({WindowState.STALE: spans})) if has_windows else None)


def not_current(ws: Workspace, found: Sequence[Run]) -> dict[int, str]:
    """Return "stale" or "outdated" by id, for those that have succeeded and have such a window."""
    with ws.db.read() as tx:
        lineage, kinds = Lineage.load(tx), {}
        succeeded = [run for run in found if run.state == RunState.SUCCESS]
        staleness, has_older_code = Staleness(lineage, *{run.dag_id for run in succeeded}), lineage.dags_with(OUTDATED)
        older = {
            name: lineage.periods_of(name, outdated.causes_of(lineage, name, Spans.of()))
            for name in {run.dag_id for run in succeeded}
            if name in has_older_code and lineage.graph.has_windows(name)
        }
        for run in succeeded:
            for kind, spans in (("outdated", older.get(run.dag_id)), ("stale", staleness.of(run.dag_id))):
                if spans and spans & periods_of(lineage, run):
                    kinds[run.id] = kind
    return kinds


def inputs_of(ws: Workspace, run: Run) -> tuple[list[Input], list[AssetEvent]]:
    """Return the upstream windows that the run reads, and the asset events that started it."""
    with ws.db.read() as tx:
        lineage = Lineage.load(tx)
        graph, staleness = lineage.graph, Staleness(lineage, run.dag_id)
        causes = lineage.causes(run.dag_id, graph.grid(run.dag_id).periods_of(run))
        read: dict[str, Spans] = {}
        for edge in graph.into(run.dag_id):
            if graph.joins(edge) and not edge.reads_past:
                read[edge.upstream] = read.get(edge.upstream, NOTHING) | lineage.needs(edge, graph.reader_of(run))
        found: list[Input] = []
        for name, spans in sorted(read.items()):
            grid = graph.grid(name)
            changed = grid.snap(Spans(cause.changed for cause in causes if cause.changed and cause.source == name))
            for part, state in staleness.states(name, spans).stretches():
                for piece in sorted([*Spans([part]) & changed, *Spans([part]) - changed]):
                    count, one = grid.count([piece]), Spans([piece])
                    dates = [date for date, _ in grid.windows(one)] if count <= _MOST_DATES else list(grid.bounds(one))
                    with_run = {date for date in dates if len(found) < _MOST_STRETCHES and windows.at(tx, name, date)}
                    found.append(Input(name, dates, with_run, count, state, piece.start in changed))
        return found, assets.consumed_by(tx, run) if run.run_type == RunType.ASSET_TRIGGERED else []
