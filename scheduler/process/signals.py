"""Counts SIGTERM and Ctrl-C, so that the loop acts on them between passes and never within one."""

import select
import signal
import socket


class Signals:
    def __init__(self) -> None:
        self.count = 0
        self._wakeup, self._waker = socket.socketpair()
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno(), warn_on_full_buffer=False)
        self._before = {number: signal.signal(number, self._caught) for number in (signal.SIGINT, signal.SIGTERM)}

    def _caught(self, *_: object) -> None:
        self.count += 1

    def fileno(self) -> int:
        return self._wakeup.fileno()

    def take(self) -> None:
        self._wakeup.recv(64)

    def sleep(self, seconds: float) -> None:
        """Sleep, but no longer than until a signal comes."""
        if select.select([self], [], [], seconds)[0]:
            self.take()

    def close(self) -> None:
        signal.set_wakeup_fd(-1)
        for number, handler in self._before.items():
            signal.signal(number, handler)
        self._wakeup.close()
        self._waker.close()
