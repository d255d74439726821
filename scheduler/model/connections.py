"""A connection's fields, and the two forms in which Airflow writes them."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from scheduler.model.errors import Invalid, suggest
from scheduler.model.spec import Json

FIELDS = "conn_type", "description", "host", "login", "password", "schema", "port", "extra"
MASK = "***"
_SENSITIVE = re.compile(
    r"passw|passphrase|secret|token|api_?key|access_key|private_key|authorization|keyfile_dict|service_account", re.I
)


def is_sensitive(name: str) -> bool:
    return bool(_SENSITIVE.search(name))


def parse(name: str, given: Any) -> Json:
    """Return the fields of a connection given as a URI, as JSON text or as an object. No error quotes a value."""
    if isinstance(given, str):
        try:
            given = json.loads(given) if given.lstrip().startswith("{") else _from_uri(given.strip())
        except ValueError:
            raise Invalid(
                f"Connection {name!r} is neither a JSON object nor a URI such as postgres://login:password@host/db. "
                "In a URI, percent-encode the password."
            ) from None
    if not isinstance(given, dict):
        raise Invalid(f"Connection {name!r} must be a URI or an object with the keys {', '.join(FIELDS)}.")
    if given.get("uri"):
        return parse(name, given["uri"]) | {"description": given.get("description")}
    given = {"extra": given.get("extra_dejson") or None} | given
    for key in given.keys() - {*FIELDS, "conn_id", "connection_id", "id", "extra_dejson", "uri", "team_name"}:
        raise Invalid(f"Connection {name!r} has the unknown key {key!r}.{suggest(key, FIELDS)}")
    fields = {key: value if isinstance(value := given.get(key), str | None) else json.dumps(value) for key in FIELDS}
    port = (fields["port"] or "").strip()
    if port and not port.isdecimal():
        raise Invalid(f"Connection {name!r} has a port that is not a number.")
    return {**fields, "port": int(port) if port else None, "conn_type": _conn_type(fields["conn_type"])}


def _conn_type(given: str | None) -> str:
    return "postgres" if given == "postgresql" else (given or "generic").replace("-", "_")


def _from_uri(uri: str) -> Json:
    kind, separator, rest = uri.partition("://")
    if not separator:
        raise ValueError
    scheme = inner[0] if (inner := re.match(r"\w+://", rest)) else ""  # as in http://https://host
    parts = urlsplit(f"//{rest.removeprefix(scheme)}")
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    return {
        "conn_type": kind,
        "host": scheme + unquote(parts.hostname or ""),
        "login": parts.username and unquote(parts.username),
        "password": parts.password and unquote(parts.password),
        "schema": unquote(parts.path[1:]),
        "port": parts.port,
        "extra": query.get("__extra__") or query or None,
    }


def extra_of(fields: Json) -> Json:
    with suppress(ValueError, TypeError):
        return dict(json.loads(fields.get("extra") or "{}"))
    return {}


def secrets_in(value: Any, name: str = "") -> list[str]:
    """Return the texts inside a value that stand under a sensitive name."""
    if isinstance(value, dict):
        return [
            text for key, item in value.items() for text in secrets_in(item, name if is_sensitive(name) else str(key))
        ]
    if isinstance(value, list):
        return [text for item in value for text in secrets_in(item, name)]
    return [value] if isinstance(value, str) and is_sensitive(name) else []
