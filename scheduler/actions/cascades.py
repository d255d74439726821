"""Planning a cascade: which windows of which DAGs it runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import Connection

from scheduler.actions.drafts import Draft, decisions
from scheduler.actions.workspace import Workspace
from scheduler.model.batches import batches
from scheduler.model.errors import Invalid
from scheduler.model.instants import Window
from scheduler.model.limits import BACKFILL_CAP, POINTS_IN_BACKFILL, WINDOWS_IN_RUN
from scheduler.model.messages import Field
from scheduler.model.records import Backfill, Dag
from scheduler.model.spec import DagSpec, Edge
from scheduler.model.states import DagStatus, Reprocess
from scheduler.rules.backfill_plan import windows_ahead
from scheduler.rules.cascade import Points
from scheduler.rules.gaps import STALE, SUCCEEDED
from scheduler.rules.lineage import Lineage, is_point, is_scheduled, window_at
from scheduler.rules.timetables.points import timetable
from scheduler.store import reads, runs, snapshots


def plan_parts(ws: Workspace, drafted: Draft, windows_per_run: int | None) -> None:
    """Choose the points of each DAG. The dry run shows this plan, and it is what runs."""
    asked = drafted.backfill
    ws.refresh()
    with ws.db.read() as tx:
        plan = Plan(ws, tx, *snapshots.lineage(tx))
        if asked.reprocess_behavior == Reprocess.COMPLETED:
            # Runs in flight are among them: one may have read the old data, so it is waited for and then rerun.
            plan.add(asked.dag_id, (window.start for window in windows_ahead(asked)))
        else:
            plan.add(asked.dag_id, (decision.window.start for decision in decisions(tx, drafted) if decision.runs))
        if left_alone := asked.total - len(plan.points[asked.dag_id]):
            ws.note(f"{left_alone} window(s) of {asked.dag_id} in the range are left alone, by ", Field.REPROCESS, ".")
        if asked.fill_upstream:
            plan.fill_upstream(asked.dag_id, windows_ahead(asked))
        if asked.cascade and asked.reprocess_behavior == Reprocess.STALE:
            plan.add_stale_below(asked.dag_id, windows_ahead(asked))
        if asked.cascade:
            plan.cascade()
    for dag_id in plan.lineage.below(*plan.points):
        if dag_id != asked.dag_id and plan.points.get(dag_id):
            spec = plan.lineage.specs[dag_id]
            size = min(plan.lineage.windows_per_run(spec), windows_per_run or WINDOWS_IN_RUN)
            drafted.others.append(Draft(_other_part(asked, spec, size), plan.dags[dag_id], spec))
    for part in drafted.parts:
        backfill = part.backfill
        part.points = plan.points[backfill.dag_id]
        if stretches := part.points.stretches:
            backfill.first_point, backfill.last_point = stretches[0][0], stretches[-1][1]
        backfill.total = len(part.points)
        backfill.cursor = backfill.first_point if backfill.run_backwards else backfill.last_point
        backfill.retrying = True


def _other_part(asked: Backfill, spec: DagSpec, windows_per_run: int) -> Backfill:
    """The tasks, conf and rate that were asked for are for the DAG that was named."""
    return replace(
        asked,
        dag_id=spec.dag_id,
        schedule=spec.schedule,
        reprocess_behavior=Reprocess.STALE,
        only_failed_tasks=False,
        max_active_runs=min(BACKFILL_CAP if asked.cap_is_default else asked.max_active_runs, spec.max_active_runs),
        cap_is_default=True,
        run_backwards=asked.run_backwards and not (spec.depends_on_past or spec.senses_itself),
        selected=None,
        conf=None,
        start_gap=None,
        max_rate=None,
        windows_per_run=windows_per_run,
    )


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
                    for windows in batches(points.windows()):
                        found = self.other_inputs(edge, windows)
                        self.add(edge.upstream, [date for date, state in found if state not in SUCCEEDED])

    def other_inputs(self, edge: Edge, readers: list[Window]) -> Iterator[tuple[datetime, str]]:
        """Yield the date and the state of each closed window that the readers need, and that isn't planned."""
        spec = self.lineage.specs[edge.upstream]
        recorded = reads.recorded(self.tx, edge, Window(readers[0].start, readers[-1].start))
        last_closed = timetable(spec.schedule).last_closed(self.ws.now()).start
        needed = {
            window
            for reader in readers
            for window in self.lineage.reads(edge, reader.start, reader, recorded.get(reader.start, ()))
            if is_scheduled(spec, window) and window.start <= last_closed and is_point(spec.schedule, window.start)
        }
        planned = self.points.get(edge.upstream, ())
        for windows in batches(sorted(window for window in needed if window.start not in planned)):
            coverage = snapshots.history(self.tx, self.dags[edge.upstream], windows).coverage
            yield from ((window.start, coverage.state(window, spec.schedule)) for window in windows)

    def add_stale_below(self, dag_id: str, wanted: Iterable[Window]) -> None:
        """Add the stale windows that read the wanted ones, through any depth, though those may be fresh."""
        below = Plan(replace(self.ws, notify=lambda _: None), self.tx, self.dags, self.lineage)
        below.add(dag_id, (window.start for window in wanted))
        below.cascade()
        for name, points in below.points.items():
            for windows in batches(points.windows()) if name != dag_id else ():
                coverage, schedule = (
                    snapshots.history(self.tx, self.dags[name], windows).coverage,
                    self.lineage.specs[name].schedule,
                )
                self.add(name, (window.start for window in windows if coverage.state(window, schedule) == STALE))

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
                    self.add(edge.downstream, self._readers(edge))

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

    def has_windows(self, dag_id: str) -> bool:
        return dag_id in self.dags and self.lineage.specs[dag_id].schedule.repeats

    def _can_run(self, dag_id: str) -> bool:
        if dag_id not in self.dags or self.dags[dag_id].status == DagStatus.GONE:
            return False
        if not (repeats := self.has_windows(dag_id)):
            self.ws.note(f"{dag_id} has no repeating schedule, so it has no windows to run, and is left out.")
        return repeats
