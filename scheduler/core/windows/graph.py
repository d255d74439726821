"""Which DAGs read which, and how the dates at the two ends of an edge map to each other."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from scheduler.common.instants import ALL_TIME, DAY, TICK, Window
from scheduler.common.waits import Lag
from scheduler.core.model.records import Run
from scheduler.core.model.spans import Spans
from scheduler.core.model.spec import DagSpec, Edge, Waiter
from scheduler.core.windows.grid import Grid, grid_of
from scheduler.timetables.points import zone_of


class Reader(NamedTuple):
    """Some windows of a DAG, or a run that is on no point. An edge goes by their dates or by their time."""

    periods: Spans
    time: Spans


class Graph:
    def __init__(self, specs: Iterable[DagSpec] = (), learned: Sequence[Edge] = ()) -> None:
        """`learned` has the edges that tasks showed as they ran, as a sensor does whose DAG id is a template."""
        self.specs = {spec.dag_id: spec for spec in specs}
        self.learned = list(learned)
        declared = [edge for spec in self.specs.values() for edge in (*spec.edges, *spec.past_edge)]
        known = {(edge.upstream, edge.downstream, edge.task_id) for edge in declared}
        edges = declared + [edge for edge in learned if self._adds_to(known, edge)]
        told_by_reader = {(edge.upstream, edge.downstream) for edge in edges if edge.waiter != Waiter.NOBODY}
        markers = (edge for edge in edges if edge.task_id and edge.waiter == Waiter.NOBODY)
        needless = {edge for edge in markers if (edge.upstream, edge.downstream) in told_by_reader}
        self.edges = [edge for edge in edges if edge not in needless]
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._out_of: dict[str, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            self._into[edge.downstream].append(edge)
            self._out_of[edge.upstream].append(edge)

    def _adds_to(self, known: set[tuple[str, str, str]], edge: Edge) -> bool:
        return (edge.upstream, edge.downstream, edge.task_id) not in known and self.joins(edge)

    def joins(self, edge: Edge) -> bool:
        """Say whether there is a DAG at both ends."""
        return edge.upstream in self.specs and edge.downstream in self.specs

    def grid(self, dag_id: str) -> Grid:
        return grid_of(self.specs[dag_id].schedule)

    def has_windows(self, dag_id: str) -> bool:
        return dag_id in self.specs and self.specs[dag_id].schedule.repeats

    def into(self, dag_id: str) -> list[Edge]:
        return self._into.get(dag_id, [])

    def out_of(self, dag_id: str) -> list[Edge]:
        return self._out_of.get(dag_id, [])

    def below(self, *dag_ids: str) -> list[str]:
        """Return the DAGs and all that are downstream of them, each after those it reads unless they form a cycle."""
        return walk(dag_ids, lambda name: (edge.downstream for edge in self.out_of(name)))

    def above(self, *dag_ids: str) -> list[str]:
        """Return the DAGs and all that are upstream of them, each after those that read it."""
        return walk(dag_ids, lambda name: (edge.upstream for edge in self.into(name)))

    # Cycles

    def _in_cycles(self, edges: list[Edge]) -> set[Edge]:
        """Return those of the tasks' edges among these whose upstream DAG in turn reads the downstream one."""
        readers = defaultdict(list)
        for edge in edges:
            readers[edge.upstream].append(edge.downstream)
        by_tasks = [edge for edge in edges if edge.task_id]
        below = {name: set(walk([name], readers.__getitem__)) for name in {edge.downstream for edge in by_tasks}}
        return {edge for edge in by_tasks if edge.upstream in below[edge.downstream]}

    @cached_property
    def side_by_side(self) -> set[Edge]:
        """Return the edges of cycles in which the runs for one date may wait for each other's tasks."""
        return self._in_cycles([edge for edge in self.edges if not edge.delta])

    @cached_property
    def _dags_in_cycles(self) -> set[str]:
        return {name for edge in self._in_cycles(self.edges) for name in (edge.upstream, edge.downstream)}

    def windows_per_run(self, spec: DagSpec) -> int:
        """In a cycle, a range run could wait for a run that waits for one of its own windows."""
        return 1 if spec.max_windows_per_run > 1 and spec.dag_id in self._dags_in_cycles else spec.max_windows_per_run

    def deadlock(self) -> list[str]:
        """Return a cycle of DAGs in which each run waits for the next one to end, if there is one."""
        order: TopologicalSorter[str] = TopologicalSorter()
        for edge in self.edges:
            if edge.waiter == Waiter.RUN or (edge.delta == 0 and edge.needs_success and not edge.tasks):
                order.add(edge.downstream, edge.upstream)
        try:
            order.prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    # Dates, as far as the DAG files tell them. `Lineage` adds what the tasks really read.

    def reader(self, dag_id: str, spans: Spans) -> Reader:
        return Reader(spans, self.grid(dag_id).time_of(spans))

    def reader_of(self, run: Run) -> Reader:
        grid = self.grid(run.dag_id)
        start, end = grid.extent(run.window)
        periods = grid.periods_of(run) or Spans.of(run.logical_date, run.logical_date + TICK)
        return Reader(periods, Spans.of(start, max(end, start + TICK)))

    def needs(self, edge: Edge, reader: Reader) -> Spans:
        """Return the upstream windows that are read."""
        upstream = self.grid(edge.upstream)
        if edge.delta is not None:
            return self._shift(reader.periods, self.grid(edge.downstream), -edge.delta, upstream)
        if not upstream.repeats:
            return Spans()
        # A manual run of a DAG with no schedule covers no time. It reads the window that closed last.
        time = [
            upstream.extent(upstream.points.last_closed(start)) if end == start + TICK else Window(start, end)
            for start, end in reader.time
        ]
        shifted = ((self._offset(edge, start, 1), self._offset(edge, end, 1)) for start, end in time)
        return upstream.covering(Spans((self._move(edge, start, -1), end) for start, end in shifted))

    def readers(self, edge: Edge, spans: Spans) -> Spans:
        """Return the windows that read these upstream ones."""
        upstream, downstream = self.grid(edge.upstream), self.grid(edge.downstream)
        if edge.delta is not None:
            return self._shift(spans, upstream, edge.delta, downstream)
        return downstream.covering(self.reach(edge, spans))

    def reach(self, edge: Edge, spans: Spans) -> Spans:
        """Return the time in which a reader must lie, to read these upstream windows."""
        time = ((start, self._move(edge, end, 1)) for start, end in self.grid(edge.upstream).time_of(spans))
        return Spans((self._offset(edge, start, -1), self._offset(edge, end, -1)) for start, end in time)

    def needless_wait(self, edge: Edge, now: datetime) -> Lag | None:
        """Find a reader whose windows end just after one of the upstream's, and so wait for nearly all of the next."""
        if edge.waiter != Waiter.RUN or not (self.has_windows(edge.upstream) and self.has_windows(edge.downstream)):
            return None
        upstream, own = self.grid(edge.upstream), self.grid(edge.downstream)
        window = own.points.last_closed(now)
        if window.start <= ALL_TIME.start:
            return None
        if not (needed := self.needs(edge, self.reader(edge.downstream, own.at([window.start])))):
            return None
        last = upstream.extent(upstream.window_at(upstream.bounds(needed).last))
        start, end = own.extent(window)
        overlap, wait = self._offset(edge, end, 1) - last.start, last.end - end
        if edge.offset > 0 or wait <= overlap or last.end - last.start > (end - start) * 1.1:
            return None
        return Lag(edge.upstream, wait.total_seconds(), edge.offset - overlap.total_seconds())

    def _offset(self, edge: Edge, at: datetime, direction: int) -> datetime:
        """Shift an instant by the offset. For a reader of whole days, that counts on its clock, as its windows do."""
        if not edge.offset:
            return at
        schedule, shift = self.specs[edge.downstream].schedule, timedelta(seconds=direction * edge.offset)
        grid = grid_of(schedule)
        if schedule.seconds or not grid.repeats or grid.points.after(at) - grid.points.floor(at) < DAY * 0.9:
            return at + shift
        on_clock = at.astimezone(zone_of(schedule)) + shift
        return max(on_clock.replace(fold=fold).astimezone(UTC) for fold in (0, 1))

    def _move(self, edge: Edge, at: datetime, direction: int) -> datetime:
        """Move an instant by the lookback. Its whole days count on the reader's clock, as its windows do."""
        if not edge.lookback:
            return at
        lookback, schedule = timedelta(seconds=edge.lookback), self.specs[edge.downstream].schedule
        days = timedelta(days=0 if schedule.seconds else lookback.days)
        return (at.astimezone(zone_of(schedule)) + direction * days).astimezone(UTC) + direction * (lookback - days)

    @staticmethod
    def _shift(spans: Spans, source: Grid, seconds: float, target: Grid) -> Spans:
        shift = timedelta(seconds=seconds)
        if source is target and not shift and all(source.is_point(start) for start, _ in spans):
            return source.snap(spans)
        # A stretch may begin with a run that is on no point.
        dates = {start for start, _ in spans}.union(window.start for window in source.windows(spans))
        return target.at(date + shift for date in dates)


def walk(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> list[str]:
    """Return all that can be reached, each after those that lead to it unless they form a cycle."""
    seen = set()
    finished = []
    path = [("", iter(starts))]
    while path:
        name, rest = path[-1]
        if following := next((other for other in rest if other not in seen), None):
            seen.add(following)
            path.append((following, iter(neighbours(following))))
        else:
            finished.append(name)
            path.pop()
    return finished[::-1][1:]
