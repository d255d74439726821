"""The graph together with what is stored: `needs` and `readers`, and each window's state and causes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from sqlalchemy import Connection

from scheduler.common.instants import TICK, Window
from scheduler.core.model.records import Dag, StaleCause
from scheduler.core.model.spans import NOTHING, Spans
from scheduler.core.model.spec import DagSpec, Edge, Waiter
from scheduler.core.model.states import STALE, CauseKind
from scheduler.core.windows import reads, state
from scheduler.core.windows import store as windows
from scheduler.core.windows.graph import Graph, Reader
from scheduler.core.windows.state import States
from scheduler.store import dags

WindowSets = dict[str, Spans]  # by DAG
_MOST_ROUNDS = 400  # of a cycle. After that, all its later windows are taken to be reached.


@dataclass
class Lineage:
    """It lasts for one transaction."""

    tx: Connection
    graph: Graph
    dags: Mapping[str, Dag]
    code_causes: Mapping[str, list[StaleCause]] = field(default_factory=dict)  # a branch's, in place of the stored ones

    @classmethod
    def load(cls, tx: Connection) -> "Lineage":
        found = {dag.dag_id: dag for dag in dags.listed(tx, with_gone=True)}
        specs = dags.specs(tx, {dag.spec_id for dag in found.values()})
        return cls(tx, Graph((specs[dag.spec_id] for dag in found.values()), reads.learned_edges(tx)), found)

    # Who reads whom

    def needs(self, edge: Edge, reader: Reader) -> Spans:
        """Return the upstream windows that are read. A window builds on all that came before it."""
        if not (reader.periods and self.graph.joins(edge)):
            return NOTHING
        if edge.reads_past:
            last = self.graph.grid(edge.upstream).bounds(reader.periods).last
            return self._history(edge.upstream) & Spans.of(end=last)
        if not edge.is_computed:
            return self.graph.needs(edge, reader)
        pairs = reads.by_readers(self.tx, edge, reader.periods)
        found = self.graph.grid(edge.upstream).at(upstream_date for _, upstream_date in pairs)
        if edge.is_learned:
            return found
        if pairs:  # overlap is the guess for the others
            known = Spans(map(self.graph.grid(edge.downstream).period, {date for date, _ in pairs}))
            reader = self.graph.reader(edge.downstream, reader.periods - known)
        return found | self.graph.needs(edge, reader)

    def readers(self, edge: Edge, spans: Spans) -> Spans:
        """Return the windows that read these upstream ones."""
        if not (spans and self.graph.joins(edge)):
            return NOTHING
        grid = self.graph.grid(edge.downstream)
        if edge.reads_past:
            return self._history(edge.downstream) & Spans.of(start=grid.period(spans.start).end)
        found = NOTHING if edge.is_learned else self._declared_readers(edge, spans)
        if not edge.is_computed:
            return found
        known = grid.at(date for date, _ in reads.by_readers(self.tx, edge, found))
        return (found - known) | grid.at(reads.readers_of(self.tx, edge, spans))

    def _declared_readers(self, edge: Edge, spans: Spans) -> Spans:
        graph = self.graph
        if graph.has_windows(edge.downstream) or edge.delta is not None:
            return graph.readers(edge, spans)
        if not graph.has_windows(edge.upstream):
            return NOTHING
        reach = graph.reach(edge, spans)  # Its runs are on no grid, so each that is near is asked.
        until = graph.grid(edge.upstream).period(reach.end).end
        near = windows.runs_during(self.tx, edge.downstream, reach.start, until)
        dates = (run.logical_date for run in near if graph.needs(edge, graph.reader_of(run)) & spans)
        return graph.grid(edge.downstream).at(dates)

    def unknown_reads(self, spec: DagSpec, spans: Spans) -> dict[str, Spans]:
        """Return, by sensor, the windows whose input neither the file nor a record tells, as after a mark."""
        edges = [edge for edge in self.graph.into(spec.dag_id) if edge.waiter == Waiter.TASK]
        sensors = {name for name, task in spec.tasks.items() if task.senses_runs}
        sensors |= spec.tasks.keys() & {edge.task_id for edge in edges}
        sensors -= {edge.task_id for edge in edges if not edge.is_computed}
        grid = self.graph.grid(spec.dag_id)
        return {
            name: spans - grid.at(reads.dates_recorded(self.tx, spec.dag_id, name, spans)) for name in sensors if spans
        }

    def _history(self, dag_id: str) -> Spans:
        dates = windows.dates(self.tx, dag_id)
        return self.graph.grid(dag_id).snap(Spans.of(dates.first, dates.last + TICK)) if dates else NOTHING

    def follow(self, start: WindowSets, keep: Callable[[Edge, Spans], Spans], *, upward: bool = False) -> WindowSets:
        """Add what reads these windows, or with `upward` what they need, through any depth.

        `keep` is shown the windows that each edge leads to, and returns those to add and to go on from.
        """
        graph = self.graph
        order = graph.above(*start) if upward else graph.below(*start)
        position = {dag_id: index for index, dag_id in enumerate(order)}
        found, news = dict(start), dict(start)
        for rounds in count():
            for dag_id in order:
                if not (spans := news.pop(dag_id, None)):
                    continue
                for edge in filter(graph.joins, graph.into(dag_id) if upward else graph.out_of(dag_id)):
                    other = edge.upstream if upward else edge.downstream
                    more = self.needs(edge, graph.reader(dag_id, spans)) if upward else self.readers(edge, spans)
                    if more and position[other] <= position[dag_id]:  # a cycle ends where its history does
                        if rounds > _MOST_ROUNDS:
                            more = Spans.of(end=more.end) if upward else Spans.of(start=more.start)
                        more &= self._history(other)
                    known = found.get(other, NOTHING)
                    if (more := more - known) and (more := keep(edge, more) - known):
                        found[other] = known | more
                        news[other] = news.get(other, NOTHING) | more
            if not news:
                break
        return found

    # States

    def states(self, dag_id: str, spans: Spans) -> States:
        """Return the windows by state. None of them is stale yet: for that, ask `Staleness`."""
        grid, dag = self.graph.grid(dag_id), self.dags[dag_id]
        plain = windows.plain(self.tx, dag, grid, spans)
        return state.states(grid, spans, windows.outlines(self.tx, dag, spans - plain), plain)

    def filled(self, dag_id: str, spans: Spans) -> Spans:
        """Return the stored windows that overlap these, and whose runs have begun.

        An earlier schedule's window was made in one piece, so all of it is among them, unless today's have replaced it.
        """
        inside, across = self._stored(dag_id, spans)
        if not (longer := Spans(period for period in across if (spans - inside).touching(*period))):
            return inside
        replaced, _ = self._stored(dag_id, longer - spans)
        return inside | (longer - replaced)

    def _stored(self, dag_id: str, spans: Spans) -> tuple[Spans, list[Window]]:
        """Return the periods that lie inside the spans, and those that reach out of them."""
        grid = self.graph.grid(dag_id)
        plain = windows.plain(self.tx, self.dags[dag_id], grid, spans)
        inside, across = [], []
        for date, end in windows.begun(self.tx, self.dags[dag_id], spans - plain, only_points=grid.repeats):
            end = grid.end_of_period(date, end)
            if not (parts := spans.touching(date, end)):
                continue
            if parts[0].start <= date and end <= parts[0].end:
                inside.append((date, end))
            elif grid.tiles:
                across.append(Window(date, end))
        return Spans(inside) | plain, across

    # Causes

    @cached_property
    def kinds_of_causes(self) -> set[tuple[str, CauseKind]]:
        """Most DAGs have none, and then cost no query. Whoever stores a cause adds its DAG and its kind."""
        return windows.kinds_of_causes(self.tx)

    def dags_with(self, kinds: Collection[CauseKind]) -> set[str]:
        return {dag_id for dag_id, kind in self.kinds_of_causes if kind in kinds}

    def causes(self, dag_id: str, spans: Spans, kinds: Collection[CauseKind] = STALE) -> list[StaleCause]:
        if not spans or self.kinds_of_causes.isdisjoint((dag_id, kind) for kind in kinds):
            return []
        found = windows.causes_near(self.tx, dag_id, spans.start, spans.end)
        return [cause for cause in found if cause.kind in kinds and spans.touching(cause.start, cause.end)]

    def periods_of(self, dag_id: str, causes: Iterable[StaleCause]) -> Spans:
        return self.graph.grid(dag_id).snap(Spans(cause.span for cause in causes))
