"""Who gets a free slot: live work before backfills, then by priority, then whoever has had least.

A task that waits holds no slot. One that sleeps in its process keeps its pool, and counts under a cap for sleepers.
"""

import math
from bisect import insort
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from scheduler.common import waits
from scheduler.common.project import Settings
from scheduler.common.records import Worker
from scheduler.core.backfills.blockers import pool_shortage, pool_size
from scheduler.core.engine.in_flight import EVERYTHING, Scope
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.executors.worker_slots import WorkerSlots, backfill_share, worker_shortage

Lane = str | int  # slots are shared fairly among these: a DAG's id for its live runs, or a backfill's id

_LEAST_SLEEPERS = 64


def _lane_of(run: Run) -> Lane:
    return run.paced_by or run.dag_id


class Turns:
    """Remembers which lane was served when."""

    def __init__(self) -> None:
        self._clock = 0
        self._served: dict[Lane, int] = {}

    def last(self, lane: Lane) -> int:
        return self._served.get(lane, 0)

    def serve(self, lane: Lane) -> None:
        self._clock += 1
        self._served[lane] = self._clock


class Grant(NamedTuple):
    dag_state: DagState
    active: ActiveRun
    task: TaskInstance
    worker: str | None
    may_sleep: bool


class _Request(NamedTuple):
    """The ready tasks of one run that the same limits hold back."""

    dag_state: DagState
    active: ActiveRun
    age: float  # within a lane, the lowest goes first
    waiting: list[TaskInstance]
    key: Any  # of those in the run

    def rank(self) -> tuple[int, float, tuple[int, ...]]:
        task_rank = self.active.rank(self.waiting[0])
        return task_rank[0], self.age, task_rank  # priority counts before the run's age


