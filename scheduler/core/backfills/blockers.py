"""What keeps a backfill from going on, and what a DAG's tasks lack."""

from collections.abc import Mapping, Sequence

from scheduler.common import waits
from scheduler.common.records import Worker
from scheduler.core.model.records import Dag, Plan
from scheduler.core.model.spec import DEFAULT_POOL, DagSpec
from scheduler.core.model.states import OPEN_RUN, DagStatus, RunType
from scheduler.core.runs.dag_state import DagState
from scheduler.executors.worker_slots import worker_shortage
from scheduler.timetables.points import same_between


def reason_to_pause(dag_state: DagState, plan: Plan) -> waits.Blocker | None:
    """Return why the backfill can't go on until a person steps in."""
    for run in dag_state.awaited(plan.backfill_id):
        if run.state not in OPEN_RUN:
            return waits.PastFailed(run.ref)
    if not plan.todo and plan.backfill_id not in dag_state.queues:
        return None
    if dag_state.dag.status == DagStatus.GONE:
        return waits.DagGone(dag_state.dag.path)
    return reason_to_stop(dag_state, plan)


def reason_to_stop(dag_state: DagState, plan: Plan) -> waits.Blocker | None:
    """Return why no further point is to be run."""
    if not plan.todo or not dag_state.can_start:
        return None
    if plan.max_failures and plan.failures >= plan.max_failures:
        return waits.TooManyFailures(plan.max_failures)
    if not same_between(dag_state.spec.schedule, plan.schedule, plan.first_point, plan.last_point):
        return waits.ScheduleChanged()
    if not dag_state.spec.allows(RunType.BACKFILL):
        return waits.Protected()
    if plan.selected is not None and dag_state.spec.tasks.keys().isdisjoint(plan.selected):
        return waits.SelectedTasksGone()
    return None


def reason_to_wait(
    dag_state: DagState, plan: Plan, pools: Mapping[str, int], workers: Sequence[Worker] | None
) -> waits.Blocker | None:
    """Return what the backfill waits for, other than its own runs. It goes on by itself afterwards."""
    dag = dag_state.dag
    if dag.status != DagStatus.OK:
        return waits.FileUnusable(dag.path, is_broken=dag.status == DagStatus.BROKEN)
    if lack := shortage(dag, dag_state.spec, pools, workers):
        return lack
    for run in dag_state.awaited(plan.backfill_id):
        if run.paced_by != plan.backfill_id:
            return waits.BlockedOnPast(run.ref, run.ref)
    rivals = dag_state.rivals(plan.backfill_id)
    if rivals and not dag_state.paced(plan.backfill_id):
        return waits.SharedRunSlot(dag.dag_id, rivals[0].run.run_id)
    return None


def shortage(
    dag: Dag, spec: DagSpec, pools: Mapping[str, int], workers: Sequence[Worker] | None
) -> waits.Shortage | None:
    """Return a pool or a worker that some of the DAG's tasks need, and don't have."""
    for name, needed in spec.pool_needs.items():
        if too_small := pool_shortage(name, needed, pools):
            return too_small
    for queue in sorted(spec.queues):
        if workers is not None and (absent := worker_shortage(queue, dag.path, workers)):
            return absent
    return None


def pool_size(name: str, pools: Mapping[str, int]) -> float:
    """A pool that doesn't exist has no slots, except for the default one, which then has no limit."""
    size = pools.get(name, -1 if name == DEFAULT_POOL else 0)
    return size if size >= 0 else float("inf")


def pool_shortage(name: str, needed: int, pools: Mapping[str, int]) -> waits.PoolTooSmall | None:
    return waits.PoolTooSmall(name, pools.get(name), needed) if pool_size(name, pools) < needed else None
