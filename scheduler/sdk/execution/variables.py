"""Variables and connections: from a secrets backend, or else the environment, or else the database."""

import json
import logging
import os
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from typing import Any, Self, TypeVar
from urllib.parse import quote, urlencode

from scheduler.common import connections
from scheduler.common.masking import secrets_in, secrets_of_connection, stray
from scheduler.core.model.spec import Json
from scheduler.sdk import host
from scheduler.sdk.exceptions import NotDefined, TaskError
from scheduler.sdk.execution import outside_text, providers, secrets_backends
from scheduler.sdk.execution.masking import learn, mask_secret

T = TypeVar("T")
_NONE: Any = object()
_unstored: dict[str, Json | None] = {}  # variables that are set for this process alone
_PROVIDER_OF_TYPE = {
    "aws": "amazon",
    "gcpbigquery": "google",
    "google_cloud_platform": "google",
    "kubernetes": "cncf-kubernetes",
    "mssql": "microsoft-mssql",
    "redshift": "amazon",
    "slackwebhook": "slack",
    "wasb": "microsoft-azure",
}


def _noted(found: T) -> T:
    if host.on_secret_read:
        host.on_secret_read(found)
    return found


def _variable(key: str) -> str | None:
    if (found := secrets_backends.ask("get_variable", key)) is not None:
        text = found if isinstance(found, str) else json.dumps(found)
        learn(stray(secrets_in(text, "secret")))  # whatever its name
        return _noted(text)
    if (found := os.environ.get(f"AIRFLOW_VAR_{key.upper()}")) is not None:
        return str(found)
    return ((_unstored[key] if key in _unstored else _noted(host.stored().secret("variable", key))) or {}).get("value")


def _store(key: str, body: Json | None) -> None:
    if not host.stored().set_secret("variable", key, body):
        _unstored[key] = body


def _connection(conn_id: str) -> str | Json | None:
    if found := secrets_backends.ask("get_connection", conn_id):
        return _noted({name: getattr(found, name) for name in connections.FIELDS})
    return os.environ.get(f"AIRFLOW_CONN_{conn_id.upper()}") or _noted(host.stored().secret("connection", conn_id))


class LoggingMixin:
    @classmethod
    def logger(cls) -> logging.Logger:
        return logging.getLogger("airflow.task")

    @property
    def log(self) -> logging.Logger:
        return logging.getLogger("airflow.task")


class Variable:
    @staticmethod
    def get(key: str, default_var: Any = _NONE, deserialize_json: bool = False, *, default: Any = _NONE) -> Any:
        if (text := _variable(key)) is None:
            if default is _NONE and default_var is _NONE:
                raise KeyError(f"Variable {key} does not exist. Set it with `minisched variables set {key} VALUE`.")
            return default_var if default is _NONE else default
        value = json.loads(text) if deserialize_json else text
        outside_text.received.append(value)
        mask_secret([text, value], key)
        return value

    @staticmethod
    def set(key: str, value: Any, description: str | None = None, serialize_json: bool = False) -> None:
        if isinstance(value, Enum):
            value = value.value  # its `str` is its name
        text = json.dumps(value, indent=2) if serialize_json else str(value)
        mask_secret(text, key)
        _store(key, {"value": text, "description": description})

    @classmethod
    def update(cls, key: str, value: Any, serialize_json: bool = False) -> None:
        cls.get(key)
        stored = host.stored().secret("variable", key) or {}
        cls.set(key, value, stored.get("description"), serialize_json)

    @classmethod
    def setdefault(cls, key: str, default: Any, description: str | None = None, deserialize_json: bool = False) -> Any:
        with suppress(KeyError):
            return cls.get(key, deserialize_json=deserialize_json)
        cls.set(key, default, description, deserialize_json)
        return default

    @staticmethod
    def delete(key: str) -> None:
        _store(key, None)


