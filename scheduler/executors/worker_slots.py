"""Which worker gets a task. A task is handed out only when a worker has a slot for it, so none waits in the broker."""

from collections import Counter
from collections.abc import Sequence

from scheduler.common import waits
from scheduler.common.project import Settings
from scheduler.common.records import Worker, WorkerState


def serving(workers: Sequence[Worker], queue: str) -> list[Worker]:
    return [worker for worker in workers if worker.state == WorkerState.READY and queue in worker.queues]


def ready_slots(workers: Sequence[Worker]) -> int:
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
    ready = serving(workers, queue)
    if not ready:
        lacks_broker = any(worker.state == WorkerState.NO_BROKER and queue in worker.queues for worker in workers)
        return waits.NoWorker(queue, lacks_broker)
    if all(path in worker.lacks for worker in ready):
        return waits.WorkersLackFile(ready[0].lacks[path])
    return None


class WorkerSlots:
    """The workers' slots."""

    def __init__(self, workers: Sequence[Worker], settings: Settings) -> None:
        self._settings = settings
        self._serving = {queue: serving(workers, queue) for worker in workers for queue in worker.queues}
        self._used: Counter[str] = Counter()
        self._by_backfills: Counter[str] = Counter()
        self.sleepers: Counter[str] = Counter()

    def take(self, name: str, *, backfill: bool) -> None:
        self._used[name] += 1
        if backfill:
            self._by_backfills[name] += 1

    def choose(self, queue: str, path: str, *, backfill: bool) -> str | None:
        """Return the least busy worker that can start the task now."""
        able = [
            worker
            for worker in self._serving.get(queue, ())
            if self._used[worker.name] < worker.concurrency and path not in worker.lacks
            if not backfill or all(map(self._open_to_backfills, worker.queues))
        ]
        return (
            min(
                able, key=lambda worker: (self._used[worker.name] + self.sleepers[worker.name]) / worker.concurrency
            ).name
            if able
            else None
        )

    def _open_to_backfills(self, queue: str) -> bool:
        share = backfill_share(ready_slots(self._serving[queue]), self._settings)
        return sum(self._by_backfills[worker.name] for worker in self._serving[queue]) < share
