"""Who gets a free slot: live work before backfills, then by priority, then whoever has had least."""

from bisect import insort
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from scheduler.model.project import Settings
from scheduler.model.records import TaskInstance, Worker
from scheduler.model.spec import DEFAULT_POOL
from scheduler.rules.active_run import ActiveRun
from scheduler.rules.dag_state import DagState
from scheduler.rules.workers import Room

Lane = str | int  # a DAG's id for its live runs, or a backfill's id


class Limit(Enum):
    PARALLELISM = auto()
    RESERVED = auto()
    TASKS_IN_RUN = auto()
    COPIES = auto()
    POOL = auto()
    WORKERS = auto()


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


class _Asker(NamedTuple):
    dag_state: DagState
    active: ActiveRun
    lane: Lane
    age: float  # within a lane, the lowest goes first
    waiting: list[TaskInstance]


class Slots:
    def __init__(
        self,
        dag_states: Iterable[DagState],
        settings: Settings,
        pools: Mapping[str, int],
        workers: Sequence[Worker] | None = None,
        only: int | None = None,
        over: Container[TaskInstance] = (),
    ) -> None:
        """With `only`, just that backfill asks for slots. Tasks that are `over` hold none, though stored as running."""
        self._pools = pools
        self._free = settings.parallelism
        self._backfill_share = settings.parallelism - settings.reserved_live_slots
        self._by_lane: Counter[Lane] = Counter()
        self._by_task: Counter[tuple[str | int, str]] = Counter()  # in a DAG, and in a run
        self._by_dag: Counter[str] = Counter()
        self.by_pool: Counter[str] = Counter()
        self._askers: list[_Asker] = []
        self.room = None if workers is None else Room(workers, settings)
        for dag_state in dag_states:
            for attempt in dag_state.attempts.values() if self.room else ():
                active = dag_state.runs[attempt.run]
                if self.room and active.tasks[attempt.task_id, attempt.map_index] not in over:
                    self.room.take(attempt.host, backfill=bool(active.run.paced_by))
            for active in dag_state.runs.values():
                run = active.run
                for task in active.busy:
                    if task not in over:
                        self._count(active, task)
                if active.ready and dag_state.can_start and only in (None, run.paced_by):
                    backwards = run.paced_by and dag_state.backfills[run.paced_by].run_backwards
                    age = run.logical_date.timestamp() * (-1 if backwards else 1)
                    lane = run.paced_by or run.dag_id
                    self._askers += (_Asker(dag_state, active, lane, age, waiting) for waiting in active.ready.values())

    def _count(self, active: ActiveRun, task: TaskInstance) -> None:
        run, spec = active.run, active.spec.tasks[task.task_id]
        self.by_pool[spec.pool] += spec.pool_slots
        self._by_task[run.dag_id, task.task_id] += 1
        self._by_task[run.id, task.task_id] += 1
        self._by_dag[run.dag_id] += 1
        self._by_lane[run.paced_by or run.dag_id] += 1
        self._free -= 1
        self._backfill_share -= run.paced_by is not None

    def _pool_size(self, name: str) -> float:
        size = self._pools.get(name, -1 if name == DEFAULT_POOL else 0)
        return size if size >= 0 else float("inf")

    def limit(self, dag_state: DagState, active: ActiveRun, task: TaskInstance) -> Limit | None:
        """Return what keeps a ready task from starting."""
        run, spec = active.run, active.spec.tasks[task.task_id]
        running = self._by_dag[run.dag_id] if dag_state.spec.tasks_cap_spans_runs else len(active.busy)
        if running >= dag_state.spec.max_active_tasks:
            return Limit.TASKS_IN_RUN
        for most, scope in ((spec.max_active, run.dag_id), (spec.max_active_in_run, run.id)):
            if most and self._by_task[scope, task.task_id] >= most:
                return Limit.COPIES
        if self.by_pool[spec.pool] + spec.pool_slots > self._pool_size(spec.pool):
            return Limit.POOL
        if self._free <= 0:
            return Limit.PARALLELISM
        if run.paced_by and self._backfill_share <= 0:
            return Limit.RESERVED
        return Limit.WORKERS if self.room and not self._worker(dag_state, active, task) else None

    def _worker(self, dag_state: DagState, active: ActiveRun, task: TaskInstance) -> str | None:
        queue, backfill = active.spec.tasks[task.task_id].queue, bool(active.run.paced_by)
        return self.room.choose(queue, dag_state.dag.path, backfill=backfill) if self.room else None

    def deal(self, turns: Turns) -> Iterator[tuple[DagState, ActiveRun, TaskInstance, str | None]]:
        """Yield the tasks to start, each with its worker. The caller starts each before it asks for the next."""

        def own_order(asker: _Asker) -> tuple[int, float, tuple[int, ...]]:
            rank = asker.active.rank(asker.waiting[0])
            return rank[0], asker.age, rank

        def lane_order(at: Lane) -> tuple[bool, int, int, int, Lane]:
            return isinstance(at, int), own_order(lanes[at][0])[0], self._by_lane[at], turns.last(at), at

        lanes: dict[Lane, list[_Asker]] = {}
        for asker in sorted(self._askers, key=own_order):
            lanes.setdefault(asker.lane, []).append(asker)
        saved_for: set[str] = set()  # pools whose next slots go to a task that needs several
        while lanes and self._free > 0:
            lane = min(lanes, key=lane_order)
            dag_state, active, _, _, waiting = asker = lanes[lane].pop(0)
            spec = active.spec.tasks[waiting[0].task_id]
            limit = Limit.POOL if spec.pool in saved_for else self.limit(dag_state, active, waiting[0])
            if limit == Limit.RESERVED:
                return
            if limit == Limit.POOL and spec.pool_slots <= self._pool_size(spec.pool):
                saved_for.add(spec.pool)
            if not limit:
                turns.serve(lane)
                self._count(active, waiting[0])
                if (worker := self._worker(dag_state, active, waiting[0])) and self.room:
                    self.room.take(worker, backfill=bool(active.run.paced_by))
                yield dag_state, active, waiting[0], worker
                if waiting:
                    insort(lanes[lane], asker, key=own_order)
            if not lanes[lane]:
                del lanes[lane]
