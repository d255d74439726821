"""Lookups: how a child reads stored data through the scheduler or the worker above it, which is connected already.

All children inherit one end of a datagram socket. A child sends its question there, together with a socket for the
answer. The parent may leave any question unanswered, or be gone, and the child then reads the database itself.
"""

import os
import pickle
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

# The methods of `sdk.host.Stored` that go through the parent. One that got no answer may safely be made again.
_READS = "code", "secret", "xcoms", "xcom_item", "previous_success", "windows", "look", "task_ids", "storage_folder"
LOOKUPS = frozenset([*_READS, "seal", "unseal", "note_wait", "note_reads"])
_QUESTION_BYTES = 64 * 1024
_PATIENCE_SECONDS = 2  # Either side may be frozen.


class Unanswered(Exception):
    pass


@contextmanager
def answering(answer: Callable[..., object]) -> Iterator[int]:
    """Call `answer` in a thread, with each question's name and arguments. Yield the descriptor for the children."""
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    theirs.setblocking(False)
    threading.Thread(target=_serve, args=(ours, answer), name="lookups", daemon=True).start()
    with theirs:
        try:
            yield theirs.fileno()
        finally:
            with suppress(OSError):
                theirs.send(b"")


def _serve(questions: socket.socket, answer: Callable[..., object]) -> None:
    with questions:
        while True:
            question, descriptors, _, _ = socket.recv_fds(questions, _QUESTION_BYTES, 1)
            if not question:
                return
            for descriptor in descriptors:
                # Whatever goes wrong here, the child meets again when it reads for itself, and can report.
                with socket.socket(fileno=descriptor) as reply, suppress(Exception):
                    # A question is plain data, since unpickling it could run users' code here.
                    name, args, kwargs = msgspec.msgpack.decode(question)
                    reply.settimeout(_PATIENCE_SECONDS)
                    reply.sendall(pickle.dumps(answer(name, *args, **kwargs)))


class Parent:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._socket = socket.socket(fileno=descriptor)
        self._identity = os.fstat(descriptor)
        self._is_frozen = False

    def ask(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            # A task may have closed the descriptor, and reused its number.
            if self._is_frozen or not os.path.samestat(os.fstat(self._socket.fileno()), self._identity):
                raise Unanswered
            question = msgspec.msgpack.encode((name, args, kwargs))
            ours, theirs = socket.socketpair()
            with ours:
                with theirs:
                    socket.send_fds(self._socket, [question], [theirs.fileno()])
                ours.settimeout(_PATIENCE_SECONDS)
                with ours.makefile("rb") as reply:
                    return pickle.load(reply)
        except (OSError, TypeError, ValueError, OverflowError, EOFError, pickle.UnpicklingError) as error:
            self._is_frozen = isinstance(error, TimeoutError)
            raise Unanswered from None
