"""Keeps the secrets that this process has been given out of what it and its subprocesses print."""

import _thread
import os
import select
import signal
import sys
import threading
from collections.abc import Callable, ItemsView, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from scheduler.common.masking import Masker, secrets_in, secrets_in_environment

_CHUNK_BYTES = 1 << 16  # all that a pipe holds

_masker = Masker()
_variables_seen: frozenset[tuple[bytes, bytes]] = frozenset()  # of the environment, whose secrets that one knows
_learning = threading.RLock()
_guarding = False
_filters: "list[_Filter]" = []


def mask_secret(secret: Any, name: str | None = None) -> None:
    """Print this text as *** from here on. Of a dict, or with a `name`, mask only what has a sensitive name."""
    if name is None:
        name = "" if isinstance(secret, Mapping) else "secret"
    learn(secrets_in(secret, name))


def learn(secrets: Iterable[str]) -> None:
    global _masker
    with _learning:
        _masker = _masker.knowing(secrets)
        if _guarding and _masker and not _filters:
            _start_filters()


def learn_environment() -> None:
    """Only what is new is looked at, so a fork of a process that has done this has little to do."""
    global _variables_seen
    secrets, _variables_seen = list(_secrets_in_new_variables()), frozenset(_variables())
    learn(secrets)


def _variables() -> ItemsView[bytes, bytes]:
    raw: dict[bytes, bytes] = vars(os.environb)["_data"]  # Its own methods would cost each attempt a tenth of its time.
    return raw.items()


def _secrets_in_new_variables() -> Iterator[str]:
    return _secrets_among(_variables() - _variables_seen)


def _secrets_among(variables: Iterable[tuple[Any, Any]]) -> Iterator[str]:
    return secrets_in_environment({os.fsdecode(name): os.fsdecode(value) for name, value in variables})


def learn_variables(environment: Mapping[Any, Any]) -> None:
    """They are about to be set, or given to a subprocess. A value that is no text is that call's to refuse."""
    with suppress(TypeError):
        learn(_secrets_among(environment.items()))


def known() -> list[str]:
    return sorted(_masker.secrets)


def masked(value: Any, name: str | None = None) -> Any:
    """Return a copy of a value with the known secrets masked, and all that stands under a sensitive name."""
    # The environment is read anew, as a DAG file may have loaded a .env file into it.
    return _masker.knowing(_secrets_in_new_variables()).value(value, name or "")


@contextmanager
def forgetting() -> Iterator[None]:
    """Forget afterwards what is learned meanwhile, so that one run's conf garbles no other run's log."""
    global _masker, _variables_seen
    before = _masker, _variables_seen
    try:
        yield
    finally:
        _masker, _variables_seen = before


def guard_output() -> None:
    """Pass stdout and stderr through a filter, as soon as there is a secret to look for."""
    global _guarding
    _guarding = True
    learn_environment()


def finish_output() -> None:
    global _guarding
    _guarding = False
    while _filters:
        _filters.pop().finish()


def _start_filters() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        with suppress(AttributeError, OSError, ValueError):  # The task may have closed it.
            buffer: Any = stream and stream.buffer
            buffer.flush()
            buffer.flush = partial(_flush_through, partial(type(buffer).flush, buffer))
    # A log keeps its lines in order only if both streams share a pipe.
    _filters.extend([_Filter(1, 2)] if os.path.sameopenfile(1, 2) else [_Filter(1), _Filter(2)])


def _flush_through(flush: Callable[[], None]) -> None:
    """A line that Python has printed must be in the log, also if the process is killed the moment after."""
    flush()
    for each in _filters:
        each.pass_on()


class _Filter:
    """Puts a pipe in the place of some descriptors, and a thread that passes on what comes through it."""

    def __init__(self, *descriptors: int) -> None:
        self._descriptors = descriptors
        self._out = os.dup(descriptors[0])
        self._source, sink = os.pipe()
        self._held = b""
        self._finished = threading.Event()
        self._lock = threading.RLock()  # A signal's handler may print.
        os.set_blocking(self._source, False)
        for descriptor in descriptors:
            os.dup2(sink, descriptor)
        os.close(sink)
        # `threading` must not list it: a task may join all the threads that it finds there.
        _thread.start_new_thread(self._run, ())

    def _run(self) -> None:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # They must interrupt the task.
        waiting = select.poll()
        waiting.register(self._source, select.POLLIN)
        while waiting.poll() and self.pass_on():
            pass
        self._finished.wait()
        os.close(self._source)
        os.close(self._out)

    def pass_on(self) -> bool:
        """Write out what is in the pipe, and say whether more may come."""
        with self._lock:
            try:
                chunk = os.read(self._source, _CHUNK_BYTES)
            except OSError as error:
                return isinstance(error, BlockingIOError)
            shown, self._held = _masker.part_of_stream(self._held + chunk)
            self._write(shown)
            return bool(chunk)

    def finish(self) -> None:
        """Put the descriptors back. A process left in the background may hold the pipe open, and isn't waited for."""
        with self._lock, suppress(OSError):
            self.pass_on()
            self._write(_masker.data(self._held))
            self._held = b""
            for descriptor in self._descriptors:
                os.dup2(self._out, descriptor)
        self._finished.set()

    def _write(self, data: bytes) -> None:
        with suppress(OSError):
            while data:
                data = data[os.write(self._out, data) :]


def _forget_filters() -> None:
    """A fork has none of our threads. It prints into our pipe, and starts a filter of its own for what it learns."""
    global _learning
    _learning = threading.RLock()
    _filters.clear()


os.register_at_fork(after_in_child=_forget_filters)
