"""Looks up the upstream windows of a run or a point, and notes who waits for which."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import sqlalchemy as sa

from scheduler.model.instants import Window
from scheduler.model.records import Backfill, Run
from scheduler.model.spec import DagSpec, Edge
from scheduler.model.states import OPEN_BACKFILL, BackfillState, PointOutcome, Reprocess, RunState
from scheduler.rules.backfill_plan import History, decide_point
from scheduler.rules.dag_state import DagState
from scheduler.rules.inputs import Inputs, Planned, Sources, Upstream
from scheduler.rules.lineage import Lineage, is_point
from scheduler.store import backfills, reads, snapshots
from scheduler.store import tables as t
from scheduler.store import windows as run_windows

_run, _point = t.run.c, t.backfill_point.c
_UNRUN = PointOutcome.NOT_REACHED, PointOutcome.WAITING, PointOutcome.BLOCKED
_WAKE_RUNS = (
    t.run.update()
    .where(_run.state == RunState.QUEUED, _run.dag_id == sa.bindparam("of_dag"))
    .where(_run.awaits.between(sa.bindparam("start"), sa.bindparam("end")))
    .values(awaits=None)
)
_WAKE_POINTS = (
    t.backfill_point.update()
    .where(_point.backfill_id == sa.bindparam("of_backfill"))
    .where(_point.awaits.between(sa.bindparam("start"), sa.bindparam("end")))
    .values(awaits=None, outcome=PointOutcome.NOT_REACHED)
)


@dataclass
class Lookup:
    tx: sa.Connection
    lineage: Lineage
    dag_states: Mapping[str, DagState]
    through: frozenset[str] = frozenset()  # the DAGs whose waiting runs led to this look

    def inputs(self, run: Run, backfill: Backfill | None) -> Inputs:
        """Return what a run still lacks. `backfill` is the one that it runs for; a live run has none."""
        own = {run.logical_date: run.window}
        if run.windows > 1 and self.lineage.into(run.dag_id):
            own = {found.logical_date: found.window for found in run_windows.of_run(self.tx, run)}
        return self.sources(run.dag_id, own, backfill).inputs(*own)

    def sources(self, dag_id: str, own: Mapping[datetime, Window], backfill: Backfill | None) -> Sources:
        """Look up all that the DAG's windows, given by their logical dates, read."""
        found = Sources([], [])
        for edge in self.lineage.into(dag_id):
            if edge.kind != "depends_on" and not backfill:
                continue  # a live run's sensor does its own waiting
            upstream = self.dag_states.get(edge.upstream)
            if edge.kind == "depends_on" and not (upstream and upstream.spec.schedule.repeats):
                found.unknown.append(edge.upstream)
            elif upstream:
                read = self._awaited_windows(edge, own)
                if windows := sorted({window for each in read.values() for window in each}):
                    history = snapshots.history(self.tx, upstream.dag, windows)
                    to_run = planned(self.tx, upstream.spec, _plans(self.tx, upstream, backfill), windows, history)
                    found.upstreams.append(
                        Upstream(edge, upstream.spec, read, history, to_run, backfill, self.is_stalled)
                    )
        return found

    def is_stalled(self, run: Run, reader: Backfill | None) -> bool:
        """Say whether an open run waits for something other than its turn.

        A cascade gives up on such a run, so for a cascade it counts only if what it waits for isn't coming.
        """
        if not run.awaits:
            return self.dag_states[run.dag_id].needs_a_person(run)
        if not (reader and reader.group_id) or run.dag_id in self.through:
            return True
        further = replace(self, through=self.through | {run.dag_id})
        return bool(further.inputs(run, reader).not_coming)

    def _awaited_windows(self, edge: Edge, own: Mapping[datetime, Window]) -> dict[datetime, list[Window]]:
        recorded = reads.recorded(self.tx, edge, Window(min(own), max(own)))
        read = {date: self.lineage.reads(edge, date, window, recorded.get(date, ())) for date, window in own.items()}
        if edge in self.lineage.circular:  # the two DAGs' runs for one date may have to run side by side
            return {date: [window for window in windows if window.start < date] for date, windows in read.items()}
        return read


def _plans(tx: sa.Connection, upstream: DagState, reader: Backfill | None) -> list[Backfill]:
    """Return the upstream DAG's backfills that hold up this reader."""
    if not reader:
        return []
    found = [other for other in upstream.backfills.values() if other.state in OPEN_BACKFILL]
    if reader.group_id and all(other.group_id != reader.group_id for other in found):
        # A part that has failed may have left windows blocked.
        found += backfills.failed_parts(tx, reader.group_id, upstream.dag.dag_id)
    return found


def planned(
    tx: sa.Connection, spec: DagSpec, plans: Iterable[Backfill], windows: Sequence[Window], history: History
) -> dict[datetime, Planned]:
    """Return those of the windows, given earliest first, that the backfills have yet to run."""
    found = {}
    first, last = windows[0].start, windows[-1].start
    for backfill in plans:
        if not backfill.overlaps(first, last):
            continue
        query = sa.select(_point.logical_date, _point.outcome).where(
            _point.backfill_id == backfill.id, _point.logical_date.between(first, last), _point.outcome.in_(_UNRUN)
        )
        unrun = dict(tx.execute(query).all())
        has_stopped = backfill.state == BackfillState.PAUSED and backfill.blocker is not None
        for window in windows:
            if window.start in unrun or _will_reach_and_run(backfill, spec, window, history):
                is_blocked = has_stopped or unrun.get(window.start) == PointOutcome.BLOCKED
                found[window.start] = Planned(backfill, bool(backfill.group_id) and is_blocked)
    return found


def _will_reach_and_run(backfill: Backfill, spec: DagSpec, window: Window, history: History) -> bool:
    if not (backfill.has_yet_to_reach(window.start) and is_point(backfill.schedule, window.start)):
        return False
    # What is fresh now may be stale by the time it is reached.
    return backfill.reprocess_behavior == Reprocess.STALE or decide_point(backfill, spec, window, history).runs


def wake_runs(tx: sa.Connection, dag_id: str, dates: Window) -> bool:
    """Let the runs that wait for an upstream window in these dates look again, and say whether there were any."""
    return bool(tx.execute(_WAKE_RUNS, {"of_dag": dag_id, **dates._asdict()}).rowcount)


def wake_points(tx: sa.Connection, backfill: Backfill, dates: Window) -> bool:
    """Do the same for a backfill's points."""
    woken = bool(tx.execute(_WAKE_POINTS, {"of_backfill": backfill.id, **dates._asdict()}).rowcount)
    if woken and not backfill.retrying:
        backfills.change(tx, backfill, retrying=True)
    return woken
