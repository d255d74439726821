"""The folder of virtual environments. Each has a mark once it is whole, which its users lock and touch."""

import fcntl
import shutil
from contextlib import suppress
from pathlib import Path

MARK = "complete"


def remove_unused(cache: Path, before: float, *, dry_run: bool) -> int:
    """Remove those that no task has used since a Unix time, and return how many."""
    count = 0
    for mark in cache.glob(f"*/{MARK}"):
        with (
            suppress(BlockingIOError, FileNotFoundError),
            mark.parent.with_suffix(".lock").open("a") as building,
            mark.open() as using,
        ):
            for lock in (building, using):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if mark.stat().st_mtime < before:
                count += 1
                if not dry_run:
                    mark.unlink()
                    shutil.rmtree(mark.parent)
    return count
