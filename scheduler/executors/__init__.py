"""Where attempts run."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Protocol

from scheduler.common.records import Worker
from scheduler.common.workloads import Outcome, Workload


class Executor(Protocol):
    """All that the daemon knows of running attempts. None of it blocks."""

    @property
    def host(self) -> str:
        """Name the place where a workload that names no worker runs."""

    @property
    def workers(self) -> Sequence[Worker] | None:
        """Return the workers among which the tasks are to be shared, or none if tasks run on this machine."""

    def new_token(self) -> str: ...

    def start(self, workload: Workload) -> None: ...

    def adopt(self, token: str, host: str, timeout: float | None) -> None:
        """Take over an attempt that the database shows as running. One that is known already is left alone."""

    def adopt_trigger(self, token: str, workload: Callable[[], Workload]) -> None:
        """Start a trigger on this machine again, unless it is known already or has left its outcome."""

    def stop(self, token: str, reason: str | None) -> None:
        """End an attempt's process tree, and say why in its log. Its outcome follows as any other does."""

    def is_over(self, token: str) -> bool:
        """Say whether an attempt that is not ours to record is known to have ended."""

    def poll(self) -> float:
        """Do what is due, and return the seconds until the next call is needed."""

    @property
    def outcomes(self) -> Mapping[str, Outcome]:
        """Return the outcomes of ended attempts, by token. Each stays until it is forgotten."""

    def forget(self, token: str) -> None:
        """Drop an outcome that has been committed."""

    def sweep(self, running: Container[str]) -> None:
        """Remove what an earlier scheduler left between committing an outcome and forgetting it."""
