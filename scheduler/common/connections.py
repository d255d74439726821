"""A connection's fields, and the two forms in which Airflow writes them."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from scheduler.common.errors import Invalid, suggest
from scheduler.core.model.spec import Json

FIELDS = "conn_type", "description", "host", "login", "password", "schema", "port", "extra"
_SCHEME = r"[A-Za-z][\w+.-]*://"
_QUOTES = tuple("\"'`\u201c\u201e\u2018")
_ENCODE = "In a URI, percent-encode the login and the password: / is %2F, ? is %3F, # is %23, @ is %40 and % is %25."


def parse(name: str, given: Any) -> Json:
    """Return the fields of a connection given as a URI, as JSON text or as an object. No error quotes a value."""
    if isinstance(given, str):
        text = given.lstrip("\ufeff").strip()
        if text.startswith(_QUOTES):
            raise Invalid(f"Connection {name!r} has quotes around it. Take them away.")
        try:
            given = json.loads(text) if text.startswith("{") else _from_uri(text)
        except ValueError:
            forms = "a JSON object nor a URI such as postgres://login:password@host/db"
            raise Invalid(f"Connection {name!r} is neither {forms}. {_ENCODE}") from None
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
    found = re.fullmatch(rf"({_SCHEME})({_SCHEME})?(.*)", uri, re.DOTALL)  # The second is as in http://https://host.
    if not found:
        raise ValueError
    kind, scheme, rest = found.groups("")
    parts = urlsplit(f"//{rest}")
    if _is_misread(parts):
        raise ValueError
    query = dict(parse_qsl(parts.query, keep_blank_values=True, errors="strict"))
    return {
        "conn_type": kind.removesuffix("://").lower(),
        "host": scheme + unquote(parts.hostname or ""),
        "login": parts.username and unquote(parts.username, errors="strict"),
        "password": parts.password and unquote(parts.password, errors="strict"),
        "schema": unquote(parts.path[1:]),
        "port": parts.port,
        "extra": query.get("__extra__") or query or None,
    }


def _is_misread(parts: SplitResult) -> bool:
    """Say whether a / ? or # has cut a password in two, so that its rest would be dropped, or stored as no secret."""
    if parts.fragment or (parts.netloc.endswith(":") and parts.path.startswith("//")):
        return True
    before_at = parts.path.rpartition("@")[0]
    if before_at and parts.netloc and ":" in parts.netloc + before_at:
        return True
    # An option's value may be a mail address. Its name has no @, and after a login no host and database follow.
    options = [option.partition("=") for option in parts.query.split("&")]
    lacks_login = ":" in parts.netloc and "@" not in parts.netloc
    return any("@" in key or (lacks_login and re.search(r"@[\w.-]+(/|:\d)", value)) for key, _, value in options)


def extra_of(fields: Json) -> Json:
    with suppress(ValueError, TypeError):
        return dict(json.loads(fields.get("extra") or "{}"))
    return {}
