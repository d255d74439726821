"""Counts SIGTERM and Ctrl-C, so that the loop acts on them between passes and never within one."""

import select
import signal
import socket


class Signals:
    def __init__(self) -> None:
        self.count = 0
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._wakeup_writer.setblocking(False)
        signal.set_wakeup_fd(self._wakeup_writer.fileno(), warn_on_full_buffer=False)
        self._old_handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
        for number in self._old_handlers:
            signal.signal(number, self._caught)

    def _caught(self, *_: object) -> None:
        self.count += 1

    def fileno(self) -> int:
        return self._wakeup_reader.fileno()

    def take(self) -> None:
        self._wakeup_reader.recv(64)

    def sleep(self, seconds: float) -> None:
        """Sleep, but no longer than until a signal comes."""
        readable, _, _ = select.select([self], [], [], seconds)
        if readable:
            self.take()

    def close(self) -> None:
        signal.set_wakeup_fd(-1)
        for number, handler in self._old_handlers.items():
            signal.signal(number, handler)
        self._wakeup_reader.close()
        self._wakeup_writer.close()
