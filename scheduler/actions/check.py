"""`dags check`: reads DAG files and reports what is wrong with them. It needs no database."""

import os
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from scheduler.actions.airflow_setup import refuse_unsupported
from scheduler.catalog.folder import Folder
from scheduler.catalog.readers import Reading, id_taken, read_files
from scheduler.common.errors import NotFound, UserError, suggest
from scheduler.common.instants import ALL_TIME, utcnow
from scheduler.common.messages import counted
from scheduler.common.project import SETTINGS_FILE, Project, find_project, read_settings
from scheduler.core.backfills.blockers import pool_shortage
from scheduler.core.model.spec import DEFAULT_POOL, DagSpec, Json, Waiter
from scheduler.core.windows.graph import Graph
from scheduler.process.launcher import Launcher
from scheduler.process.messages import Failed, FileLoaded, Preloading, Supervise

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
    project, paths, faults, is_in_project = _files(path and Path(os.path.abspath(path)))
    refuse_unsupported(project)
    readings = read_files(project, paths, check=True)
    names_others = any(reading.references or any(dag.spec.edges for dag in reading.dags) for reading in readings)
    # A folder outside the project may hold any script, so that is not read without cause.
    other_paths = Folder(project).scan(()) - set(paths) if is_in_project or names_others else set()
    others = read_files(project, sorted(other_paths), check=True)
    dag_files = other_paths.union(paths)
    rows = {*_between_dags(readings, others), *_lacking_pools(project, readings), *_preloads(project, readings)}
    owners = {dag.spec.dag_id: other.path for other in others for dag in other.own_dags(project.dags_folder, dag_files)}
    for error in [*faults, *(reading.error for reading in readings if reading.error)]:
        if place := re.match(r"(.*?)(?::(\d+))?: (.*)", error, re.DOTALL):
            rows.add((place[1], int(place[2] or 1), _IMPORT_ERROR, place[3]))
    for reading in readings:
        for spec, _, line, _ in reading.own_dags(project.dags_folder, dag_files):
            if (owner := owners.setdefault(spec.dag_id, reading.path)) != reading.path:
                rows.add((reading.path, line, _IMPORT_ERROR, id_taken(spec.dag_id, owner)))
        rows |= {(found["file"], found["line"], found["rule"], found["message"]) for found in reading.findings}
    problems = []
    for file, line, rule, message in sorted(rows):
        level: Literal["error", "warning"] = "error" if rule in (_IMPORT_ERROR, _DEPENDS_ON, _CYCLE) else "warning"
        problems.append(Problem(os.path.relpath(project.dags_folder / file), line, level, rule, message))
    return problems, len(paths)


def _between_dags(readings: list[Reading], others: list[Reading]) -> Iterator[_Row]:
    """Yield what only all files together show."""
    references = [reference for reading in readings for reference in reading.references]
    declared = [dag for reading in readings for dag in reading.dags if dag.spec.edges]
    everything = readings + others
    specs = {dag.spec.dag_id: dag.spec for reading in everything for dag in reading.dags}
    unread = " that can be read" if any(reading.error for reading in everything) else ""
    yield from _unknown_dags(references, specs, unread)
    graph = Graph(specs.values())
    cycle = graph.deadlock()
    for spec, path, line, _ in declared:
        if spec.dag_id in cycle:
            yield path, line, _CYCLE, f"these DAGs wait for each other, so none can run: {' -> '.join(cycle)}."
        for edge in (edge for edge in spec.edges if edge.waiter == Waiter.RUN):
            name = edge.upstream
            depends = f"DAG {spec.dag_id!r} depends on {name!r}, which"
            if name not in specs:
                yield path, line, _DEPENDS_ON, f"{depends} no file{unread} declares.{suggest(name, specs)}"
            elif not specs[name].schedule.repeats:
                yield path, line, _DEPENDS_ON, f"{depends} has no repeating schedule, and so no windows. Use an asset."
            elif lag := graph.needless_wait(edge, utcnow()):
                yield path, line, "offset", f"{depends} {lag}"
            if (end := name in specs and specs[name].end_date) and (spec.end_date or ALL_TIME.end) > end:
                after = "After that its runs wait for nothing, and read nothing new. Give it that end_date too."
                yield path, line, "upstream-ends", f"{depends} ends on {end:%Y-%m-%d}. {after}"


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


def _lacking_pools(project: Project, readings: list[Reading]) -> Iterator[_Row]:
    needs = [
        (path, line, spec.dag_id, name, slots)
        for reading in readings
        for spec, path, line, _ in reading.dags
        for name, slots in spec.pool_needs.items()
        if (name, slots) != (DEFAULT_POOL, 1)
    ]
    if not needs or (sizes := _pool_sizes(project)) is None:
        return
    for path, line, dag_id, name, slots in needs:
        if lack := pool_shortage(name, slots, sizes):
            has = "doesn't exist" if lack.size is None else f"has only {lack.size}"
            need = f"DAG {dag_id!r} needs {counted(slots, 'slot')}"
            yield path, line, "pool", f"{need} of the pool {name!r}, which {has}."


def _pool_sizes(project: Project) -> dict[str, int] | None:
    """Return none unless the project's database is at hand. It is never made here."""
    from scheduler.store import pools
    from scheduler.store.database import Database
    from scheduler.store.schema import is_set_up

    with suppress(UserError):
        db = Database(project, keeps_connections=False)
        if (not db.file or db.file.exists()) and is_set_up(db):
            with db.read() as tx:
                return pools.sizes(tx)
    return None


def _preloads(project: Project, readings: list[Reading]) -> Iterator[_Row]:
    """Have a supervisor import the modules of `preload`, which it does for a file with tasks in Python."""
    shells = "BashOperator", "EmptyOperator"
    kinds = ((file.path, task.operator) for file in readings for dag in file.dags for task in dag.spec.tasks.values())
    if not project.settings.preload or not (path := next((path for path, kind in kinds if kind not in shells), None)):
        return
    with (
        closing(Launcher(project)) as launcher,
        closing(launcher.start(Supervise(path, None, launcher.forks, project.settings.preload))) as channel,
    ):
        module = None
        while not isinstance(message := channel.wait(), FileLoaded | Failed | None):
            module = message.module if isinstance(message, Preloading) else module
    if module and not isinstance(message, FileLoaded):
        cause = message.error if message else "importing it ended the process"
        yield str(project.home / SETTINGS_FILE), 1, "preload", f"{module!r} can't be preloaded: {cause}"


def _files(path: Path | None) -> tuple[Project, list[str], list[str], bool]:
    """Return the project, the DAG files at a path, what else is wrong there, and whether it is in the DAG folder."""
    try:
        project = find_project()
    except NotFound:
        if not path:
            raise
        project = Project(Path.cwd(), read_settings(Path.cwd()))
    if not (path := path or project.dags_folder).exists():
        raise UserError(f"There is no {path}. Name a DAG file or a folder of them.")
    if not (is_in_project := path.is_relative_to(project.dags_folder)):
        folder = path if path.is_dir() else path.parent
        project = Project(project.home, replace(project.settings, dags_folder=str(folder)))
    if path.is_file() and path.suffix in (".py", ".zip"):
        return project, [str(path.relative_to(project.dags_folder))], [], is_in_project
    whole = Folder(project)
    names = [name for name in whole.scan(()) if (project.dags_folder / name).is_relative_to(path)]
    faults = [error for name, error in whole.faults.items() if (project.dags_folder / name).is_relative_to(path)]
    if names or faults:
        return project, sorted(names), "\n".join(faults).splitlines(), is_in_project
    raise UserError(f"There is no DAG file to check at {path}.")
