"""Has a child connect to Postgres just as its parent does.

libpq takes whatever the address leaves out from the environment, and finds files by the current folder. A child's
environment lacks the password, and users' code may have changed both for a database of its own.
"""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

_FOLDER = "PWD"
_FILE_OPTIONS = "passfile", "sslcert", "sslkey", "sslrootcert", "sslcrl", "sslcrldir"
_FILE_VARIABLES = *(f"PG{name.upper()}" for name in _FILE_OPTIONS), "PGSERVICEFILE", "PGSYSCONFDIR"
_ONE_AT_A_TIME = threading.RLock()  # A signal's handler may connect, as `on_kill` does.
os.register_at_fork(
    before=_ONE_AT_A_TIME.acquire, after_in_parent=_ONE_AT_A_TIME.release, after_in_child=_ONE_AT_A_TIME.release
)


def surroundings() -> dict[str, str]:
    """Return all that libpq goes by in this process, apart from the address."""
    found = _variables()
    with suppress(FileNotFoundError):
        found[_FOLDER] = os.getcwd()
    return found


def connect_as_parent(parents: Mapping[str, str], connect: Callable[..., Any], options: Mapping[str, Any]) -> Any:
    """`parents` is what `surroundings` returned there."""
    env = dict(parents)
    folder = env.pop(_FOLDER, "")
    env, options = _with_full_paths(env, _FILE_VARIABLES, folder), _with_full_paths(options, _FILE_OPTIONS, folder)
    # The password stays out of the environment, which a task's other threads may use, unless a service's might win.
    if "PGPASSWORD" in env and "service" not in options and "PGSERVICE" not in env:
        options.setdefault("password", env.pop("PGPASSWORD"))
    with _environment(env):
        return connect(**options)


def _with_full_paths(values: Mapping[str, Any], names: tuple[str, ...], folder: str) -> dict[str, Any]:
    paths = {name: os.path.join(folder, values[name]) for name in names if values.get(name, "") not in ("", "system")}
    return {**values, **paths}


def _variables() -> dict[str, str]:
    others = "HOME", "SSL_CERT_FILE", "SSL_CERT_DIR"
    return {name: value for name, value in os.environ.items() if name.startswith(("PG", "KRB5")) or name in others}


@contextmanager
def _environment(wanted: Mapping[str, str]) -> Iterator[None]:
    with _ONE_AT_A_TIME:
        before = _variables()
        _set_variables(wanted)
        try:
            yield
        finally:
            _set_variables(before)


def _set_variables(wanted: Mapping[str, str]) -> None:
    for name in _variables().keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted)
