"""Carries out a backfill that only records windows as done."""

from datetime import datetime
from itertools import groupby

from scheduler.core.backfills import store as backfills
from scheduler.core.backfills.history import decisions
from scheduler.core.backfills.reach import passed_over
from scheduler.core.backfills.store import Stretch
from scheduler.core.model.records import Plan, new_run
from scheduler.core.model.spans import NOTHING
from scheduler.core.model.states import RAN, BackfillState, PointOutcome, RunState, RunType
from scheduler.core.runs import store as runs
from scheduler.core.windows import changes
from scheduler.core.windows.grid import grid_of
from scheduler.core.windows.lineage import Lineage


def mark_windows(lineage: Lineage, plan: Plan, note: str | None, now: datetime) -> None:
    """One run stands for each stretch of windows that the plan would have run."""
    tx = lineage.tx
    for outcome, alike in groupby(decisions(lineage, plan, plan.todo), lambda decision: decision.outcome):
        group = list(alike)
        if outcome not in RAN:
            backfills.record(tx, plan, list(passed_over(tx, plan, group)))
            continue
        windows = [decision.window for decision in group]
        run = new_run(plan.dag_id, RunType.MARKED, *windows)
        run.state, run.backfill_id = RunState.SUCCESS, plan.backfill_id
        run.start_date = run.end_date = now
        run.code_version = lineage.dags[plan.dag_id].code_version
        run.reason = "marked as done, not run" + (f": {note}" if note else "")
        replaces = outcome == PointOutcome.RERUN or lineage.filled(plan.dag_id, grid_of(plan.schedule).periods_of(run))
        runs.take_over(tx, lineage.dags[plan.dag_id], run, windows, {})
        changes.note_marked_windows(lineage, run, replaces=bool(replaces))
        backfills.record(tx, plan, [Stretch(run.logical_date, run.windows, PointOutcome.MARKED, run.run_id, run.state)])
    plan.todo = NOTHING
    backfills.save_sets(tx, plan)
    backfills.change(tx, plan, state=BackfillState.SUCCESS, ended_at=now)
