"""What the live and the backfill steps share: giving a run a slot under its cap, and starting it."""

from collections.abc import Sequence
from datetime import datetime

from scheduler.common.instants import Window
from scheduler.core.backfills import store as backfills
from scheduler.core.engine.tick import RUNS_IN_A_PASS, Tick
from scheduler.core.model.records import Run
from scheduler.core.model.states import OPEN_BACKFILL, RunType
from scheduler.core.runs import store as runs
from scheduler.core.runs import task_store as tasks
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.advance import advance_run
from scheduler.core.runs.dag_state import DagState
from scheduler.core.windows import changes
from scheduler.core.windows.gate import awaited, not_coming
from scheduler.store import dags


def next_queued(tick: Tick, dag_state: DagState, paced_by: int | None) -> Run | None:
    """Return the oldest run under this cap that wants only a slot. Those that lack an input are left to await it."""
    if paced_by not in dag_state.queues:
        return None
    dag_id = dag_state.dag.dag_id
    plan = dag_state.plans[paced_by] if paced_by else None
    for _ in range(RUNS_IN_A_PASS):
        if not (run := runs.first_queued(tick.tx, dag_state.dag, paced_by, tick.now)):
            break
        has_begun = run.spec_id is not None
        if has_begun or not (lacks := tick.gate.lacks_of_run(run, plan)):
            return run
        if plan and plan.in_cascade and not_coming(lacks):  # a person cleared it, and the cascade mustn't hang
            tick.note_moved(dag_id, backfills.block(tick.tx, plan, run))
            runs.release(tick.tx, run)
            dag_state.queues.add(None)
        else:
            runs.await_input(tick.tx, run, awaited(lacks))
        tick.stalled.add(dag_id)
        tick.wake_at(dag_state, tick.now)  # the schedule may go on past it
    else:
        return None
    if runs.queue_opens_at(tick.tx, dag_id, paced_by):
        tick.wake_at(dag_state, runs.queue_opens_at(tick.tx, dag_id, paced_by, after=tick.now))
    else:
        dag_state.queues.remove(paced_by)
    return None


def take_run_slot(tick: Tick, dag_state: DagState, paced_by: int | None, logical_date: datetime) -> bool:
    if dag_state.free_run_slots(paced_by) > 0:
        return True
    later = dag_state.must_yield(paced_by, logical_date)
    if later:
        give_up_slot(tick, dag_state, later)
    return later is not None


def give_up_slot(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    """Queue a run that only waits on its past. Its tasks keep their states."""
    tick.save_tasks(active)
    del dag_state.runs[active.run.id]
    runs.give_up_slot(tick.tx, active.run)
    if active.run.paced_by and dag_state.plans[active.run.paced_by].state not in OPEN_BACKFILL:
        runs.release(tick.tx, active.run)  # its backfill would never start it again
    dag_state.queues.add(active.run.paced_by)
    tick.log_run("run_queued", active.run, reason="it waits on its past, so it gave up its slot")


def start_run(tick: Tick, dag_state: DagState, run: Run, its_windows: Sequence[Window] = ()) -> None:
    """Start a queued run, or store a new one as started, with its windows."""
    late_seconds = None
    if run.spec_id:  # it had begun, and gave up its slot
        spec = dags.spec(tick.tx, run.spec_id)
        runs.take_slot_again(tick.tx, run)
        rows = tasks.of_run(tick.tx, run.id)
    else:
        spec = dag_state.spec
        runs.start(tick.tx, dag_state.dag, run, tick.now, its_windows)
        rows = tasks.lay_out(tick.tx, spec, run)
        tick.log_stale(run, changes.note_start(tick.lineage, run, spec, rows, gated=True))
        if run.run_type == RunType.SCHEDULED and not run.clear_number:
            late_seconds = round((tick.now - run.run_after).total_seconds(), 3)
    tick.log_run("run_started", run, backfill_id=run.paced_by, late_seconds=late_seconds)
    active = dag_state.runs[run.id] = ActiveRun(run, spec, rows)
    advance_run(tick, dag_state, active)
