"""Planning a cascade: which windows of which DAGs it runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from sqlalchemy import Connection

from scheduler.actions.workspace import Workspace
from scheduler.model.errors import Invalid
from scheduler.model.instants import Window
from scheduler.model.limits import POINTS_IN_BACKFILL
from scheduler.model.records import Dag
from scheduler.model.spec import DagSpec, Edge
from scheduler.model.states import DagStatus
from scheduler.rules.cascade import Points
from scheduler.rules.gaps import SUCCEEDED
from scheduler.rules.lineage import Lineage, is_point, is_scheduled, window_at
from scheduler.rules.timetables.points import timetable
from scheduler.store import reads, runs, snapshots

_AT_ONCE = 5000  # windows


@dataclass
class Plan:
    ws: Workspace
    tx: Connection
    dags: dict[str, Dag]
    lineage: Lineage
    points: dict[str, Points] = field(default_factory=dict)  # to run, by DAG

    def add(self, dag_id: str, dates: Iterable[datetime]) -> None:
        points = self.points.setdefault(dag_id, Points(self.lineage.specs[dag_id].schedule))
        points.add(dates)
        if len(points) > POINTS_IN_BACKFILL:
            raise Invalid(f"That would run more than {POINTS_IN_BACKFILL:,} windows of {dag_id!r}. Split the range.")

    def fill_upstream(self, dag_id: str, wanted: Iterable[Window]) -> None:
        """Add what the wanted windows need and hasn't succeeded, and what that needs in turn."""
        order = self.lineage.above(dag_id)
        needing = Points(self.lineage.specs[dag_id].schedule)
        needing.add(window.start for window in wanted)
        for position, reader in enumerate(order):
            points = needing if reader == dag_id else self.points.get(reader)
            for edge in self.lineage.into(reader) if points else ():
                if points and edge.upstream in order[position + 1 :] and self._can_run(edge.upstream):
                    for windows in _batches(points.windows()):
                        self.add(edge.upstream, self._unfinished(edge, windows))

    def _unfinished(self, edge: Edge, readers: list[Window]) -> Iterator[datetime]:
        spec = self.lineage.specs[edge.upstream]
        recorded = reads.recorded(self.tx, edge, Window(readers[0].start, readers[-1].start))
        needed = {
            window
            for reader in readers
            for window in self.lineage.reads(edge, reader.start, reader, recorded.get(reader.start, ()))
            if is_scheduled(spec, window) and window.end <= self.ws.now() and is_point(spec.schedule, window.start)
        }
        for windows in _batches(sorted(needed)):
            coverage = snapshots.history(self.tx, self.dags[edge.upstream], windows).coverage
            yield from (window.start for window in windows if coverage.state(window, spec.schedule) not in SUCCEEDED)

    def cascade(self) -> None:
        """Add every closed window that reads a planned one, through any depth."""
        order = self.lineage.below(*self.points)
        for position, upstream in enumerate(order):
            for edge in self.lineage.out_of(upstream) if self.points.get(upstream) else ():
                if edge.downstream not in order[position + 1 :]:
                    self.ws.note(
                        f"{edge.downstream} reads {upstream} in a cycle, which a cascade doesn't go round. "
                        "Other runs of it may be left stale."
                    )
                elif self._can_run(edge.downstream):
                    self.add(edge.downstream, sorted(self._readers(edge)))

    def _readers(self, edge: Edge) -> set[datetime]:
        planned = self.points[edge.upstream]
        upstream, spec = self.lineage.specs[edge.upstream], self.lineage.specs[edge.downstream]
        points = timetable(spec.schedule)
        last_closed = points.last_closed(self.ws.now()).start
        found: set[datetime] = set()
        for first, last in planned.stretches:
            ends = window_at(upstream.schedule, first), window_at(upstream.schedule, last)
            dates = self.lineage.reader_dates(edge, *ends)
            recorded = reads.recorded(self.tx, edge, dates)
            for window in points.windows(dates.start, min(dates.end, last_closed)):
                read = self.lineage.reads(edge, window.start, window, recorded.get(window.start, ()))
                if any(one.start in planned for one in read):
                    found.add(window.start)
            if edge.is_computed:
                really = reads.reader_dates(self.tx, edge, Window(first, last))
                found.update(date for date in really if date <= last_closed and is_point(spec.schedule, date))
        return {date for date in found if self._is_meant_to_run(spec, date)}

    def _is_meant_to_run(self, spec: DagSpec, date: datetime) -> bool:
        """Outside a DAG's own dates, only a window that someone has run is kept up."""
        return is_scheduled(spec, Window(date, date)) or runs.at(self.tx, spec.dag_id, date) is not None

    def _can_run(self, dag_id: str) -> bool:
        if dag_id not in self.dags or self.dags[dag_id].status == DagStatus.GONE:
            return False
        if not (repeats := self.lineage.specs[dag_id].schedule.repeats):
            self.ws.note(f"{dag_id} has no repeating schedule, so it has no windows to run, and is left out.")
        return repeats


def _batches(windows: Iterable[Window]) -> Iterator[list[Window]]:
    rest = iter(windows)
    while some := list(islice(rest, _AT_ONCE)):
        yield some
