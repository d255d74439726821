"""What a supervisor imports before it forks, so that its attempts needn't, and whether it can then still fork."""

import importlib
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from scheduler.parsing.loader import Loader
from scheduler.process.channel import Channel
from scheduler.process.messages import Preloading
from scheduler.process.stamps import stamp
from scheduler.sdk import host
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution import masking, providers
from scheduler.sdk.operators.bash import BashOperator
from scheduler.sdk.operators.empty import EmptyOperator

_STORE_MODULE = "scheduler.actions.stored"  # for an attempt that connects by itself
_THREADS = Path("/proc/self/task")


def runs_python(dags: Iterable[DAG]) -> bool:
    return any(type(task) not in (BashOperator, EmptyOperator) for dag in dags for task in dag.tasks)


def preload(names: Iterable[str], loader: Loader, channel: Channel) -> None:
    """Whatever goes wrong ends this process. Its parent then starts another, without that name."""
    for name in names:
        channel.send(Preloading(name))
        descriptors_before = count_descriptors()
        loader.run_guarded(partial(importlib.import_module, name))
        if not safe_to_fork(descriptors_before):
            loader.fail("it leaves a thread running or a file open, which a fork would break or share")


def stamps_of(libraries: Iterable[str]) -> dict[str, str]:
    """Return what changes when one of them is upgraded."""
    return {path: stamp(path) for name in libraries if (path := getattr(sys.modules.get(name), "__file__", None))}


def look_up_providers() -> None:
    """If the file uses a provider, find out once what the installed ones offer."""
    if _has_providers():
        with suppress(Exception):  # An attempt that needs them meets the same error.
            providers.installed()
        importlib.import_module("airflow.sdk.lineage")  # A SQL hook does at each query.


def fill_caches() -> None:
    """Do once what each attempt would do first."""
    masking.learn_environment()
    masking.masked([{"": ["", 0, None]}, ()])


def import_for_later(names: Iterable[str]) -> bool:
    """Import what an attempt's lookups have imported, and say whether this process can still be forked."""
    ours = _STORE_MODULE, host.settings().secrets_backend.rpartition(".")[0]
    wanted = [name for name in names if name not in sys.modules and (name in ours or _is_hook_module(name))]
    if not wanted:
        return True
    descriptors_before = count_descriptors()
    for name in wanted:
        with suppress(Exception):
            importlib.import_module(name)
    return safe_to_fork(descriptors_before)


def _has_providers() -> bool:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("airflow.providers.")]
    return any(vars(module).get("__file__") for module in modules)  # Our own stand-ins have no file.


def _is_hook_module(name: str) -> bool:
    """Say whether it is what `Connection.get_hook` imports, for a file whose operators are a provider's."""
    with suppress(Exception):
        if _has_providers():
            hooks = providers.offered("connection-types")
            return any(entry["hook-class-name"].rpartition(".")[0] == name for _, entry in hooks)
    return False


def count_descriptors() -> int:
    return len(os.listdir("/dev/fd"))


def safe_to_fork(descriptors_before: int) -> bool:
    """Say whether loading left no connection that attempts would share, and no thread that they would lack."""
    if count_descriptors() > descriptors_before:
        return False
    if len(os.listdir(_THREADS)) == 1:
        return True
    # Two kinds of thread do no harm: numpy's end at the first fork, and jemalloc's are made to survive one.
    pid = os.fork()
    if pid == 0:
        os._exit(0)
    os.waitpid(pid, 0)
    try:
        names = [(thread / "comm").read_text() for thread in _THREADS.iterdir()]
    except OSError:
        return False
    return len([name for name in names if "jemalloc" not in name]) == 1
