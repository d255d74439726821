"""Step: carry each running run forward, and end those whose tasks have all ended."""

from datetime import timedelta

from scheduler.daemon.steps.callbacks import call_back
from scheduler.daemon.tick import Tick
from scheduler.model.limits import SETTLE_SECONDS
from scheduler.model.records import Run
from scheduler.model.states import BackfillState, DagStatus, Event, RunState, RunType, TaskState
from scheduler.rules import clearing
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.blockers import CANCELLED_WHILE_STUCK, clear_command
from scheduler.rules.dag_state import DagState
from scheduler.store import backfills, dags, runs, snapshots, tasks

GONE = "its DAG is no longer in the DAG folder"


def await_settled_file(tick: Tick, dag_state: DagState) -> None:
    """Let a DAG go on once its file has stood unchanged for long enough."""
    if not (until := dag_state.dag.settles_at):
        return
    if tick.now < until <= tick.now + timedelta(seconds=SETTLE_SECONDS):
        tick.wake_at(dag_state, until)
    elif until > tick.now:
        dags.change(
            tick.tx, dag_state.dag, settles_at=tick.now + timedelta(seconds=SETTLE_SECONDS)
        )  # the clock was set back
        tick.wake_at(dag_state, dag_state.dag.settles_at)
    elif not dag_state.unread:
        dags.change(tick.tx, dag_state.dag, settles_at=None)


def settle_runs(tick: Tick, dag_state: DagState) -> None:
    if dag_state.dag.status == DagStatus.GONE and tick.only is None:
        runs.withdraw_scheduled(tick.tx, dag_state.dag)
        while dag_state.queues:
            for run in runs.fail_queued(
                tick.tx, dag_state.dag.dag_id, dag_state.queues.pop(), GONE, tick.now, begun=False
            ):
                tick.log_run("run_ended", run, "warning", state=run.state, reason=GONE)
    # Oldest first, so that a run that depends on its past sees what this pass did to it.
    for active in sorted(tick.runs(dag_state), key=lambda active: active.run.logical_date):
        if active.may_change or active.spec.run_timeout or dag_state.dag.status == DagStatus.GONE:
            settle(tick, dag_state, active)


def settle(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    if dag_state.dag.status == DagStatus.GONE:
        active.give_up(GONE, tick.now)
    _stop_if_doomed(tick, dag_state, active)
    snapshots.advance(tick.tx, dag_state, active, tick.now, lambda: tick.save_tasks(*dag_state.runs.values()))
    run = active.run
    if cause := dag_state.dead_end(active):
        if run.paced_by and dag_state.backfills[run.paced_by].state == BackfillState.CANCELLED:
            runs.change(tick.tx, run, reason=CANCELLED_WHILE_STUCK)
            return settle(tick, dag_state, active)
        elif not run.paced_by and tick.is_news(run.id, cause.id, cause.clear_number):
            tick.log_run("run_stuck", run, "warning", waits_for=cause.run_id, to_mend_it=clear_command(cause))
    if active.added:
        tick.save_tasks(active)
    tick.wake_at(dag_state, active.wake_at)

    if ending := active.ending():
        state, reason = ending
        tick.save_tasks(active)
        del dag_state.runs[run.id]
        owed = run.owed and state == RunState.PARTIAL
        runs.change(tick.tx, run, state=state, end_date=tick.now, reason=reason, owed=False)
        tick.log_run("run_ended", run, "warning" if state == RunState.FAILED else "info", state=state, reason=reason)
        if state == RunState.FAILED and run.paced_by:
            backfills.change(tick.tx, backfill := dag_state.backfills[run.paced_by], failures=backfill.failures + 1)
        if state != RunState.PARTIAL:
            call_back(
                tick, dag_state, active, None, Event.FAILURE if state == RunState.FAILED else Event.SUCCESS, reason
            )
        if owed:
            queue_the_rest(tick, dag_state, run)


def _stop_if_doomed(tick: Tick, dag_state: DagState, active: ActiveRun) -> None:
    run, limit = active.run, active.spec.run_timeout
    if limit and run.start_date and not run.reason and not active.ending():
        if (deadline := run.start_date + timedelta(seconds=limit)) > tick.now:
            tick.wake_at(dag_state, deadline)
        else:
            reason = f"timed out: the run went past its dagrun_timeout of {limit:g} seconds"
            runs.stop(tick.tx, run, reason)
            for attempt in dag_state.attempts.values():
                if attempt.run == run.id and attempt.task_id not in active.spec.teardowns:
                    attempt.reason, attempt.state = reason, TaskState.FAILED
                    tick.stops.append(attempt)
    if run.reason:
        active.give_up(run.reason, tick.now, spare=active.spec.teardowns)


def queue_the_rest(tick: Tick, dag_state: DagState, run: Run) -> None:
    """Have the schedule run the tasks that a partial run left out."""
    states = tasks.states(tick.tx, [run.id]).get(run.id, {})
    rest = clearing.left_out(dag_state.spec, states, set(dag_state.spec.tasks))
    tasks.clear(tick.tx, run, clearing.widen(dag_state.spec, states, rest))
    runs.requeue(tick.tx, run, run_type=RunType.SCHEDULED, backfill_id=None, paced_by=None, selected=None, owed=True)
    dag_state.queues.add(None)
