"""A pipe by which a command wakes the scheduler on its host. It is only a hint on top of a slow poll."""

import os
from contextlib import suppress

from scheduler.model.project import Project


def wake_scheduler(project: Project, *, files: bool = False) -> None:
    with suppress(OSError):
        pipe = os.open(project.state / "nudge", os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, b"f" if files else b"d")
        finally:
            os.close(pipe)


class WakeupPipe:
    def __init__(self, project: Project) -> None:
        path = project.state / "nudge"
        with suppress(FileExistsError):
            os.mkfifo(path, 0o600)
        self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)  # also for writing, so that it never reads as ended

    def fileno(self) -> int:
        return self._pipe

    def about_files(self) -> bool:
        """Take the waiting nudges, and say whether one asks for a look at the DAG folder."""
        with suppress(BlockingIOError):
            return b"f" in os.read(self._pipe, 4096)
        return False

    def close(self) -> None:
        os.close(self._pipe)
