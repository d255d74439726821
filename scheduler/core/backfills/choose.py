"""Which windows of which DAGs a cascade runs, and which backfill ends a DAG's gaps."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from scheduler.common.messages import NewBackfill
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import Edge
from scheduler.core.model.states import DagStatus, Reprocess
from scheduler.core.windows.grid import scheduled
from scheduler.core.windows.lineage import Lineage, WindowSets
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import GAPS, IN_FLIGHT, UNFILLED, States, WindowState


@dataclass
class Chooser:
    lineage: Lineage
    now: datetime
    left_out: Callable[[str], None] = lambda dag_id: None  # is told of each DAG that has no windows to run

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.lineage, *self.lineage.dags)

    def _runnable(self, dag_id: str, spans: Spans) -> Spans:
        if self.lineage.dags[dag_id].status == DagStatus.GONE:
            return NOTHING
        if not self.lineage.graph.has_windows(dag_id):
            self.left_out(dag_id)
            return NOTHING
        return spans & self.lineage.graph.grid(dag_id).closed_by(self.now)

    def whole(self, dag_id: str, spans: Spans) -> Spans:
        """Return the windows that have been run, with all that an earlier schedule made in one piece with them."""
        return self._runnable(dag_id, self.lineage.graph.grid(dag_id).snap(self.lineage.filled(dag_id, spans)))

    def inputs(self, dag_id: str, asked: Spans, *, with_stale: bool) -> WindowSets:
        """Return what the asked windows need and lack, and what that needs in turn."""

        def lacking(edge: Edge, spans: Spans) -> Spans:
            if (edge.reads_past and not with_stale) or not (spans := self._runnable(edge.upstream, spans)):
                return NOTHING
            states = self.staleness.states(edge.upstream, spans)
            stale = self.whole(edge.upstream, states.of(WindowState.STALE)) if with_stale else NOTHING
            if edge.reads_past:  # of the failed ones, only those that would hold the next window up
                starts = {part.end for part in spans} | {part.start for part in stale}
                return stale | Spans(part for part in states.of(WindowState.FAILED) if part.end in starts)
            return stale | scheduled(self.lineage.graph.specs[edge.upstream], states.of(*UNFILLED, *IN_FLIGHT))

        found = self.lineage.follow({dag_id: asked}, lacking, upward=True)
        return found | {dag_id: found[dag_id] - asked}

    def readers(self, start: WindowSets, unchanged_past: str | None = None) -> WindowSets:
        """Add every closed window that reads one of these. In one DAG, no task that builds on its past may change."""

        def due(edge: Edge, spans: Spans) -> Spans:
            dag_id = edge.downstream
            if (edge.reads_past and dag_id == unchanged_past) or not (spans := self._runnable(dag_id, spans)):
                return NOTHING
            # Outside a DAG's own dates, and after a restated day, only what someone has run is kept up.
            meant = NOTHING if edge.reads_past else scheduled(self.lineage.graph.specs[dag_id], spans)
            # Only near its ends can a window of an earlier schedule reach out of a stretch.
            margin = timedelta(seconds=self.lineage.dags[dag_id].longest_window)
            return meant | self.whole(dag_id, spans - Spans((start + margin, end - margin) for start, end in meant))

        return self.lineage.follow(start, due)

    def stale_below(self, dag_id: str, asked: Spans) -> WindowSets:
        """Return the stale windows that read the asked ones, through any depth, though those may be fresh."""
        below = self.readers({dag_id: asked})
        below[dag_id] -= asked
        stale = {name: self.staleness.states(name, spans).of(WindowState.STALE) for name, spans in below.items()}
        return {name: self.whole(name, spans) for name, spans in stale.items()}

    def remedy(self, dag_id: str, states: States) -> NewBackfill | None:
        """Return the one backfill, with as few flags as will do, after which none of these windows is a gap."""
        if not (gaps := states.of(*GAPS)):
            return None
        lineage = self.lineage
        inputs = self.inputs(dag_id, Spans.of(gaps.start, gaps.end), with_stale=True)
        planned = join(inputs, {dag_id: gaps | self.whole(dag_id, states.of(WindowState.STALE))})
        above = set(lineage.graph.above(dag_id))
        turns_others_stale = any(
            lineage.filled(edge.downstream, lineage.readers(edge, spans)) - planned.get(edge.downstream, NOTHING)
            for name, spans in planned.items()
            for edge in lineage.graph.out_of(name)
            if edge.downstream in above
        )
        if not states.of(*UNFILLED):
            reprocess = Reprocess.STALE
        elif any(spans & self.staleness.of(name) for name, spans in planned.items()):
            reprocess = Reprocess.GAPS
        else:
            reprocess = Reprocess.FAILED if states.of(WindowState.FAILED) else Reprocess.NONE
        first, last = lineage.graph.grid(dag_id).bounds(planned[dag_id] - inputs[dag_id])
        return NewBackfill(dag_id, first, last, reprocess, any(inputs.values()), turns_others_stale)


def join(*sets: WindowSets) -> WindowSets:
    names = dict.fromkeys(name for some in sets for name in some)
    return {name: Spans.union(some.get(name, NOTHING) for some in sets) for name in names}
