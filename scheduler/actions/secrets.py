"""Setting, listing and importing variables and connections."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, Literal

from scheduler.actions.workspace import Workspace
from scheduler.common import connections
from scheduler.common.errors import Conflict, Invalid, NotFound, suggest
from scheduler.common.limits import ID_LENGTH
from scheduler.common.masking import MASK, Masker, refuse_masks, secrets_of_connection, stray
from scheduler.core.model.spec import Json
from scheduler.store.secrets import Kind, Secrets

OnExisting = Literal["overwrite", "skip", "fail"]
SETTING = {"variable": "variables set", "connection": "connections add"}  # as the audit log says it


def read_export(path: Path, what: str) -> Json:
    """Read a file that Airflow's `export` wrote. Of the same name twice, neither is silently dropped."""

    def distinct(pairs: list[tuple[str, Any]]) -> Json:
        names = [name for name, _ in pairs]
        if len(set(names)) < len(names):
            raise Invalid(f"{path} has the key {next(n for n in names if names.count(n) > 1)!r} twice. Keep one.")
        return dict(pairs)

    try:
        found = json.loads(path.read_bytes(), object_pairs_hook=distinct)
    except UnicodeDecodeError as error:
        raise Invalid(f"{path} is not Unicode text (at byte {error.start}). Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{path} is not valid JSON: {error}. Nothing was imported.") from None
    if not isinstance(found, dict):
        raise Invalid(f"{path} must hold one JSON object, as `airflow {what} export FILE.json` writes.")
    return found


def write_export(path: Path, content: Json) -> None:
    """Write the file whole or not at all, and for no one else to read. A path of - is the standard output."""
    text = json.dumps(content, indent=2, sort_keys=True) + "\n"
    if str(path) == "-" or (path.exists() and not path.is_file() and not path.is_dir()):  # as is /dev/stdout
        with nullcontext(sys.stdout) if str(path) == "-" else path.open("w") as stream:
            stream.write(text)
        return
    if path.suffix.lower() in (".yaml", ".yml", ".env") or path.is_dir() or not path.parent.is_dir():
        raise Invalid(f"Can't export to {path}. Name a file that ends in .json, in a folder that exists.")
    with NamedTemporaryFile("w", dir=path.resolve().parent, delete=False) as draft:
        draft.write(text)
    os.replace(draft.name, path.resolve())


def exported(ws: Workspace, kind: Kind) -> Json:
    found = everything(ws, kind)
    if kind == "connection":
        return found
    return {name: body if body["description"] else body["value"] for name, body in found.items()}


def variable(value: Any, description: str | None = None) -> Json:
    if isinstance(value, dict) and "value" in value and value.keys() == {"value", "description"}:
        value, description = value["value"], value["description"]
    return {"value": value if isinstance(value, str) else json.dumps(value, indent=2), "description": description}


def save(ws: Workspace, kind: Kind, bodies: Mapping[str, Json], on_existing: OnExisting) -> int:
    """Store all of them or none, and return how many were stored."""
    for name in bodies:
        if not (name.strip() and name.isprintable() and len(name) <= ID_LENGTH):
            raise Invalid(f"The {kind} name {name[:60]!r} must be 1 to {ID_LENGTH} printable characters.")
        if kind == "connection":
            refuse_masks(bodies[name], f"Connection {name!r}")
    with ws.db.write() as tx:
        secrets = Secrets(ws.project, tx, kind)
        existing = sorted(bodies.keys() & secrets.names()) if on_existing != "overwrite" else []
        if existing and on_existing == "fail":
            raise Conflict(f"The {kind} {existing[0]!r} exists already, so nothing was stored. Delete it first.")
        for name in sorted(bodies.keys() - existing):
            secrets.save(name, bodies[name])
            ws.record(tx, SETTING[kind], target=name)
    ws.project.secrets_mark.touch()
    if existing:
        ws.note(f"These exist already, and were left as they are: {', '.join(existing)}")
    return len(bodies) - len(existing)


def get(ws: Workspace, kind: Kind, name: str) -> Json:
    with ws.db.read() as tx:
        secrets = Secrets(ws.project, tx, kind)
        if (found := secrets.get(name)) is None:
            raise NotFound(f"There is no {kind} {name!r}.{suggest(name, secrets.names())}")
    return found


def delete(ws: Workspace, kind: Kind, name: str) -> None:
    with ws.db.write() as tx:
        secrets = Secrets(ws.project, tx, kind)
        if not secrets.delete(name):
            raise NotFound(f"There is no {kind} {name!r}.{suggest(name, secrets.names())}")
        ws.record(tx, f"{kind}s delete", target=name)
    ws.project.secrets_mark.touch()


def everything(ws: Workspace, kind: Kind) -> dict[str, Json]:
    with ws.db.read() as tx:
        secrets = Secrets(ws.project, tx, kind)
        return {name: secrets.get(name) or {} for name in secrets.names()}


def connection_row(name: str, fields: Json) -> Json:
    """Return a connection with its secrets masked."""
    mask = Masker().knowing(stray(secrets_of_connection(fields)))
    extra = connections.extra_of(fields)
    shown = {key: fields[key] and mask.value(fields[key], key) for key in ("host", "password", "description")}
    if fields["extra"] and fields["extra"].strip() != "{}":  # One that is no JSON object has no names to go by.
        shown["extra"] = json.dumps(mask.value(extra)) if extra else MASK
    return {"conn_id": name} | fields | shown
