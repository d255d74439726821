"""The secrets backend that the settings name. It is asked before the environment and the database."""

import gc
import json
import os
from functools import cache
from typing import Any

from scheduler.common.errors import UserError
from scheduler.core.model.spec import Json
from scheduler.sdk import host
from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution import providers
from scheduler.sdk.execution.masking import mask_secret, masked

_NOT_THERE = (
    "ResourceNotFoundException",
    "ParameterNotFound",
    "InvalidRequestException",
)  # The last is for a deleted one.


class BackendError(TaskError):
    """It is neither a `KeyError` nor `NotDefined`, so no default takes the value's place."""


def ask(method: str, name: str) -> Any:
    """Return what the backend has, or none if it hasn't or there is no backend."""
    if not (path := host.settings().secrets_backend):
        return None
    try:
        backend, failures = _backend(path, host.settings().secrets_backend_kwargs, os.getpid())
        failures.clear()
        found = getattr(backend, method)(name)
        if found is None and failures and failures[-1]:
            raise OSError(failures[-1])
    except Exception as error:
        cause = masked(f"{type(error).__name__}: {error}")
        raise BackendError(
            f"the secrets backend {path.rpartition('.')[2]} failed to look up {name!r}: {cause}"
        ) from None
    return found


@cache
def _backend(path: str, kwargs: str, _pid: int) -> tuple[Any, list[str | None]]:
    """AWS's backends answer "none" after some errors of the service. So the list gets how each of their calls ended."""
    mask_secret(arguments := json.loads(kwargs or "{}"))
    backend = providers.import_string(path)(**arguments)
    failures: list[str | None] = []

    def note(parsed: Json, **_: object) -> None:
        code = parsed.get("Error", {}).get("Code")
        failures.append(None if code in _NOT_THERE else code)

    if any(kind.__module__.startswith("airflow.providers.amazon") for kind in type(backend).__mro__):
        backend.client.meta.events.register("after-call", note)
    return backend, failures


def let_go() -> None:
    """Close its connections, which forks must not share."""
    if _backend.cache_info().currsize:
        _backend.cache_clear()
        gc.collect()


class BaseSecretsBackend:
    """A subclass has `get_variable`, and `get_conn_value` or `get_connection`."""

    @staticmethod
    def build_path(path_prefix: str, secret_id: str, sep: str = "/") -> str:
        return f"{path_prefix}{sep}{secret_id}"

    def get_variable(self, key: str) -> str | None:
        return None

    def get_config(self, key: str) -> str | None:
        return None

    def get_conn_value(self, conn_id: str) -> Any:
        return None

    def get_connection(self, conn_id: str) -> Any:
        value = self.get_conn_value(conn_id)
        return self.deserialize_connection(conn_id, value) if value else None

    def deserialize_connection(self, conn_id: str, value: Any) -> Any:
        from scheduler.sdk.execution.variables import Connection

        return Connection.from_json(value, conn_id)


class LocalFilesystemBackend(BaseSecretsBackend):
    def __init__(
        self, variables_file_path: str = "", connections_file_path: str = "", configs_file_path: str = ""
    ) -> None:
        self._variables, self._connections = variables_file_path, connections_file_path

    def get_variable(self, key: str) -> str | None:
        value = read_file(self._variables).get(key) if self._variables else None
        return value if isinstance(value, str | None) else json.dumps(value)

    def get_conn_value(self, conn_id: str) -> Any:
        return read_file(self._connections).get(conn_id) if self._connections else None


def read_file(name: str) -> Json:
    """Read JSON, YAML or a `.env` file. No error quotes it, and it is no part of a DAG's version."""
    import yaml

    path = host.home() / os.path.expanduser(name)
    with open(os.open(path, os.O_RDONLY), "rb") as file:
        content = file.read()
    try:
        if path.name.lower().endswith(".env"):
            return _pairs(content.decode("utf-8-sig"))
        return dict((json.loads if path.suffix.lower() == ".json" else yaml.safe_load)(content) or {})
    except (ValueError, TypeError, yaml.YAMLError):
        raise UserError(f"{path} must be UTF-8 text that gives each name once, as JSON, YAML or NAME=VALUE.") from None


def _pairs(text: str) -> Json:
    lines = [line for line in map(str.strip, text.splitlines()) if line and not line.startswith("#")]
    found = {name.strip(): value.strip() for name, value in (line.split("=", 1) for line in lines)}
    if len(found) < len(lines):
        raise ValueError
    return found
