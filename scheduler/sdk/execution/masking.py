"""Keeps the passwords that a process has fetched out of what it and its subprocesses print."""

import json
import os
import shlex
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote, quote_plus

from scheduler.model.connections import MASK, secrets_in
from scheduler.model.limits import SHORTEST_SECRET

_secrets: list[bytes] = []  # longest first
_filter: "tuple[threading.Thread, int, int] | None" = None
_guarding = False


def mask_secret(secret: Any, name: str | None = None) -> None:
    """Print this text as *** from here on. Of a dict, or with a `name`, mask only what has a sensitive name."""
    if name is None:
        name = "" if isinstance(secret, dict) else "secret"
    for text in secrets_in(list(secret) if isinstance(secret, tuple | set) else secret, name):
        _mask(text)


def _mask(secret: str) -> None:
    global _secrets
    # As it is, and as it stands in a URL, in SQLAlchemy's URL, in Python, in JSON and in a shell command.
    forms = {secret, quote(secret, safe=""), quote_plus(secret), quote(secret, safe=" +")}
    forms |= {repr(secret)[1:-1], json.dumps(secret)[1:-1], secret.replace("'", "'\"'\"'")}
    fresh = {form.encode(errors="replace") for form in forms if len(form) >= SHORTEST_SECRET}
    _secrets = sorted(fresh.union(_secrets), key=len, reverse=True)
    if _guarding:
        guard_output()


def has_secrets() -> bool:
    return bool(_secrets)


def masked_command(command: str, values: Any) -> str:
    """Mask also what stands under a sensitive name in `values` or in the environment, which no one has fetched."""
    for secret in sorted([*secrets_in(values), *_secrets_in_environment()], key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            command = command.replace(shlex.quote(secret), MASK).replace(secret, MASK)
    return masked(command)


@cache
def _secrets_in_environment() -> list[str]:
    return secrets_in(dict(os.environ))


def masked(text: str) -> str:
    return _masked(text.encode(errors="backslashreplace")).decode(errors="replace")


def _masked(data: bytes) -> bytes:
    for secret in _secrets:
        data = data.replace(secret, MASK.encode())
    return data


def guard_output() -> None:
    """Pass stdout and stderr through a filter, as soon as there is a secret to look for."""
    global _filter, _guarding
    _guarding = True
    if _secrets and not _filter:
        sys.stdout.flush()
        source, sink = os.pipe()
        out = os.dup(1)
        err = os.dup(2)
        _filter = threading.Thread(target=_copy, args=(source, out), daemon=True), out, err
        _filter[0].start()
        os.dup2(sink, 1)
        os.dup2(sink, 2)
        os.close(sink)


def finish_output() -> None:
    if _filter:
        thread, out, err = _filter
        os.dup2(out, 1)
        os.dup2(err, 2)
        thread.join(1)  # a process left in the background may hold the pipe open


def _copy(source: int, out: int) -> None:
    pending = b""
    while True:
        chunk = os.read(source, 1 << 16)
        pending = _masked(pending + chunk)
        # The end of a chunk may be the beginning of a secret.
        starts = (size for secret in _secrets for size in range(1, len(secret)) if pending.endswith(secret[:size]))
        cut = len(pending) - (max(starts, default=0) if chunk else 0)
        with suppress(OSError), open(out, "wb", closefd=False) as file:
            file.write(pending[:cut])
        pending = pending[cut:]
        if not chunk:
            return
