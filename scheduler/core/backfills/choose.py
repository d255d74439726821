"""Which windows of which DAGs a cascade runs, and which backfill ends a DAG's gaps."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from scheduler.common.messages import NewBackfill
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import Edge
from scheduler.core.model.states import CauseKind, DagStatus, Reprocess, RunType
from scheduler.core.windows.grid import scheduled
from scheduler.core.windows.lineage import Lineage, WindowSets
from scheduler.core.windows.staleness import Staleness
from scheduler.core.windows.state import GAPS, IN_FLIGHT, UNFILLED, States, WindowState


@dataclass
class Chooser:
    lineage: Lineage
    now: datetime
    left_out: WindowSets = field(default_factory=dict)  # what was reached in the DAGs that no backfill can run
    excluded: Container[str] = ()  # A person has left these DAGs out.
    _known: dict[str, tuple[Spans, States]] = field(default_factory=dict)

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.lineage, *self.lineage.dags)

    def states(self, dag_id: str, spans: Spans) -> States:
        known, states = self._known.get(dag_id, (NOTHING, States()))
        found = self.staleness.states(dag_id, spans - known) if spans - known else States()
        return States({state: found.of(state) | states.of(state) & spans for state in found.keys() | states.keys()})

    def remember(self, dag_id: str, spans: Spans) -> States:
        """Read a long history once, for all that will be asked of it."""
        self._known[dag_id] = spans, self.staleness.states(dag_id, spans)
        return self._known[dag_id][1]

    def _may_run(self, dag_id: str) -> bool:
        return self.lineage.graph.specs[dag_id].allows(RunType.BACKFILL) and dag_id not in self.excluded

    def runnable(self, dag_id: str, spans: Spans) -> Spans:
        graph = self.lineage.graph
        if self.lineage.dags[dag_id].status == DagStatus.GONE or not spans:
            return NOTHING
        if graph.has_windows(dag_id):
            spans &= graph.grid(dag_id).closed_by(self.now)
            if not spans or self._may_run(dag_id):
                return spans
        self.left_out[dag_id] = self.left_out.get(dag_id, NOTHING) | spans
        return NOTHING

    def whole(self, dag_id: str, spans: Spans) -> Spans:
        """Return the windows that have been run, with all that an earlier schedule made in one piece with them."""
        return self.runnable(dag_id, self.lineage.graph.grid(dag_id).snap(self.lineage.filled(dag_id, spans)))

    def widened(self, dag_id: str, spans: Spans) -> Spans:
        """Add what `whole` would. Only near its ends can a window of an earlier schedule reach out of a stretch."""
        margin = timedelta(seconds=self.lineage.dags[dag_id].longest_window)
        ends = spans - Spans((start + margin, end - margin) for start, end in spans)
        return self.runnable(dag_id, spans) | self.whole(dag_id, ends)

    def inputs(self, asked: WindowSets, *, with_stale: bool) -> WindowSets:
        """Return what the asked windows need and lack, and what that needs in turn."""

        def lacking(edge: Edge, spans: Spans) -> Spans:
            if edge.reads_past and not with_stale:
                return NOTHING
            if not self._may_run(edge.upstream):  # It is named only for a gap.
                spans = self.states(edge.upstream, spans).of(*GAPS)
            if not (spans := self.runnable(edge.upstream, spans)):
                return NOTHING
            states = self.states(edge.upstream, spans)
            stale = self.widened(edge.upstream, states.of(WindowState.STALE)) if with_stale else NOTHING
            if edge.reads_past:  # of the failed ones, only those that would hold the next window up
                stale |= states.of(WindowState.PARTIAL) & self.staleness.of(edge.upstream)
                starts = {part.end for part in spans} | {part.start for part in stale}
                return stale | Spans(part for part in states.of(WindowState.FAILED) if part.end in starts)
            return stale | scheduled(self.lineage.graph.specs[edge.upstream], states.of(*UNFILLED, *IN_FLIGHT))

        found = self.lineage.follow(asked, lacking, upward=True)
        return {name: spans - asked.get(name, NOTHING) for name, spans in found.items()}

    def readers(
        self, start: WindowSets, kept_up: Callable[[str, Spans], Spans] | None = None, unchanged_past: str | None = None
    ) -> WindowSets:
        """Add the closed windows that read these: all that have been run, and those that are to be `kept_up`.

        By default that is every window within its DAG's dates. In one DAG, no task that builds on its past may change.
        """

        def due(edge: Edge, spans: Spans) -> Spans:
            dag_id = edge.downstream
            if (edge.reads_past and dag_id == unchanged_past) or not (spans := self.runnable(dag_id, spans)):
                return NOTHING
            if kept_up:
                meant = kept_up(dag_id, spans)
            else:  # After a restated day, only what someone has run is kept up.
                meant = NOTHING if edge.reads_past else scheduled(self.lineage.graph.specs[dag_id], spans)
            return self.widened(dag_id, meant) | self.whole(dag_id, spans - meant)

        return self.lineage.follow(start, due)

    def behind_accepted(self, dag_id: str, chosen: WindowSets) -> WindowSets:
        """Return the stale inputs that only `dags accept` keeps from this DAG, and won't once the chosen have run."""
        lineage, kinds = self.lineage, [CauseKind.ACCEPTED]
        names = lineage.dags_with(kinds).intersection(chosen, lineage.graph.above(dag_id))
        accepted = {
            name: chosen[name] & lineage.periods_of(name, lineage.causes(name, chosen[name], kinds)) for name in names
        }
        needed = self.inputs(accepted, with_stale=True)
        return {name: left for name, spans in needed.items() if (left := spans - chosen.get(name, NOTHING))}

    def stale_below(self, dag_id: str, asked: Spans) -> WindowSets:
        """Return the stale windows that read the asked ones, through any depth, though those may be fresh."""
        below = self.readers({dag_id: asked})
        below[dag_id] -= asked
        stale = {name: self.staleness.states(name, spans).of(WindowState.STALE) for name, spans in below.items()}
        return {name: self.whole(name, spans) for name, spans in stale.items()}

    def remedy(self, dag_id: str, states: States) -> NewBackfill | None:
        """Return the one backfill, with as few flags as will do, after which none of these windows is a gap."""
        if not (gaps := states.of(*GAPS)) or not self._may_run(dag_id):
            return None
        lineage = self.lineage
        inputs = self.inputs({dag_id: Spans.of(gaps.start, gaps.end)}, with_stale=True)
        planned = join(inputs, {dag_id: gaps | self.whole(dag_id, states.of(WindowState.STALE))})
        above = set(lineage.graph.above(dag_id))
        turns_others_stale = any(
            lineage.filled(edge.downstream, lineage.readers(edge, spans)) - planned.get(edge.downstream, NOTHING)
            for name, spans in planned.items()
            for edge in lineage.graph.out_of(name)
            if edge.downstream in above
        )
        is_accepting = turns_others_stale and not above.isdisjoint(lineage.dags_with([CauseKind.ACCEPTED]))
        uncovers = is_accepting and bool(self.behind_accepted(dag_id, self.readers(planned)))
        if not states.of(*UNFILLED):
            reprocess = Reprocess.STALE
        elif uncovers or any(spans & self.staleness.of(name) for name, spans in planned.items()):
            reprocess = Reprocess.GAPS
        else:
            reprocess = Reprocess.FAILED if states.of(WindowState.FAILED) else Reprocess.NONE
        first, last = lineage.graph.grid(dag_id).bounds(planned[dag_id] - inputs[dag_id])
        return NewBackfill(dag_id, first, last, reprocess, uncovers or any(inputs.values()), turns_others_stale)


def join(*sets: WindowSets) -> WindowSets:
    names = dict.fromkeys(name for some in sets for name in some)
    return {name: Spans.union(some.get(name, NOTHING) for some in sets) for name in names}
