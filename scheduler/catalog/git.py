"""The commit that the DAG folder is at, if it is in a git checkout."""

import os
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

_SECONDS = 2


class Checkout:
    """It asks git once, so it is good for one moment."""

    def __init__(self, folder: Path) -> None:
        real = folder.resolve()
        self._root = next((parent for parent in (real, *real.parents) if os.path.exists(parent / ".git")), None)

    def _git(self, *arguments: str) -> list[str] | None:
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(self._root), *arguments, "-z"]
        with suppress(OSError, subprocess.SubprocessError):
            done = subprocess.run(command, capture_output=True, check=True, timeout=_SECONDS, stdin=subprocess.DEVNULL)
            return os.fsdecode(done.stdout).split("\0")
        return None

    @cached_property
    def _head(self) -> list[str] | None:
        return self._git("log", "-1", "--no-show-signature", "--format=%H%x00%s") if self._root else None

    @cached_property
    def _uncommitted(self) -> tuple[str, ...]:
        """A file that was deleted is in no version, so it counts for all that were beside it."""
        lines = self._git("status", "--porcelain", "--no-renames", "--untracked-files=normal") or ()
        names = (os.path.dirname(line[3:]) if "D" in line[:2] else line[3:] for line in lines if line)
        return tuple(f"{os.path.normpath(f'{self._root}/{name}')}/" for name in names)

    def commit_of(self, paths: Iterable[str]) -> tuple[str, str] | None:
        """Return the commit's id and subject, unless one of these files isn't as it has them."""
        if not self._head or any(f"{os.path.realpath(path)}/".startswith(self._uncommitted) for path in paths):
            return None
        return self._head[0], self._head[1][:200]
