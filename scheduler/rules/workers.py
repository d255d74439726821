"""Which worker gets a task. A task is handed out only when a worker has a slot for it, so none waits in the broker."""

from collections import Counter
from collections.abc import Sequence

from scheduler.model.project import Settings
from scheduler.model.records import Worker
from scheduler.model.spec import DagSpec
from scheduler.model.states import WorkerState


def serving(workers: Sequence[Worker], queue: str) -> list[Worker]:
    return [worker for worker in workers if worker.state == WorkerState.READY and queue in worker.queues]


def ready_slots(workers: Sequence[Worker]) -> int:
    return sum(worker.concurrency for worker in workers if worker.state == WorkerState.READY)


def backfill_share(slots: int, settings: Settings) -> int:
    """Of any slots, backfills leave the same share free as they do of `parallelism`."""
    reserved = settings.reserved_live_slots
    return slots - min(max(slots * reserved // settings.parallelism, min(reserved, 1)), slots - 1)


def worker_trouble(spec: DagSpec, path: str, workers: Sequence[Worker] | None, only: str | None = None) -> str | None:
    """Return why no worker can run some of the DAG's tasks, however long they wait for a slot."""
    for queue in sorted(spec.queues if only is None else [only]) if workers is not None else ():
        if not (found := serving(workers or (), queue)):
            if any(worker.state == WorkerState.NO_BROKER and queue in worker.queues for worker in workers or ()):
                return f"the workers for the queue {queue!r} can't reach the broker. Check Redis and broker_url."
            return f"no worker is ready for the queue {queue!r}. Start one with `minisched worker --queues {queue}`."
        if all(path in worker.lacks for worker in found):
            return found[0].lacks[path]
    return None


class Room:
    """The workers' slots."""

    def __init__(self, workers: Sequence[Worker], settings: Settings) -> None:
        self._settings = settings
        self._serving = {queue: serving(workers, queue) for worker in workers for queue in worker.queues}
        self._used: Counter[str] = Counter()
        self._by_backfills: Counter[str] = Counter()

    def take(self, name: str, *, backfill: bool) -> None:
        self._used[name] += 1
        self._by_backfills[name] += backfill

    def choose(self, queue: str, path: str, *, backfill: bool) -> str | None:
        """Return the least busy worker that can start the task now."""
        able = [
            worker
            for worker in self._serving.get(queue, ())
            if self._used[worker.name] < worker.concurrency and path not in worker.lacks
            if not backfill or all(map(self._open_to_backfills, worker.queues))
        ]
        return min(able, key=lambda worker: self._used[worker.name] / worker.concurrency).name if able else None

    def _open_to_backfills(self, queue: str) -> bool:
        share = backfill_share(ready_slots(self._serving[queue]), self._settings)
        return sum(self._by_backfills[worker.name] for worker in self._serving[queue]) < share
