"""Recording windows as done, without running them."""

from datetime import datetime
from itertools import groupby

from sqlalchemy import Connection

from scheduler.actions.drafts import Draft, decisions
from scheduler.model.instants import Window
from scheduler.model.records import Run, new_run
from scheduler.model.states import BackfillState, PointOutcome, RunState, RunType
from scheduler.rules.backfill_plan import Decision
from scheduler.store import backfills, dags, runs, snapshots, staleness, windows
from scheduler.store.backfills import Point, passed_over


def mark_windows(tx: Connection, drafted: Draft, now: datetime) -> None:
    """Carry out a stored backfill that marks: one run stands for each stretch of windows that it would have run."""
    backfill = drafted.backfill
    drafted.dag = dags.get(tx, backfill.dag_id)
    points: list[Point] = []
    replacing: list[Run] = []
    for (outcome, _), stretch in groupby(decisions(tx, drafted), _stretch_key):
        if outcome not in backfills.RAN:
            first, *rest = stretch
            points.append(passed_over(first)._replace(windows=1 + len(rest)))
            continue
        run = _store_run(tx, drafted, [decision.window for decision in stretch], now)
        points.append(Point(run.logical_date, PointOutcome.MARKED, run.run_id, run.state, windows=run.windows))
        if outcome == PointOutcome.RERUN:
            replacing.append(run)
    backfills.record_points(tx, backfill, points)
    backfills.change(tx, backfill, state=BackfillState.SUCCESS, cursor=backfill.last_point, ended_at=now)
    if replacing:  # others have read what the earlier runs left, and that has since been loaded anew
        all_dags, lineage = snapshots.lineage(tx)
        for run in replacing:
            staleness.mark_readers(tx, lineage, all_dags.__getitem__, run)


def _stretch_key(decision: Decision) -> tuple[PointOutcome, int | None]:
    """Neighbours share a record if they are marked, or are left alone with one run."""
    return decision.outcome, decision.run.id if decision.run and not decision.runs else None


def _store_run(tx: Connection, drafted: Draft, its_windows: list[Window], now: datetime) -> Run:
    backfill = drafted.backfill
    run = new_run(backfill.dag_id, RunType.MARKED, *its_windows)
    run.state = RunState.SUCCESS
    run.backfill_id = backfill.id
    run.start_date = run.end_date = now
    run.reason = "marked as done, not run" + (f": {backfill.note}" if backfill.note else "")
    runs.take_over(tx, drafted.dag, run, its_windows, {})
    windows.make_fresh(tx, run)
    return run
