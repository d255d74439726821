"""Who gets a free slot: live work before backfills, then by priority, then whoever has had least."""

from bisect import insort
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from scheduler.common import waits
from scheduler.common.project import Settings
from scheduler.common.records import Worker
from scheduler.core.backfills.blockers import pool_shortage, pool_size
from scheduler.core.engine.in_flight import EVERYTHING, Scope
from scheduler.core.model.records import Run, TaskInstance
from scheduler.core.runs.active_run import ActiveRun
from scheduler.core.runs.dag_state import DagState
from scheduler.executors.worker_slots import WorkerSlots, worker_shortage

Lane = str | int  # slots are shared fairly among these: a DAG's id for its live runs, or a backfill's id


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


class _Request(NamedTuple):
    """The ready tasks of one run that the same limits hold back."""

    dag_state: DagState
    active: ActiveRun
    age: float  # within a lane, the lowest goes first
    waiting: list[TaskInstance]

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
        self._by_task_in_dag: Counter[tuple[str, str]] = Counter()
        self._by_task_in_run: Counter[tuple[int, str]] = Counter()
        self.by_pool: Counter[str] = Counter()
        self._holders: list[tuple[ActiveRun, TaskInstance]] = []
        self._requests: list[_Request] = []
        for dag_state in dag_states:
            for attempt in dag_state.attempts.values():
                active = dag_state.runs[attempt.run]
                task = active.tasks[attempt.task_id, attempt.map_index]
                if task not in ended:
                    self._take(active, task, attempt.host)
            for active in dag_state.runs.values():
                if active.ready and scope.has_run(active.run):
                    self._add_requests(dag_state, active)

    def _add_requests(self, dag_state: DagState, active: ActiveRun) -> None:
        run = active.run
        age = run.logical_date.timestamp()
        if run.paced_by and dag_state.plans[run.paced_by].run_backwards:
            age = -age
        self._requests += (_Request(dag_state, active, age, waiting) for waiting in active.ready.values())

    def _take(self, active: ActiveRun, task: TaskInstance, worker: str | None) -> None:
        run, spec = active.run, active.spec.tasks[task.task_id]
        self._holders.append((active, task))
        self.by_pool[spec.pool] += spec.pool_slots
        self._by_lane[_lane_of(run)] += 1
        self._by_dag[run.dag_id] += 1
        self._by_task_in_dag[run.dag_id, task.task_id] += 1
        self._by_task_in_run[run.id, task.task_id] += 1
        self._free -= 1
        if run.paced_by:
            self._free_for_backfills -= 1
        if worker and self._worker_slots:
            self._worker_slots.take(worker, backfill=bool(run.paced_by))

    def holders(self, pool: str) -> list[tuple[str, waits.RunRef]]:
        return [(task.name, run.run.ref) for run, task in self._holders if run.spec.tasks[task.task_id].pool == pool]

    def limit(self, dag_state: DagState, active: ActiveRun, task: TaskInstance) -> waits.Cause | None:
        """Return what keeps a ready task from starting."""
        run, dag_spec, spec = active.run, dag_state.spec, active.spec.tasks[task.task_id]
        running = self._by_dag[run.dag_id] if dag_spec.tasks_cap_spans_runs else len(active.busy)
        if running >= dag_spec.max_active_tasks:
            return waits.TasksAtCap("max_active_tasks", dag_spec.max_active_tasks, dag_spec.tasks_cap_spans_runs)
        if spec.max_active and self._by_task_in_dag[run.dag_id, task.task_id] >= spec.max_active:
            return waits.TasksAtCap("max_active_tis_per_dag", spec.max_active)
        if spec.max_active_in_run and self._by_task_in_run[run.id, task.task_id] >= spec.max_active_in_run:
            return waits.TasksAtCap("max_active_tis_per_dagrun", spec.max_active_in_run)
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
            dag_state, active, _, waiting = request
            task = waiting[0]
            pool = active.spec.tasks[task.task_id].pool
            if pool not in saved_pools:
                limit = self.limit(dag_state, active, task)
                if isinstance(limit, waits.SlotsReserved):
                    return  # live lanes come first, so only backfills are left
                if isinstance(limit, waits.PoolFull):
                    saved_pools.add(pool)
                elif not limit:
                    turns.serve(lane)
                    worker = self._choose_worker(dag_state, active, task)
                    self._take(active, task, worker)
                    yield Grant(dag_state, active, task, worker)
                    if waiting:
                        insort(lanes[lane], request, key=_Request.rank)
            if not lanes[lane]:
                del lanes[lane]
