"""Why a DAG, a backfill or a run is waiting. Each answer asks the rule that the scheduler decides by."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from operator import attrgetter

from msgspec import structs

from scheduler.common import waits
from scheduler.common.records import Worker
from scheduler.common.waits import Cause, Lack, Wait
from scheduler.core.backfills import blockers
from scheduler.core.model.records import Plan, Run, TaskInstance
from scheduler.core.model.states import BackfillState, DagStatus
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.core.runs.schedule import next_window
from scheduler.core.runs.slots import Slots

_MOST_TASKS = 5  # that get an answer of their own
_MOST_RIVALS = 3


@dataclass
class Why:
    dag_state: DagState
    slots: Slots
    pools: Mapping[str, int]
    workers: Sequence[Worker] | None
    now: datetime
    lacks_of: Callable[[Run], list[Lack]]

    def file(self, error: str | None) -> Iterator[Wait]:
        dag = self.dag_state.dag
        if dag.status == DagStatus.GONE:
            yield Wait(waits.DagGone(dag.path))
        elif dag.status != DagStatus.OK:
            yield Wait(waits.FileUnusable(dag.path, dag.status == DagStatus.BROKEN, error))

    def schedule(self) -> Iterator[Wait]:
        dag, spec = self.dag_state.dag, self.dag_state.spec
        found = next_window(dag, spec, self.now)
        if spec.schedule.kind == "none":
            if not spec.asset_condition:
                yield Wait(waits.NoSchedule(dag.dag_id))
        elif not found:
            yield Wait(waits.ScheduleEnded(spec.end_date, is_once=spec.schedule.kind == "once"))
        elif dag.is_paused:
            yield Wait(waits.DagPaused(dag.dag_id))
        elif found.due > self.now:
            yield Wait(waits.WindowOpen(found.window.start, found.due))
        elif None not in self.dag_state.queues:
            yield Wait(waits.Due(found.window.start))
        if spec.schedule.known_from:
            yield Wait(waits.ScheduleKnown(spec.schedule.known_from, spec.schedule.known_until))

    def backfill(self, plan: Plan) -> Iterator[Wait]:
        if cause := self._backfill_cause(plan):
            yield Wait(cause, backfill_id=plan.backfill_id)

    def _backfill_cause(self, plan: Plan) -> Cause | None:
        if plan.state == BackfillState.PAUSED:
            return waits.BackfillPaused(plan.blocker)
        if blocker := blockers.reason_to_wait(self.dag_state, plan, self.pools, self.workers):
            return waits.BackfillBlocked(blocker)
        if not plan.todo and plan.backfill_id not in self.dag_state.queues:
            return waits.BackfillBlocked(plan.blocker) if isinstance(plan.blocker, waits.PointWaits) else None
        if self.dag_state.free_run_slots(plan.backfill_id) <= 0:
            return waits.BackfillAtCap(self.dag_state.cap(plan.backfill_id))
        if plan.next_start and plan.next_start > self.now:
            return waits.BackfillAtRate(plan.next_start)
        return waits.Due()

    def queued(self, run: Run) -> Iterator[Wait]:
        dag_state = self.dag_state
        if run.run_after > self.now:
            yield Wait(waits.WindowOpen(run.logical_date, run.run_after), run_id=run.run_id)
        elif not run.spec_id and (lacks := self.lacks_of(run)):
            yield Wait(waits.InputsLacking(tuple(lacks)), run_id=run.run_id)
        elif run.paced_by:
            yield from self.backfill(dag_state.plans[run.paced_by])
        elif run.owed and dag_state.dag.is_paused:
            yield Wait(waits.DagPaused(run.dag_id), run_id=run.run_id)
        elif dag_state.free_run_slots(None) <= 0 and not dag_state.must_yield(None, run.logical_date):
            rivals = tuple(rival.run.ref for rival in dag_state.rivals(None)[:_MOST_RIVALS])
            yield Wait(waits.RunsAtCap(dag_state.cap(None), rivals), run_id=run.run_id)
        elif dag_state.can_start:
            yield Wait(waits.Due(), run_id=run.run_id)

    def running(self, active: ActiveRun) -> Iterator[Wait]:
        def of_tasks(cause: Cause, tasks: Iterable[TaskInstance]) -> Wait:
            names = tuple(task.name for task in sorted(tasks, key=attrgetter("key")))
            return Wait(cause, run_id=active.run.run_id, tasks=names)

        if running := [task for task in active.busy if not task.has_trigger]:
            yield of_tasks(waits.Running(), running)
        for attempt in [one for one in self.dag_state.unplaced if one.run == active.run.id][:1]:
            yield of_tasks(waits.NoWorker(active.spec.tasks[attempt.task_id].queue, False), [active.tasks[attempt.key]])
        ready = {task for waiting in active.ready.values() for task in waiting}
        sensors = [task for task in active.tasks.values() if task.waits_for and task not in ready]
        for task in sorted(sensors, key=active.rank)[:_MOST_TASKS]:
            yield of_tasks(waits.SensorWaits(task.waits_for or ""), [task])
        for task in sorted(active.delayed - active.deferred - active.sensing.keys(), key=active.rank)[:_MOST_TASKS]:
            yield of_tasks(waits.Delayed(task.state, task.not_before or self.now, task.reason), [task])
        by_cause: dict[Cause, list[TaskInstance]] = defaultdict(list)
        for waiting in active.ready.values():
            limit = self.slots.limit(self.dag_state, active, waiting[0])
            by_cause[self.slots.jam(limit, active, waiting[0]) or limit or waits.Due()] += waiting
        for cause, tasks in by_cause.items():
            if isinstance(cause, waits.PoolFull):
                cause = structs.replace(cause, holders=tuple(self.slots.holders(cause.name)[:_MOST_TASKS]))
            yield of_tasks(cause, tasks)
        if active.blocked_on_past and active.past:
            root = self.dag_state.root_cause(active.past.run)
            yield of_tasks(waits.BlockedOnPast(active.past.run.ref, root.ref), active.blocked_on_past)
