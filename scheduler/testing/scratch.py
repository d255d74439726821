"""Stored data for tests: throwaway databases for runs, and memory for variables and connections."""

import atexit
import json
import os
import shutil
import sqlite3
import tempfile
from collections import ChainMap
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from scheduler.actions.stored import StoredData
from scheduler.common import connections
from scheduler.common.project import Project, Settings
from scheduler.core.model.spec import Json
from scheduler.sdk.execution.secrets_backends import read_file
from scheduler.sdk.host import Kind
from scheduler.store.schema import ensure_schema

_secrets: ChainMap[tuple[str, str], Json | None] = ChainMap()


class Scratch(StoredData):
    def __init__(self) -> None:
        home = Path(tempfile.mkdtemp(prefix="minisched-"))
        atexit.register(shutil.rmtree, home, ignore_errors=True)
        project = Project(home, Settings())
        project.make_state()
        super().__init__(project)

    def secret(self, kind: Kind, name: str) -> Json | None:
        return _secrets.get((kind, name))

    def set_secret(self, kind: Kind, name: str, body: Json | None) -> bool:
        _secrets[kind, name] = body
        return True


@cache
def _empty() -> Scratch:
    scratch = Scratch()
    ensure_schema(scratch.own.db)
    return scratch


_latest: Scratch | None = None


def current() -> Scratch:
    return _latest or _empty()


def start_afresh() -> Scratch:
    """Make a new database the current one. Copying the empty one is far quicker than migrating."""
    global _latest
    _latest = Scratch()
    with (
        closing(sqlite3.connect(str(_empty().own.db.file))) as empty,
        closing(sqlite3.connect(str(_latest.own.db.file))) as new,
    ):
        empty.backup(new)
    return _latest


@contextmanager
def secrets_from(files: Mapping[str, str | None]) -> Iterator[None]:
    """Add the variables and connections of JSON, YAML or `.env` files for a while."""
    layer: dict[tuple[str, str], Json | None] = {}
    for kind, path in files.items():
        if not path:
            continue
        for name, value in read_file(os.path.abspath(path)).items():
            if kind == "connection":
                layer[kind, name] = connections.parse(name, value)
            else:
                layer[kind, name] = {"value": value if isinstance(value, str) else json.dumps(value)}
    _secrets.maps.append(layer)
    try:
        yield
    finally:
        _secrets.maps.pop()
