"""Which windows of one DAG a window of another reads."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from datetime import datetime, timedelta
from functools import cached_property
from graphlib import CycleError, TopologicalSorter

from scheduler.model.instants import Window
from scheduler.model.spec import DagSpec, Edge, ScheduleSpec
from scheduler.rules.timetables.points import timetable

_OF_READER = "depends_on", "sensor"


class Lineage:
    """The edges between DAGs."""

    def __init__(self, specs: Iterable[DagSpec] = ()) -> None:
        self.specs = {spec.dag_id: spec for spec in specs}
        declared = [edge for spec in self.specs.values() for edge in spec.edges]
        told_by_reader = {(edge.upstream, edge.downstream) for edge in declared if edge.kind in _OF_READER}
        self.edges = [
            edge for edge in declared if edge.kind != "marker" or (edge.upstream, edge.downstream) not in told_by_reader
        ]
        self._into: dict[str, list[Edge]] = defaultdict(list)
        self._out_of: dict[str, list[Edge]] = defaultdict(list)
        for edge in self.edges:
            self._into[edge.downstream].append(edge)
            self._out_of[edge.upstream].append(edge)

    def into(self, dag_id: str) -> list[Edge]:
        return self._into.get(dag_id, [])

    def out_of(self, dag_id: str) -> list[Edge]:
        return self._out_of.get(dag_id, [])

    def below(self, *dag_ids: str) -> list[str]:
        """Return the DAGs and all that are downstream of them, each after those it reads unless they form a cycle."""
        return walk(dag_ids, lambda name: (edge.downstream for edge in self.out_of(name)))

    def above(self, dag_id: str) -> list[str]:
        """Return the DAG and all that are upstream of it, each after those that read it."""
        return walk([dag_id], lambda name: (edge.upstream for edge in self.into(name)))

    @cached_property
    def circular(self) -> set[Edge]:
        """Return the sensors' and markers' edges whose upstream DAG in turn reads the downstream one."""
        by_tasks = [edge for edge in self.edges if edge.kind != "depends_on"]
        below = {dag_id: set(self.below(dag_id)) for dag_id in {edge.downstream for edge in by_tasks}}
        return {edge for edge in by_tasks if edge.upstream in below[edge.downstream]}

    def windows_per_run(self, spec: DagSpec) -> int:
        """In a cycle, a range run could wait for a run that waits for one of its own windows."""
        is_in_cycle = spec.max_windows_per_run > 1 and not self.circular.isdisjoint(self.edges_of(spec.dag_id))
        return 1 if is_in_cycle else spec.max_windows_per_run

    def edges_of(self, dag_id: str) -> list[Edge]:
        return self.into(dag_id) + self.out_of(dag_id)

    def deadlock(self) -> list[str]:
        """Return a cycle of DAGs in which each run waits for the next one to end, if there is one."""
        order: TopologicalSorter[str] = TopologicalSorter()
        for edge in self.edges:
            waits_for_whole_run = edge.kind == "sensor" and edge.delta == 0 and edge.needs_success and not edge.tasks
            if edge.kind == "depends_on" or waits_for_whole_run:
                order.add(edge.downstream, edge.upstream)
        try:
            order.prepare()
        except CycleError as error:
            return list(error.args[1])
        return []

    def reads(self, edge: Edge, logical_date: datetime, window: Window, recorded: Collection[datetime]) -> list[Window]:
        """Return the upstream windows that one run reads, earliest first.

        `recorded` holds the dates that its sensor really read. Until a function has run, overlap is the best guess.
        """
        upstream = self.specs[edge.upstream].schedule
        if edge.delta is not None:
            return [window_at(upstream, logical_date - timedelta(seconds=edge.delta))]
        if edge.kind != "depends_on" and recorded:
            return [window_at(upstream, date) for date in sorted(recorded)]
        if not upstream.repeats:
            return []
        start, end = extent(self.specs[edge.downstream].schedule, window)
        if start == end:  # a manual run of a DAG with no schedule
            start, end = extent(upstream, timetable(upstream).last_closed(end))
        first, last = timetable(upstream).overlapping(Window(start - timedelta(seconds=edge.lookback), end))
        return list(timetable(upstream).windows(first, last))

    def reader_dates(self, edge: Edge, first: Window, last: Window) -> Window:
        """Return bounds on the logical dates of the runs that may read the upstream windows from `first` to `last`."""
        if edge.delta is not None:
            delta = timedelta(seconds=edge.delta)
            return Window(first.start + delta, last.start + delta)
        upstream, downstream = self.specs[edge.upstream].schedule, self.specs[edge.downstream].schedule
        start, end = extent(upstream, first).start, last.end + timedelta(seconds=edge.lookback)
        # A manual run's logical date lies after its window, by up to the length of one more.
        if not downstream.repeats:
            return Window(start, timetable(upstream).after(end) if upstream.repeats else end)
        points = timetable(downstream)
        first_point, last_point = points.overlapping(Window(start, end))
        return Window(first_point, points.window(points.after(last_point)).end)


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


def window_at(schedule: ScheduleSpec, date: datetime) -> Window:
    """Return the window of a point. Any other date has an empty one."""
    return timetable(schedule).window(date) if is_point(schedule, date) else Window(date, date)


def is_point(schedule: ScheduleSpec, date: datetime) -> bool:
    return schedule.repeats and timetable(schedule).floor(date) == date


def is_scheduled(spec: DagSpec, window: Window) -> bool:
    """Say whether the window lies within the DAG's own dates."""
    begins = spec.begins_at
    return not (begins and window.start < begins) and not (spec.end_date and window.start > spec.end_date)


def extent(schedule: ScheduleSpec, window: Window) -> Window:
    """A trigger timetable's window may have no length. It then stands for the time since the firing before."""
    if window.start == window.end and schedule.repeats:
        return Window(timetable(schedule).neighbours(window.start)[0], window.end)
    return window
