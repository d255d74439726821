"""A pipe by which a command wakes the scheduler on its host. It is only a hint on top of a slow poll."""

import os
from contextlib import suppress

from scheduler.common.project import Project

_PIPE_NAME = "nudge"  # Commands and schedulers of every version meet under this name.
_FILES_CHANGED = b"f"
_DATABASE_CHANGED = b"d"


def wake_scheduler(project: Project, *, files: bool = False) -> None:
    with suppress(OSError):
        pipe = os.open(project.state / _PIPE_NAME, os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, _FILES_CHANGED if files else _DATABASE_CHANGED)
        finally:
            os.close(pipe)


class WakeupPipe:
    def __init__(self, project: Project) -> None:
        path = project.state / _PIPE_NAME
        with suppress(FileExistsError):
            os.mkfifo(path, 0o600)
        # It is opened for writing too, so that it never reads as ended.
        self._pipe = os.open(path, os.O_RDWR | os.O_NONBLOCK)

    def fileno(self) -> int:
        return self._pipe

    def about_files(self) -> bool:
        """Take the waiting wakeups, and say whether one asks for a look at the DAG folder."""
        with suppress(BlockingIOError):
            return _FILES_CHANGED in os.read(self._pipe, 4096)
        return False

    def close(self) -> None:
        os.close(self._pipe)