class Slots:
    def __init__(
        self,
        dag_states: Iterable[DagState],
        settings: Settings,
        pools: Mapping[str, int],
        workers: Sequence[Worker] | None = None,
        scope: Scope = EVERYTHING,
        ended: Container[TaskInstance] = (),
    ) -> None:
        """Only runs in `scope` ask for slots. Tasks that have `ended` hold none, though they are stored as running."""
        self._settings = settings
        self._pools = pools
        self._workers = workers
        self._worker_slots = None if workers is None else WorkerSlots(workers, settings)
        self._free = settings.parallelism
        self._free_for_backfills = settings.parallelism - settings.reserved_live_slots
        self._by_lane: Counter[Lane] = Counter()
        self._by_dag: Counter[str] = Counter()
        self._by_run: Counter[int] = Counter()
        self._sensors: Counter[str] = Counter()  # by their `sleeps`
        self._most_sensors = max(_LEAST_SLEEPERS, 2 * settings.parallelism)  # of each kind
        self._sleepers: set[TaskInstance] = set()
        self._deferred: dict[DagState, Counter[object]] = {}
        self._by_task_in_dag: Counter[tuple[str, str]] = Counter()
        self._by_task_in_run: Counter[tuple[int, str]] = Counter()
        self.by_pool: Counter[str] = Counter()
        self._holders: list[tuple[ActiveRun, TaskInstance]] = []
        self._requests: list[_Request] = []
        for dag_state in dag_states:
            for attempt in dag_state.attempts.values():
                active = dag_state.runs[attempt.run]
                task = active.tasks[attempt.task_id, attempt.map_index]
                if not (task.wait and task.wait.trigger) and task not in ended:
                    self._take(active, task, attempt.host)
            for active in dag_state.runs.values():
                if active.ready and scope.has_run(active.run):
                    self._add_requests(dag_state, active)

    def _add_requests(self, dag_state: DagState, active: ActiveRun) -> None:
        run = active.run
        age = run.logical_date.timestamp()
        if run.paced_by and dag_state.plans[run.paced_by].run_backwards:
            age = -age
        self._requests += (_Request(dag_state, active, age, waiting, key) for key, waiting in active.ready.items())

    def _take(self, active: ActiveRun, task: TaskInstance, worker: str | None) -> None:
        run, spec = active.run, active.spec.tasks[task.task_id]
        self._holders.append((active, task))
        self.by_pool[spec.pool] += spec.pool_slots
        self._by_task_in_dag[run.dag_id, task.task_id] += 1
        self._by_task_in_run[run.id, task.task_id] += 1
        self._sensors[spec.sleeps] += 1
        if task.wait and task.wait.sleeps:
            self._sleepers.add(task)
            if worker and self._worker_slots:
                self._worker_slots.sleepers[worker] += 1
            if len(self._sleepers) <= 3 * self._most_sensors:  # The third kind are triggers that can't be handed over.
                return
        self._by_lane[_lane_of(run)] += 1
        self._by_dag[run.dag_id] += 1
        self._by_run[run.id] += 1
        self._free -= 1
        if run.paced_by:
            self._free_for_backfills -= 1
        if worker and self._worker_slots:
            self._worker_slots.take(worker, backfill=bool(run.paced_by))

    def wanting(self, pool: str) -> list[tuple[str, waits.RunRef]]:
        ready = ((task, request.active) for request in self._requests for task in request.waiting)
        return [(task.name, run.run.ref) for task, run in ready if run.spec.tasks[task.task_id].pool == pool]

    def holders(self, pool: str) -> list[tuple[str, waits.RunRef]]:
        return [(task.name, run.run.ref) for run, task in self._holders if run.spec.tasks[task.task_id].pool == pool]

    def limit(self, dag_state: DagState, active: ActiveRun, task: TaskInstance) -> waits.Cause | None:
        """Return what keeps a ready task from starting."""
        run, dag_spec, spec = active.run, dag_state.spec, active.spec.tasks[task.task_id]
        running = self._by_dag[run.dag_id] if dag_spec.tasks_cap_spans_runs else self._by_run[run.id]
        if running >= dag_spec.max_active_tasks:
            return waits.TasksAtCap("max_active_tasks", dag_spec.max_active_tasks, dag_spec.tasks_cap_spans_runs)
        if (spec.max_active or spec.max_active_in_run) and task not in active.deferred:
            deferred, in_run = self._count_deferred(dag_state), (run.id, task.task_id)
            if self._by_task_in_dag[run.dag_id, task.task_id] + deferred[task.task_id] >= (spec.max_active or math.inf):
                return waits.TasksAtCap("max_active_tis_per_dag", spec.max_active or 0)
            if self._by_task_in_run[in_run] + deferred[in_run] >= (spec.max_active_in_run or math.inf):
                return waits.TasksAtCap("max_active_tis_per_dagrun", spec.max_active_in_run or 0)
        if spec.sleeps == "must":
            cap = backfill_share(self._most_sensors, self._settings) if run.paced_by else self._most_sensors
            if self._sensors[spec.sleeps] >= cap:
                return waits.SensorsAtCap(cap)
        if self.by_pool[spec.pool] + spec.pool_slots > pool_size(spec.pool, self._pools):
            too_small = pool_shortage(spec.pool, spec.pool_slots, self._pools)
            return too_small or waits.PoolFull(spec.pool, self.by_pool[spec.pool], self._pools[spec.pool])
        if self._free <= 0:
            return waits.SlotsFull(self._settings.parallelism)
        if run.paced_by and self._free_for_backfills <= 0:
            return waits.SlotsReserved(self._settings.reserved_live_slots)
        if self._workers is not None and not self._choose_worker(dag_state, active, task):
            return worker_shortage(spec.queue, dag_state.dag.path, self._workers) or waits.WorkersBusy(spec.queue)
        return None

    def _count_deferred(self, dag_state: DagState) -> Counter[object]:
        """A task's own caps guard what it uses outside, which it goes on using while it is deferred."""
        if dag_state not in self._deferred:
            tasks = [task for active in dag_state.runs.values() for task in active.deferred]
            self._deferred[dag_state] = Counter(
                key for task in tasks for key in (task.task_id, (task.run, task.task_id))
            )
        return self._deferred[dag_state]

    def jam(self, limit: waits.Cause | None, active: ActiveRun, task: TaskInstance) -> waits.HeldBySleepers | None:
        """Say so if only sleeping tasks stand in a task's way. A pool that just paces sensors is as it was meant."""
        is_sensor = active.spec.tasks[task.task_id].sleeps != "no"
        pool = limit.name if isinstance(limit, waits.PoolFull) and not is_sensor else None
        if not (pool or isinstance(limit, waits.SensorsAtCap | waits.SlotsFull)):
            return None
        holders = [(run, one) for run, one in self._holders if pool in (None, run.spec.tasks[one.task_id].pool)]
        if not (holders and self._sleepers.issuperset(one for _, one in holders)):
            return None
        run, first = min(holders, key=lambda holder: (holder[0].run.id, holder[1].key))
        return waits.HeldBySleepers(pool, len(holders), (first.name, run.run.ref))

    def jams(self) -> Iterator[tuple[ActiveRun, TaskInstance, waits.HeldBySleepers]]:
        """Yield the first for each DAG and limit."""
        seen = set()
        for dag_state, active, _, waiting, _ in self._requests if self._sleepers else ():
            limit = self.limit(dag_state, active, waiting[0]) if waiting else None
            if limit and (dag_state, limit) not in seen and (jam := self.jam(limit, active, waiting[0])):
                yield active, waiting[0], jam
            seen.add((dag_state, limit))

    def _choose_worker(self, dag_state: DagState, active: ActiveRun, task: TaskInstance) -> str | None:
        if not self._worker_slots:
            return None
        queue = active.spec.tasks[task.task_id].queue
        return self._worker_slots.choose(queue, dag_state.dag.path, backfill=bool(active.run.paced_by))

    def deal(self, turns: Turns) -> Iterator[Grant]:
        """Yield the tasks to start. The caller starts each before it asks for the next."""
        lanes: dict[Lane, list[_Request]] = {}
        for request in sorted(self._requests, key=_Request.rank):
            lanes.setdefault(_lane_of(request.active.run), []).append(request)

        def lane_rank(lane: Lane) -> tuple[bool, int, int, int, Lane]:
            is_backfill = isinstance(lane, int)
            priority = lanes[lane][0].rank()[0]
            return is_backfill, priority, self._by_lane[lane], turns.last(lane), lane

        saved_pools: set[str] = set()  # their next slots go to a task that needs several
        while lanes and self._free > 0:
            lane = min(lanes, key=lane_rank)
            request = lanes[lane].pop(0)
            dag_state, active, _, waiting, key = request
            task = waiting[0]
            spec = active.spec.tasks[task.task_id]
            if spec.pool in saved_pools:
                active.held_by[key] = f"the pool {spec.pool}"
            else:
                if limit := self.limit(dag_state, active, task):
                    active.held_by[key] = waits.name_of(limit)
                if isinstance(limit, waits.SlotsReserved):
                    break  # live lanes come first, so only backfills are left
                if isinstance(limit, waits.PoolFull):
                    saved_pools.add(spec.pool)
                elif not limit:
                    turns.serve(lane)
                    worker = self._choose_worker(dag_state, active, task)
                    self._take(active, task, worker)
                    is_crowded = spec.sleeps == "may" and self._sensors["may"] > self._most_sensors
                    yield Grant(dag_state, active, task, worker, may_sleep=not is_crowded)
                    if waiting:
                        insort(lanes[lane], request, key=_Request.rank)
            if not lanes[lane]:
                del lanes[lane]
        for request in (request for requests in lanes.values() for request in requests):
            request.active.held_by.setdefault(request.key, waits.A_SLOT)
