"""Reads another checkout's DAG files, and sees the stored history as it would be if they were deployed."""

import os
from dataclasses import replace
from pathlib import Path

from sqlalchemy import Connection

from scheduler.catalog.folder import Folder
from scheduler.catalog.readers import Reading, id_taken, read_files
from scheduler.catalog.versions import counted_fingerprints
from scheduler.common.errors import Invalid
from scheduler.common.project import Project
from scheduler.core.model.records import Dag
from scheduler.core.model.states import DagStatus
from scheduler.core.runs.schedule import starting_at
from scheduler.core.windows import outdated
from scheduler.core.windows.graph import Graph
from scheduler.core.windows.lineage import Lineage


def read_branch(project: Project, folder: Path) -> list[Reading]:
    folder = Path(os.path.abspath(folder.expanduser()))
    if not folder.is_dir():
        raise Invalid(f"{folder} is not a folder. Name the branch's DAG folder.")
    branch = replace(
        project, settings=replace(project.settings, dags_folder=str(folder)), checkout=_checkout(project, folder)
    )
    found = Folder(branch)
    paths = found.scan(())
    readings = read_files(branch, sorted(paths))
    errors = [*found.faults.values(), *(reading.error for reading in readings if reading.error)]
    owners: dict[str, str] = {}
    for reading in readings:
        reading.dags = reading.own_dags(folder, paths)
        for spec, _, line, _ in reading.dags:
            if (owner := owners.setdefault(spec.dag_id, reading.path)) != reading.path:
                errors.append(f"{reading.path}:{line}: {id_taken(spec.dag_id, owner)}")
    if errors or not owners:
        raise Invalid(f"There is no plan for {folder}: " + ("\n".join(errors) or "it has no DAG."))
    return readings


def _checkout(project: Project, folder: Path) -> Path | None:
    """Return the folder that is to the branch what the project's is, if the branch has more than its DAG folder."""
    if not project.dags_folder.is_relative_to(project.home):
        return None
    inside = project.dags_folder.relative_to(project.home).parts
    home = folder.joinpath(*[".."] * len(inside)).resolve()
    shared = set(os.listdir(home)).intersection(os.listdir(project.home)).difference(inside[:1])
    return home if folder.parts[len(folder.parts) - len(inside) :] == inside and shared else None


def as_if_deployed(tx: Connection, readings: list[Reading]) -> Lineage:
    stored = Lineage.load(tx)
    specs = dict(stored.graph.specs)
    dags = {dag_id: replace(dag, status=DagStatus.GONE) for dag_id, dag in stored.dags.items()}
    code_causes = {}
    for reading, declared in ((one, dag) for one in readings for dag in one.dags):
        dag_id, start = declared.spec.dag_id, declared.spec.start_date
        dag = stored.dags.get(dag_id) or Dag(
            dag_id=dag_id, path=reading.path, spec_id="", is_paused=True, source_hash=""
        )
        if dag.code_version:
            _, code_causes[dag_id] = outdated.after_deploy(tx, dag, counted_fingerprints(tx, reading, declared, dag))
        specs[dag_id] = starting_at(declared.spec, specs[dag_id].start_date if dag.start_date_moves else start)
        dags[dag_id] = replace(dag, status=DagStatus.OK, code_version=None)
    return Lineage(tx, Graph(specs.values(), stored.graph.learned), dags, code_causes)
