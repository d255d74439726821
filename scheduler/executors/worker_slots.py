"""Which worker gets a task. A task is handed out only when a worker has a slot for it, so none waits in the broker."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heapreplace

from scheduler.common import waits
from scheduler.common.project import Settings
from scheduler.common.records import Worker, WorkerState


def serving(workers: Sequence[Worker], queue: str) -> Iterator[Worker]:
    return (worker for worker in workers if worker.state == WorkerState.READY and queue in worker.queues)


def ready_slots(workers: Iterable[Worker]) -> int:
    return sum(worker.concurrency for worker in workers if worker.state == WorkerState.READY)


def backfill_share(slots: int, settings: Settings) -> int:
    """Of any slots, backfills leave the same share free as they do of `parallelism`."""
    reserved = settings.reserved_live_slots
    kept_free = slots * reserved // settings.parallelism
    if reserved:
        kept_free = max(kept_free, 1)
    return max(slots - kept_free, 1)


def worker_shortage(queue: str, path: str, workers: Sequence[Worker]) -> waits.Shortage | None:
    """Return why no worker can run this file's tasks from this queue, however long they wait for a slot."""
    if any(path not in worker.lacks for worker in serving(workers, queue)):
        return None
    if lacking := next(serving(workers, queue), None):
        return waits.WorkersLackFile(lacking.lacks[path])
    lacks_broker = any(worker.state == WorkerState.NO_BROKER and queue in worker.queues for worker in workers)
    return waits.NoWorker(queue, lacks_broker)


class WorkerSlots:
    """The workers' slots, during one pass. They are only ever taken, so a worker that can't have a task stays so."""

    def __init__(self, workers: Sequence[Worker], settings: Settings) -> None:
        self._workers = workers
        self._queues = {worker.name: worker.queues for worker in workers if worker.state == WorkerState.READY}
        queues = {queue for own in self._queues.values() for queue in own}
        self._for_backfills = {name: backfill_share(ready_slots(serving(workers, name)), settings) for name in queues}
        self._lacked = {path for worker in workers for path in worker.lacks}
        self._heaps: dict[tuple[str, str | None, bool], list[tuple[float, int, Worker]]] = {}
        self._used: Counter[str] = Counter()
        self.sleepers: Counter[str] = Counter()

    def take(self, name: str, *, backfill: bool) -> None:
        self._used[name] += 1
        for queue in self._queues.get(name, ()) if backfill else ():
            self._for_backfills[queue] -= 1

    def choose(self, queue: str, path: str, *, backfill: bool) -> str | None:
        """Return the least busy worker that can start the task now."""
        kind = queue, path if path in self._lacked else None, backfill
        if kind not in self._heaps:
            able = (worker for worker in serving(self._workers, queue) if path not in worker.lacks)
            self._heaps[kind] = sorted((self._load(worker), place, worker) for place, worker in enumerate(able))
        heap = self._heaps[kind]
        while heap:
            load, place, worker = heap[0]
            is_kept_for_live = backfill and any(self._for_backfills[own] <= 0 for own in worker.queues)
            if is_kept_for_live or self._used[worker.name] >= worker.concurrency:
                heappop(heap)
            elif load != self._load(worker):
                heapreplace(heap, (self._load(worker), place, worker))
            else:
                return worker.name
        return None

    def _load(self, worker: Worker) -> float:
        return (self._used[worker.name] + self.sleepers[worker.name]) / worker.concurrency
