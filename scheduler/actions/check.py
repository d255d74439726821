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
from scheduler.model.spec import DagSpec, Json
from scheduler.process.events import Events
from scheduler.process.launcher import Launcher
from scheduler.rules.lineage import Lineage

_IMPORT_ERROR = "import-error"
_DEPENDS_ON = "depends-on"
_CYCLE = "cycle"
_Row = tuple[str, int, str, str]  # a file, a line, a rule and a message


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
    rows = set(_between_dags(project, readings))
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
            "error" if rule in (_IMPORT_ERROR, _DEPENDS_ON, _CYCLE) else "warning",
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


def _between_dags(project: Project, readings: list[Reading]) -> Iterator[_Row]:
    """Yield what only all files together show."""
    references = [reference for reading in readings for reference in reading.references]
    declared = [dag for reading in readings for dag in reading.dags if dag.spec.edges]
    if not (references or declared):
        return
    others = Folder(project).scan(()) - {reading.path for reading in readings}
    everything = readings + _read(project, sorted(others))
    specs = {dag.spec.dag_id: dag.spec for reading in everything for dag in reading.dags}
    unread = " that can be read" if any(reading.error for reading in everything) else ""
    yield from _unknown_dags(references, specs, unread)
    cycle = Lineage(specs.values()).deadlock()
    for spec, path, line in declared:
        if spec.dag_id in cycle:
            yield path, line, _CYCLE, f"these DAGs wait for each other, so none can run: {' -> '.join(cycle)}."
        for name in (edge.upstream for edge in spec.edges if edge.kind == "depends_on"):
            depends = f"DAG {spec.dag_id!r} depends on {name!r}, which"
            if name not in specs:
                yield path, line, _DEPENDS_ON, f"{depends} no file{unread} declares.{suggest(name, specs)}"
            elif not specs[name].schedule.repeats:
                yield path, line, _DEPENDS_ON, f"{depends} has no repeating schedule, and so no windows. Use an asset."


def _unknown_dags(references: list[Json], specs: dict[str, DagSpec], unread: str) -> Iterator[_Row]:
    for reference in references:
        place, dag_id = (reference["file"], reference["line"], "unknown-dag"), reference["dag_id"]
        if dag_id not in specs:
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
