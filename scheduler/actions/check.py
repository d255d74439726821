"""`dags check`: reads DAG files and reports what is wrong with them. It needs no database."""

import os
import re
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from scheduler.catalog.folder import Folder
from scheduler.catalog.readers import Readers, id_taken
from scheduler.model.errors import NotFound, Refusal
from scheduler.model.project import Project, find_project, read_settings
from scheduler.model.spec import Json
from scheduler.runtime.events import Events
from scheduler.runtime.launcher import Launcher

_IMPORT_ERROR = "import-error"


def check(path: Path | None) -> tuple[list[Json], int]:
    """Return the findings, and how many files were read."""
    project, paths = _files(path and Path(os.path.abspath(path)))
    with ExitStack() as stack:
        launcher, events = stack.enter_context(closing(Launcher(project))), stack.enter_context(closing(Events()))
        readings = stack.enter_context(closing(Readers(project, launcher, events, check=True))).read_all(paths)
    rows: set[tuple[str, int, str, str]] = set()
    owners: dict[str, str] = {}
    for reading in readings:
        if reading.error and (place := re.match(r"(.*?)(?::(\d+))?: (.*)", reading.error, re.DOTALL)):
            rows.add((place[1], int(place[2] or 1), _IMPORT_ERROR, place[3]))
        for spec, _, line in reading.own_dags(project.dags_folder, paths):
            if (owner := owners.setdefault(spec.dag_id, reading.path)) != reading.path:
                rows.add((reading.path, line, _IMPORT_ERROR, id_taken(spec.dag_id, owner)))
        rows |= {(found["file"], found["line"], found["rule"], found["message"]) for found in reading.findings}
    return [
        {
            "file": os.path.relpath(project.dags_folder / file),
            "line": line,
            "level": "error" if rule == _IMPORT_ERROR else "warning",
            "rule": rule,
            "message": message,
        }
        for file, line, rule, message in sorted(rows)
    ], len(paths)


def _files(path: Path | None) -> tuple[Project, list[str]]:
    try:
        project = find_project()
    except NotFound:
        if not path:
            raise
        project = Project(Path.cwd(), read_settings(Path.cwd()))
    if not (path := path or project.dags_folder).exists():
        raise Refusal(f"There is no {path}. Name a DAG file or a folder of them.")
    if not path.is_relative_to(project.dags_folder):
        folder = path if path.is_dir() else path.parent
        project = Project(project.home, replace(project.settings, dags_folder=str(folder)))
    if path.is_file() and path.suffix == ".py":
        return project, [str(path.relative_to(project.dags_folder))]
    if names := [name for name in Folder(project).scan(()) if (project.dags_folder / name).is_relative_to(path)]:
        return project, sorted(names)
    raise Refusal(f"There is no DAG file to check at {path}.")
