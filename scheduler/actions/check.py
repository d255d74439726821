"""`dags check`: reads DAG files and reports what is wrong with them. It needs no database."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from scheduler.catalog.folder import Folder
from scheduler.catalog.readers import Readers, Reading, id_taken
from scheduler.model.errors import NotFound, UserError, suggest
from scheduler.model.project import Project, find_project, read_settings
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher

_IMPORT_ERROR = "import-error"


class Problem(NamedTuple):
    file: str
    line: int
    level: Literal["error", "warning"]
    rule: str
    message: str


def check(path: Path | None) -> tuple[list[Problem], int]:
    """Return the findings, and how many files were read."""
    project, paths = _files(path and Path(os.path.abspath(path)))
    readings = _read(project, paths)
    rows = set(_unknown_dags(project, readings))
    owners: dict[str, str] = {}
    for reading in readings:
        if reading.error and (place := re.match(r"(.*?)(?::(\d+))?: (.*)", reading.error, re.DOTALL)):
            rows.add((place[1], int(place[2] or 1), _IMPORT_ERROR, place[3]))
        for spec, _, line in reading.own_dags(project.dags_folder, paths):
            if (owner := owners.setdefault(spec.dag_id, reading.path)) != reading.path:
                rows.add((reading.path, line, _IMPORT_ERROR, id_taken(spec.dag_id, owner)))
        rows |= {(found["file"], found["line"], found["rule"], found["message"]) for found in reading.findings}
    problems = [
        Problem(
            os.path.relpath(project.dags_folder / file),
            line,
            "error" if rule == _IMPORT_ERROR else "warning",
            rule,
            message,
        )
        for file, line, rule, message in sorted(rows)
    ]
    return problems, len(paths)


def _read(project: Project, paths: list[str]) -> list[Reading]:
    with (
        closing(Launcher(project)) as launcher,
        closing(Events()) as events,
        closing(Readers(project, launcher, events, check=True)) as readers,
    ):
        return readers.read_all(paths)


def _unknown_dags(project: Project, readings: list[Reading]) -> Iterator[tuple[str, int, str, str]]:
    if not (references := [reference for reading in readings for reference in reading.references]):
        return
    others = Folder(project).scan(()) - {reading.path for reading in readings}
    everything = readings + _read(project, sorted(others))
    specs = {declared.spec.dag_id: declared.spec for reading in everything for declared in reading.dags}
    for reference in references:
        place, dag_id = (reference["file"], reference["line"], "unknown-dag"), reference["dag_id"]
        if dag_id not in specs:
            unread = " that can be read" if any(reading.error for reading in everything) else ""
            message = f"task {reference['task_id']!r} names the DAG {dag_id!r}, which no file{unread} declares."
            yield *place, message + suggest(dag_id, specs)
            continue
        for task_id in reference["tasks"]:
            if task_id not in specs[dag_id].tasks:
                message = f"task {reference['task_id']!r} waits for {task_id!r}, which is no task of DAG {dag_id!r}."
                yield *place, message + suggest(task_id, specs[dag_id].tasks)


def _files(path: Path | None) -> tuple[Project, list[str]]:
    try:
        project = find_project()
    except NotFound:
        if not path:
            raise
        project = Project(Path.cwd(), read_settings(Path.cwd()))
    if not (path := path or project.dags_folder).exists():
        raise UserError(f"There is no {path}. Name a DAG file or a folder of them.")
    if not path.is_relative_to(project.dags_folder):
        folder = path if path.is_dir() else path.parent
        project = Project(project.home, replace(project.settings, dags_folder=str(folder)))
    if path.is_file() and path.suffix in (".py", ".zip"):
        return project, [str(path.relative_to(project.dags_folder))]
    if names := [name for name in Folder(project).scan(()) if (project.dags_folder / name).is_relative_to(path)]:
        return project, sorted(names)
    raise UserError(f"There is no DAG file to check at {path}.")
