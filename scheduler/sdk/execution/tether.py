"""Has the kernel kill a process group when this process dies, also by SIGKILL, which runs none of our code.

Linux signals the owner of a pipe's end when the other end is closed. A tether is both ends of a pipe, each with the
group as its owner and SIGKILL as its signal, so it doesn't matter which is closed first. Other systems lack this.
"""

import fcntl
import os
import signal
import sys
from contextlib import suppress


class Tether:
    def __init__(self) -> None:
        self._ends = os.pipe()

    def tie(self, group: int) -> None:
        if sys.platform != "linux":
            return
        with suppress(ProcessLookupError):
            for end in self._ends:
                fcntl.fcntl(end, fcntl.F_SETOWN, -group)
                fcntl.fcntl(end, fcntl.F_SETSIG, signal.SIGKILL)
                fcntl.fcntl(end, fcntl.F_SETFL, os.O_ASYNC)

    def close(self) -> None:
        """This kills the group too, unless it is only a fork's copy that is closed."""
        for end in self._ends:
            os.close(end)
