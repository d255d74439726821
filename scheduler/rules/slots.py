"""Who gets a free slot: live work before backfills, and within each, whoever has had least."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from scheduler.model.project import Settings
from scheduler.model.records import Task
from scheduler.rules.board import DagBoard
from scheduler.rules.progress import Progress

Lane = str | int  # a DAG's id for its live runs, or a backfill's id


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


@dataclass
class _Queue:
    board: DagBoard
    busy: int = 0
    runs: list[Progress] = field(default_factory=list)


class Slots:
    def __init__(self, boards: Iterable[DagBoard], settings: Settings, only: int | None = None) -> None:
        self._queues: dict[Lane, _Queue] = {}
        self.free = settings.parallelism
        self._backfill_share = settings.parallelism - settings.reserved_live_slots
        for board in boards:
            for progress in board.paced(only) if only else board.runs.values():
                lane = progress.run.paced_by or board.dag.dag_id
                queue = self._queues.get(lane) or self._queues.setdefault(lane, _Queue(board))
                self._count(lane, progress.busy)
                if progress.ready and board.can_start:
                    queue.runs.append(progress)

    def _count(self, lane: Lane, slots: int) -> None:
        self._queues[lane].busy += slots
        self.free -= slots
        if isinstance(lane, int):
            self._backfill_share -= slots

    @property
    def free_for_backfills(self) -> int:
        return min(self.free, self._backfill_share)

    def deal(self, turns: Turns) -> Iterator[tuple[DagBoard, Progress, Task]]:
        """Yield the tasks to start. The caller starts each before it asks for the next."""
        asking = {lane: self._tasks(lane) for lane, queue in self._queues.items() if queue.runs}
        while asking:
            lane = min(asking, key=lambda lane: (isinstance(lane, int), self._queues[lane].busy, turns.last(lane)))
            if (self.free_for_backfills if isinstance(lane, int) else self.free) <= 0:
                return
            if chosen := next(asking[lane], None):
                turns.serve(lane)
                self._count(lane, 1)
                yield self._queues[lane].board, *chosen
            else:
                del asking[lane]

    def _tasks(self, lane: Lane) -> Iterator[tuple[Progress, Task]]:
        queue = self._queues[lane]
        backwards = isinstance(lane, int) and queue.board.backfills[lane].run_backwards
        for progress in sorted(queue.runs, key=lambda progress: progress.run.logical_date, reverse=backwards):
            while progress.ready and progress.busy < queue.board.spec.max_active_tasks:
                yield progress, progress.ready[0]
