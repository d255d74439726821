"""Reads the setting database_url."""

import os
import re
from collections.abc import Mapping
from urllib.parse import unquote

import sqlalchemy as sa

from scheduler.common.errors import UserError
from scheduler.common.project import Project

_FORMS = "Use sqlite:///path/to/file.db or postgresql://user:password@host/database."
_PARTS = re.compile(r"(?P<login>[^:]+://([^:/]*(:[^@]*)?@)?)(?P<hosts>[^/?]*)(?P<rest>.*)")
_HOST = re.compile(r"(?P<name>\[.+\]|[^:]*)(:(?P<port>\d*))?")
# With no password, an @ in an option makes all before it look like a login: host:5432/db?user=me@corp
_OPTION_IN_LOGIN = re.compile(r"[^:]+://[^:]*(:\d+([,/].*)?)?\?\w+=")


def parse_url(project: Project) -> sa.URL:
    if project.scratch:
        return sa.URL.create("sqlite", database=str(project.scratch / "scratch.db"))
    text = project.settings.database_url
    backend = re.split("[+:]", text)[0].lower()
    try:
        if backend in ("postgres", "postgresql"):
            return _postgres_url(text, project.libpq or os.environ)
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise UserError(f"database_url is not a database address. {_FORMS}") from None
    if backend != "sqlite":
        raise UserError(f"database_url names a {backend!r} database, which minisched can't use. {_FORMS}")
    if url.database in (None, "", ":memory:"):
        raise UserError(f"database_url names no SQLite file, so nothing would be kept. {_FORMS}")
    return sa.URL.create("sqlite", database=str((project.home / os.path.expanduser(url.database or "")).resolve()))


def _postgres_url(text: str, env: Mapping[str, str]) -> sa.URL:
    parts = _PARTS.fullmatch(text)
    if not parts:
        raise ValueError
    if "@" in parts["hosts"] + parts["rest"].partition("?")[0]:
        raise UserError("database_url has more than one @. Write an @ in the password as %40.")
    if _OPTION_IN_LOGIN.match(parts["login"]):
        raise UserError("database_url has an @ in an option. Write it as %40.")
    if re.search("[,%]", parts["hosts"]):
        # libpq takes a list of hosts or a socket's folder here. SQLAlchemy takes them only as options.
        url = sa.make_url(parts["login"] + parts["rest"])
        url = url.set(query={**_host_options(parts["hosts"]), **url.query})
    else:
        url = sa.make_url(text)
    options = {**url.query, "client_encoding": "utf8"}
    hosts = url.host or ",".join(url.normalized_query.get("host", ())) or env.get("PGHOST", "")
    if "," in hosts and "PGTARGETSESSIONATTRS" not in env:
        options.setdefault("target_session_attrs", "read-write")
    return url.set(drivername="postgresql+psycopg", query=options)


def _host_options(hosts: str) -> dict[str, str]:
    names, ports = [], []
    for entry in hosts.split(","):
        host = _HOST.fullmatch(entry)
        if not host:
            raise ValueError
        names.append(unquote(host["name"].strip("[]")))
        ports.append(host["port"] or "")
    return {"host": ",".join(names), "port": ",".join(ports)}
