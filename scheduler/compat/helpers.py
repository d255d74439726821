"""The small functions of Airflow that providers call."""

import os
import pkgutil
import re
import signal
import socket
import subprocess
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from scheduler.compat.configuration import conf
from scheduler.sdk import arguments, host
from scheduler.sdk.exceptions import TaskError, TaskTimeout
from scheduler.sdk.execution.context import Context, environment
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.operators.python import keywords_for


class ArgNotSet:
    """Stands for an argument that was not given, where `None` means something else."""


NOTSET = ArgNotSet()
redact = masked


def is_arg_set(value: object) -> bool:
    return not isinstance(value, ArgNotSet)


def exactly_one(*values: object) -> bool:
    return len([value for value in values if value]) == 1


def at_most_one(*values: object) -> bool:
    return len([value for value in values if is_arg_set(value) and value]) <= 1


def chunks(items: Sequence[Any], chunk_size: int) -> Iterator[Sequence[Any]]:
    size = arguments.whole("chunk_size", chunk_size, 1)
    return (items[start : start + size] for start in range(0, len(items), size))


def merge_dicts(dict1: dict[Any, Any], dict2: dict[Any, Any]) -> dict[Any, Any]:
    """Lay the second over the first, at every depth."""
    in_both = [key for key in dict2 if isinstance(dict1.get(key), dict) and isinstance(dict2[key], dict)]
    return {**dict1, **dict2} | {key: merge_dicts(dict1[key], dict2[key]) for key in in_both}


def prune_dict(val: Any, mode: str = "strict") -> Any:
    """Drop every `None` from nested dicts and lists, or in the mode "truthy" all that is false."""
    drops_false = arguments.choice("mode", mode, ("strict", "truthy")) == "truthy"

    def stays(item: Any) -> bool:
        return bool(item) if drops_false else item is not None

    if isinstance(val, dict):
        pruned = {key: prune_dict(item, mode) for key, item in val.items()}
        return {key: item for key, item in pruned.items() if stays(item)}
    if isinstance(val, list):
        return list(filter(stays, (prune_dict(item, mode) for item in val)))
    return val


def validate_key(k: str, max_length: int = 250) -> None:
    if not re.fullmatch(rf"[\w.-]{{1,{max_length}}}", k):
        raise TaskError(f"{k!r} must be up to {max_length} letters, digits, dashes, dots and underscores")


def convert_camel_to_snake(camel_str: str) -> str:
    return re.sub(r"(?<=.)[A-Z]+", r"_\g<0>", camel_str).lower()


def to_boolean(text: str | None) -> bool:
    return (text or "").strip().lower() in ("1", "on", "t", "true", "y", "yes")


def qualname(item: Any) -> str:
    named = item if callable(item) and hasattr(item, "__name__") else type(item)
    return f"{named.__module__}.{named.__name__}"


def is_valid_dotpath(path: object) -> bool:
    return isinstance(path, str) and all(part.isidentifier() for part in path.split("."))


def iter_namespace(package: ModuleType) -> Iterator[pkgutil.ModuleInfo]:
    return pkgutil.iter_modules(package.__path__, f"{package.__name__}.")


def context_merge(context: Context, *args: Any, **kwargs: Any) -> None:
    context.update(*args, **kwargs)


def context_to_airflow_vars(context: Context, in_env_var_format: bool = False) -> dict[str, str]:
    variables = environment(context["ti"].workload, context["task"])
    if in_env_var_format:
        return variables
    return {name.lower().replace("_", ".", 2): value for name, value in variables.items()}


def prepare_virtualenv(
    venv_directory: str,
    python_bin: str,
    system_site_packages: bool,
    requirements: Sequence[str] | None = None,
    requirements_file_path: str | None = None,
    pip_install_options: Sequence[str] | None = None,
    index_urls: Sequence[str] | None = None,
) -> str:
    """Make the folder an environment by linking one of ours into it, and return its interpreter."""
    from scheduler.sdk.operators.environments import Environment

    lines = Path(requirements_file_path).read_text().splitlines() if requirements_file_path else requirements or ()
    version = Path(python_bin).name.removeprefix("python") or None
    options, urls = tuple(pip_install_options or ()), None if index_urls is None else tuple(index_urls)
    python = Environment(tuple(lines), version, system_site_packages, options, urls).python(host.venvs())
    Path(venv_directory).mkdir(parents=True, exist_ok=True)
    for part in python.parents[1].iterdir():
        (link := Path(venv_directory, part.name)).unlink(missing_ok=True)
        link.symlink_to(part)
    return str(python)


def get_kerberos_principal(principal: str | None) -> str:
    return str(principal or conf.get("kerberos", "principal")).replace("_HOST", socket.getfqdn())


def renew_from_kt(principal: str | None, keytab: str, exit_on_fail: bool = True) -> int:
    command = conf.get("kerberos", "kinit_path"), "-k", "-t", keytab, "-c", conf.get("kerberos", "ccache")
    return subprocess.run([*command, get_kerberos_principal(principal)], check=exit_on_fail).returncode


def determine_kwargs(func: Callable[..., Any], args: Sequence[Any], kwargs: Context) -> Mapping[str, Any]:
    """Return those of the values that the function takes, beside `args`."""
    return keywords_for(func, args, {}, kwargs)


@contextmanager
def patch_environ(new_env_variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in new_env_variables}
    os.environ.update(new_env_variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


@contextmanager
def timeout(seconds: float = 1, error_message: str = "Timeout") -> Iterator[None]:
    def ring(*_: object) -> NoReturn:
        raise TaskTimeout(error_message)

    handler = signal.signal(signal.SIGALRM, ring)
    outer, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, outer)
        signal.signal(signal.SIGALRM, handler)
