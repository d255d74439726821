"""Tells whether a process that has loaded a DAG file can still be forked."""

import os
from pathlib import Path

_THREADS = Path("/proc/self/task")


def count_descriptors() -> int:
    return len(os.listdir("/dev/fd"))


def safe_to_fork(descriptors_before: int) -> bool:
    """Say whether loading left no connection that attempts would share, and no thread that they would lack."""
    if count_descriptors() > descriptors_before:
        return False
    if len(os.listdir(_THREADS)) == 1:
        return True
    # Two kinds of thread do no harm: numpy's end at the first fork, and jemalloc's are made to survive one.
    pid = os.fork()
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    try:
        names = [(thread / "comm").read_text() for thread in _THREADS.iterdir()]
    except OSError:
        return False
    return len([name for name in names if "jemalloc" not in name]) == 1
