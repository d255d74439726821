"""Ends an attempt's whole process tree, also the parts that left its process group."""

import os
import signal
import time
from contextlib import suppress

import psutil

from scheduler.core.model.spec import GRACE_SECONDS

TOKEN_VARIABLE = "_MINISCHED_ATTEMPT"  # in the environment of all that an attempt starts


class Tree:
    def __init__(self, token: str, grace: float = GRACE_SECONDS) -> None:
        self._token = token
        self._grace = grace
        self._members: set[psutil.Process] = set()  # They are remembered, since an orphan is no one's descendant.
        self._sigterm_sent_at: float | None = None

    def terminate(self, pid: int) -> None:
        """Ask a living attempt to end, and once its grace is over, make it. Call this until it has."""
        if self._sigterm_sent_at is None:
            self._sigterm_sent_at = time.monotonic()
            self._signal(signal.SIGTERM, pid)
        elif time.monotonic() - self._sigterm_sent_at > self._grace:
            self._signal(signal.SIGKILL, pid)

    def sweep(self, session: int | None = None) -> None:
        """Kill whatever an ended attempt left behind, so that its retry overlaps none of it."""
        for _ in range(100):
            if not self._signal(signal.SIGKILL, session):
                return
            time.sleep(0.002)

    def _signal(self, number: int, root: int | None) -> bool:
        """Signal every living member, the root first, and say whether there was any."""
        self._find_members(root)
        reached_any = False
        for process in sorted(self._members, key=lambda process: process.pid != root):
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    process.send_signal(number)
                    reached_any = True
        return reached_any

    def _find_members(self, root: int | None) -> None:
        """A member descends from the root, is in its session, or has the attempt's token in its environment."""
        if root:
            with suppress(psutil.Error):
                process = psutil.Process(root)
                self._members |= {process, *process.children(recursive=True)}
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                in_session = root is not None and os.getsid(process.pid) == root
                if in_session or process.environ().get(TOKEN_VARIABLE) == self._token:
                    self._members.add(process)


def kill_group(leader: int) -> None:
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)


def has_exited(pid: int) -> bool:
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def await_children() -> None:
    """Give this process's descendants most of the grace to end."""
    deadline = time.monotonic() + GRACE_SECONDS - 0.5
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            while child.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.02)


def kill_children() -> None:
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
