"""Code versions. Files, manifests and lists of fingerprints are each stored once, under the digest of their content."""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping

import sqlalchemy as sa

from scheduler.common.code import Code, Manifest, digest
from scheduler.common.codec import decode, encode
from scheduler.common.errors import NotFound
from scheduler.common.records import DagVersion
from scheduler.core.model.states import CauseKind
from scheduler.store import tables as t
from scheduler.store.bulk import batches

Fingerprints = dict[str, str]  # by task
_file, _version = t.code_file.c, t.dag_version.c
_NAMED = _file.digest.in_(sa.bindparam("keys", expanding=True))
_STORED, _CONTENTS = sa.select(_file.digest).where(_NAMED), t.code_file.select().where(_NAMED)
_INSERT, _INSERT_FILE = t.dag_version.insert(), t.code_file.insert()
_OF_DAG = t.dag_version.select().where(_version.dag_id == sa.bindparam("dag_id")).order_by(_version.first_seen)
_SOME = _OF_DAG.where(_version.version.in_(sa.bindparam("versions", expanding=True)))


def packed(value: Manifest | Mapping[str, object]) -> bytes:
    return json.dumps(encode(value) if isinstance(value, Manifest) else value, sort_keys=True).encode()


def save(tx: sa.Connection, contents: Iterable[bytes]) -> None:
    by_key = {digest(content): content for content in contents}
    stored = {key for keys in batches(by_key) for key in tx.scalars(_STORED, {"keys": keys})}
    if new := [{"digest": key, "content": zlib.compress(by_key[key])} for key in by_key.keys() - stored]:
        tx.execute(_INSERT_FILE, new)


def load(tx: sa.Connection, keys: Iterable[str]) -> dict[str, bytes]:
    rows = (row for batch in batches(set(keys)) for row in tx.execute(_CONTENTS, {"keys": batch}))
    return {key: zlib.decompress(content) for key, content in rows}


def manifest(tx: sa.Connection, version: str) -> Manifest:
    if not (found := load(tx, [version])):
        raise NotFound(f"The code version {version} is no longer stored.")
    return decode(Manifest, json.loads(found[version]))


def code(tx: sa.Connection, version: str) -> Code:
    found = manifest(tx, version)
    contents = load(tx, found.pinned.values())
    return Code(found, {name: contents[key] for name, key in found.pinned.items()})


def of_dag(tx: sa.Connection, dag_id: str, versions: Collection[str] | None = None) -> list[DagVersion]:
    """Return its versions, or some of them, oldest first."""
    query = _OF_DAG if versions is None else _SOME
    return t.records(DagVersion, tx.execute(query, {"dag_id": dag_id, "versions": list(versions or ())}))


def fingerprints(tx: sa.Connection, versions: Collection[DagVersion]) -> dict[str, Fingerprints]:
    contents = load(tx, (one.fingerprints for one in versions))
    return {one.version: json.loads(contents[one.fingerprints]) for one in versions}


def insert(tx: sa.Connection, version: DagVersion) -> None:
    tx.execute(_INSERT, t.values(version))


def set_commit(tx: sa.Connection, version: DagVersion, commit: str, subject: str) -> None:
    its = t.dag_version.update().filter_by(dag_id=version.dag_id, version=version.version)
    tx.execute(its.values(commit=commit, subject=subject))


def adopt_runs(tx: sa.Connection, dag_id: str, version: str) -> None:
    """Runs from before a DAG had versions count as made by its first."""
    run = t.run.c
    unversioned = run.dag_id == dag_id, run.start_date.is_not(None) | run.end_date.is_not(None)
    tx.execute(t.run.update().where(*unversioned).values(code_version=version))


def count_windows(tx: sa.Connection, dag_id: str) -> dict[str, int]:
    """Count the windows by the version of their latest run."""
    query = sa.select(t.run.c.code_version, sa.func.count()).join_from(t.run_window, t.run)
    return dict(tx.execute(query.where(t.run_window.c.dag_id == dag_id).group_by(t.run.c.code_version)).all())


def drop_unused(tx: sa.Connection) -> None:
    dag, run, cause = t.dag.c, t.run.c, t.stale_cause.c
    queries = (
        sa.select(dag.dag_id, dag.code_version),
        sa.select(run.dag_id, run.code_version),
        sa.select(run.dag_id, t.attempt.c.code_version).join_from(t.attempt, t.run),
        sa.select(cause.dag_id, cause.source).where(cause.kind == CauseKind.CODE),
    )
    used = {tuple(row) for row in tx.execute(sa.union(*queries))}
    used |= {
        (name, body.get("code_version")) for name, body in tx.execute(sa.select(t.callback.c.dag_id, t.callback.c.body))
    }
    versions = t.records(DagVersion, tx.execute(t.dag_version.select()))
    if unused := [t.address(one, "dag_id", "version") for one in versions if (one.dag_id, one.version) not in used]:
        tx.execute(t.dag_version.delete().where(*t.at(t.dag_version, "dag_id", "version")), unused)
    kept = [one for one in versions if (one.dag_id, one.version) in used]
    needed = {key for one in kept for key in (one.version, one.fingerprints)}
    needed.update(*(manifest(tx, version).pinned.values() for version in {one.version for one in kept}))
    for keys in batches(set(tx.scalars(sa.select(_file.digest))) - needed):
        tx.execute(t.code_file.delete().where(_NAMED), {"keys": keys})