class Connection:
    conn_type: str
    description: str | None
    host: str | None
    login: str | None
    password: str | None
    schema: str | None
    port: int | None
    extra: str | None

    def __init__(self, conn_id: str = "", conn_type: str | None = None, **fields: Any) -> None:
        self.conn_id = conn_id
        parsed = connections.parse(conn_id, {"conn_type": conn_type, **fields})
        vars(self).update(parsed)
        learn(secrets_of_connection(parsed))

    @classmethod
    def get(cls, conn_id: str) -> Self:
        if not (given := _connection(conn_id)):
            raise NotDefined(f"The connection {conn_id!r} isn't defined. Add it with `minisched connections add`.")
        connection = cls(conn_id, **connections.parse(conn_id, given))
        outside_text.received.append([vars(connection), connection.extra_dejson])
        return connection

    @classmethod
    def from_uri(cls, uri: str, conn_id: str = "") -> Self:
        return cls(conn_id, uri=uri)

    @classmethod
    def from_json(cls, value: str, conn_id: str = "") -> Self:
        return cls(conn_id, **connections.parse(conn_id, value))

    get_connection_from_secrets = get

    @classmethod
    async def async_get(cls, conn_id: str) -> Self:
        return cls.get(conn_id)

    def get_hook(self, *, hook_params: dict[str, Any] | None = None) -> Any:
        """Return the hook that an installed provider has for this type of connection."""
        entry = providers.find("connection-types", "connection-type", self.conn_type)
        if not entry:
            package = _PROVIDER_OF_TYPE.get(self.conn_type, self.conn_type.replace("_", "-"))
            raise TaskError(
                f"no installed provider has a hook for the type {self.conn_type!r} of connection {self.conn_id!r}. "
                f"Correct the type, or install its provider, which may be apache-airflow-providers-{package}."
            )
        hook = providers.import_string(entry["hook-class-name"])
        return hook(**{hook.conn_name_attr: self.conn_id}, **hook_params or {})

    def to_dict(self, *, prune_empty: bool = False, validate: bool = True) -> Json:
        fields = {name: getattr(self, name) for name in ("conn_id", *connections.FIELDS)}
        fields["extra"] = self.extra_dejson
        return {name: value for name, value in fields.items() if not (prune_empty and value in (None, {}))}

    def as_json(self) -> str:
        return json.dumps({name: value for name, value in self.to_dict(prune_empty=True).items() if name != "conn_id"})

    def __repr__(self) -> str:
        return self.conn_id

    @property
    def extra_dejson(self) -> Json:
        return connections.extra_of(vars(self))

    def get_extra_dejson(self) -> Json:
        return self.extra_dejson

    async def aextra_dejson(self) -> Json:
        return self.extra_dejson

    async def aget_uri(self) -> str:
        return self.get_uri()

    def get_password(self) -> str | None:
        return self.password

    def get_extra(self) -> str | None:
        return self.extra

    def get_uri(self) -> str:
        protocol, separator, hostname = (self.host or "").rpartition("://")
        user = quote(self.login or "", safe="")
        if self.password:
            user += ":" + quote(self.password, safe="")
        uri = f"{self.conn_type.replace('_', '-')}://{protocol}{separator}"
        if user:
            uri += f"{user}@"
        uri += quote(hostname, safe="")
        if self.port:
            uri += f":{self.port}"
        if self.schema or self.extra:
            uri += "/" + quote(self.schema or "", safe="")
        if self.extra:
            is_flat = self.extra_dejson and all(isinstance(value, str) for value in self.extra_dejson.values())
            uri += "?" + urlencode(self.extra_dejson if is_flat else {"__extra__": self.extra})
        return uri


class BaseHook(LoggingMixin):
    """The base of a client for an outside system."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        pass

    @classmethod
    def get_connection(cls, conn_id: str) -> Connection:
        return Connection.get(conn_id)

    @classmethod
    async def aget_connection(cls, conn_id: str) -> Connection:
        return cls.get_connection(conn_id)

    @classmethod
    def get_hook(cls, conn_id: str, hook_params: dict[str, Any] | None = None) -> Any:
        return cls.get_connection(conn_id).get_hook(hook_params=hook_params)

    def get_conn(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no get_conn method")


class Lookup:
    """Lets a template write `var.value.name` or `conn.get("name", default)`."""

    def __init__(self, fetch: Callable[[str], Any], default: Any = _NONE) -> None:
        self._fetch = fetch
        self._default = default

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_fetch", "jinja_pass_arg", "template_fields"):
            raise AttributeError(name)
        return self._fetch(name)

    def get(self, name: str, default: Any = _NONE) -> Any:
        try:
            return self._fetch(name)
        except (KeyError, NotDefined):
            if default is _NONE and self._default is _NONE:
                raise
            return self._default if default is _NONE else default
