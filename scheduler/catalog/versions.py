"""Makes a version of what a reading found: when its files count as whole, and which of its tasks have changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection

from scheduler.catalog.git import Checkout
from scheduler.catalog.readers import Declared, Reading
from scheduler.common.code import READ_AT_LOAD, Manifest, Places, digest
from scheduler.common.limits import SETTLE_SECONDS, STILL_SECONDS
from scheduler.common.project import Project
from scheduler.common.records import DagVersion
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.windows import outdated
from scheduler.store import dags, versions
from scheduler.store.versions import Fingerprints


def deployed(manifest: Manifest) -> dict[str, str]:
    """Return the files that a deploy brings. Tasks may write those that the DAG file opens, and never stand still."""
    return replace(manifest, watched=manifest.watched | {READ_AT_LOAD: {}}).files


def seconds_to_stand(tx: Connection, reading: Reading, own: Sequence[Declared], before: Sequence[Dag]) -> float:
    """Return for how long the files must have stood unchanged, to be taken for a whole deploy."""
    if all(dag.source_hash == reading.source_hash for dag in before):
        return 0 if before else STILL_SECONDS
    if not (version := next((dag.code_version for dag in before if dag.code_version), None)):
        return 0
    old, new = versions.manifest(tx, version), reading.code.manifest
    changed = {name: key for name, key in old.pinned.items() if new.pinned.get(name, key) != key}
    contents = versions.load(tx, changed.values())
    parts_before = _parts([dags.spec(tx, dag.spec_id) for dag in before if dag.code_version == version])
    if (
        _parts([declared.spec for declared in own]) < parts_before
        or not set(old.loose_ends).issuperset(new.loose_ends)
        or any(_is_cut_short(contents[key], reading.code.contents[name]) for name, key in changed.items())
    ):
        return SETTLE_SECONDS
    return STILL_SECONDS if deployed(old) != deployed(new) else 0


def _parts(specs: Sequence[DagSpec]) -> set[tuple[str, ...]]:
    """Return the DAGs, their tasks and the edges between those."""
    tasks = [(spec.dag_id, task) for spec in specs for task in spec.tasks.values()]
    edges = {(name, task.task_id, parent) for name, task in tasks for parent in task.upstream}
    return {*((spec.dag_id,) for spec in specs), *((name, task.task_id) for name, task in tasks), *edges}


def _is_cut_short(old: bytes, new: bytes) -> bool:
    """Say whether a file has shrunk, and now ends with lines from the middle of what it was."""
    kept = new.rstrip()
    ending = b"".join(kept.splitlines(keepends=True)[-2:])
    is_from_middle = ending + new[len(kept) :][:1] in old and not old.rstrip().endswith(ending)
    return len(kept) < len(old.rstrip()) and (not kept or is_from_middle)


def counted_fingerprints(tx: Connection, reading: Reading, declared: Declared, dag: Dag | None) -> Fingerprints:
    """Return them as they count. What changes while the source doesn't, as by the clock or an upgrade, is drift."""
    if not (dag and dag.code_version):
        return declared.fingerprints
    known = versions.of_dag(tx, dag.dag_id, [dag.code_version])
    counted = versions.fingerprints(tx, known)[dag.code_version]
    last_seen = counted | (dag.drift or {})
    is_same = dag.source_hash == reading.source_hash
    return {
        name: counted[name] if name in counted and (is_same or seen == last_seen[name]) else seen
        for name, seen in declared.fingerprints.items()
    }


@dataclass
class Versioner:
    """It lasts for one transaction."""

    tx: Connection
    project: Project
    now: datetime

    @cached_property
    def _checkout(self) -> tuple[Checkout, Places]:
        return Checkout(self.project.dags_folder), Places(self.project)

    def store(self, reading: Reading, fingerprints: Mapping[str, Fingerprints]) -> str:
        """Store a file's version, given its DAGs' fingerprints, and return its id."""
        manifest = versions.packed(replace(reading.code.manifest, fingerprints=digest(versions.packed(fingerprints))))
        if fingerprints:
            versions.save(
                self.tx, [manifest, *reading.code.contents.values(), *map(versions.packed, fingerprints.values())]
            )
        return digest(manifest)

    def note(self, reading: Reading, dag: Dag, version: str, fingerprints: Fingerprints) -> None:
        """The DAG, as it was stored, is getting this version, or has it."""
        checkout, places = self._checkout
        if not (record := next(iter(versions.of_dag(self.tx, dag.dag_id, [version])), None)):
            key = digest(versions.packed(fingerprints))
            record = DagVersion(dag_id=dag.dag_id, version=version, fingerprints=key, first_seen=self.now)
            versions.insert(self.tx, record)
        paths = (path for name in deployed(reading.code.manifest) for path in places.paths_of(name))
        if not record.commit and (commit := checkout.commit_of(paths)):
            versions.set_commit(self.tx, record, *commit)
        if not dag.code_version:
            versions.adopt_runs(self.tx, dag.dag_id, version)
        elif dag.code_version != version:
            outdated.note_deploy(self.tx, dag, fingerprints)


def version_fields(declared: Declared, version: str, counted: Fingerprints) -> Json:
    drift = {name: seen for name, seen in declared.fingerprints.items() if seen != counted[name]}
    return {"code_version": version, "drift": drift or None}
