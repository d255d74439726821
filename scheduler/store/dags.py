"""DAG files, DAGs and their specs."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from difflib import SequenceMatcher
from pathlib import PurePath
from weakref import WeakValueDictionary

import sqlalchemy as sa

from scheduler.common.codec import decode, encode
from scheduler.common.errors import NotFound, suggest
from scheduler.common.messages import Message, See
from scheduler.common.records import DagFile
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec
from scheduler.core.model.states import DagStatus
from scheduler.store import tables as t

# A spec's id is the hash of its content, so one in memory can never be out of date.
_specs: WeakValueDictionary[str, DagSpec] = WeakValueDictionary()
_NAMED_ERRORS = 3
_FIND = t.dag.select().where(t.dag.c.dag_id == sa.bindparam("dag_id"))
_OF_FILE = t.dag.select().where(t.dag.c.path == sa.bindparam("path"), t.dag.c.status != DagStatus.GONE)
_FORGET_FILE = t.dag_file.delete().where(t.dag_file.c.path == sa.bindparam("path"))
_HAS_SPEC = sa.select(t.dag_spec.c.id).where(t.dag_spec.c.id == sa.bindparam("id"))
_INSERT, _INSERT_FILE, _INSERT_SPEC = t.dag.insert(), t.dag_file.insert(), t.dag_spec.insert()
_UPDATE = t.dag.update().where(t.dag.c.dag_id == sa.bindparam("at_dag_id"))


def files(tx: sa.Connection, path: str | None = None) -> dict[str, DagFile]:
    query = t.dag_file.select() if path is None else t.dag_file.select().where(t.dag_file.c.path == path)
    return {file.path: file for file in t.records(DagFile, tx.execute(query))}


def broken_files(tx: sa.Connection) -> list[DagFile]:
    query = t.dag_file.select().where(t.dag_file.c.error.is_not(None))
    return sorted(t.records(DagFile, tx.execute(query)), key=lambda file: file.path)


def save_file(tx: sa.Connection, file: DagFile) -> None:
    forget_file(tx, file.path)
    tx.execute(_INSERT_FILE, t.values(file))


def forget_file(tx: sa.Connection, path: str) -> None:
    tx.execute(_FORGET_FILE, {"path": path})


def spec_id(spec: DagSpec) -> str:
    return hashlib.sha256(json.dumps(encode(spec), sort_keys=True).encode()).hexdigest()[:32]


def save_spec(tx: sa.Connection, spec: DagSpec) -> str:
    key = spec_id(spec)
    if not tx.scalar(_HAS_SPEC, {"id": key}):
        tx.execute(_INSERT_SPEC, {"id": key, "body": encode(spec)})
    return key


def specs(tx: sa.Connection, ids: Iterable[str]) -> dict[str, DagSpec]:
    cached = {key: _specs.get(key) for key in ids}
    found = {key: spec for key, spec in cached.items() if spec}
    if missing := list(cached.keys() - found.keys()):
        for key, body in tx.execute(t.dag_spec.select().where(t.dag_spec.c.id.in_(missing))):
            found[key] = _specs[key] = decode(DagSpec, body)
    return found


def spec(tx: sa.Connection, key: str) -> DagSpec:
    return specs(tx, [key])[key]


def _where(tx: sa.Connection, *conditions: sa.ColumnElement[bool]) -> list[Dag]:
    return t.records(Dag, tx.execute(t.dag.select().where(*conditions)))


def listed(tx: sa.Connection, *, with_gone: bool = False) -> list[Dag]:
    return sorted(_where(tx, sa.true() if with_gone else t.dag.c.status != DagStatus.GONE), key=lambda dag: dag.dag_id)


def ids(tx: sa.Connection) -> set[str]:
    return set(tx.scalars(sa.select(t.dag.c.dag_id)))


def count(tx: sa.Connection) -> int:
    return int(tx.execute(sa.select(sa.func.count()).select_from(t.dag)).scalar_one())


def of_file(tx: sa.Connection, path: str) -> list[Dag]:
    return t.records(Dag, tx.execute(_OF_FILE, {"path": path}))


def overdue(tx: sa.Connection, now: datetime) -> list[Dag]:
    return _where(tx, t.dag.c.status == DagStatus.MISSING, t.dag.c.gone_at <= now)


def next_gone_at(tx: sa.Connection) -> datetime | None:
    return tx.scalars(sa.select(sa.func.min(t.dag.c.gone_at)).where(t.dag.c.status == DagStatus.MISSING)).first()


def find(tx: sa.Connection, dag_id: str) -> Dag | None:
    return next(iter(t.records(Dag, tx.execute(_FIND, {"dag_id": dag_id}))), None)


def get(tx: sa.Connection, dag_id: str) -> Dag:
    if dag := find(tx, dag_id):
        return dag
    near = suggest(dag_id, (dag.dag_id for dag in listed(tx)))
    broken = broken_files(tx)
    if not broken:
        hint: Message = (near,) if near else (" For those that there are, ", See("DAGs"), ".")
        raise NotFound(f"There is no DAG {dag_id!r}.", *hint)
    # The file whose name is most like the DAG's is the likeliest to hold it.
    broken.sort(key=lambda file: (-SequenceMatcher(None, dag_id, PurePath(file.path).stem).ratio(), file.path))
    errors = "".join(f"\n  {file.error}" for file in broken[:_NAMED_ERRORS])
    rest = len(broken) - _NAMED_ERRORS
    more: Message = (f"\n  For {rest} more, ", See("import errors"), ".") if rest > 0 else ()
    raise NotFound(f"No file that can be read declares the DAG {dag_id!r}.{near} These can't be read:{errors}", *more)


def copy_paused(source: sa.Connection, target: sa.Connection) -> None:
    """Copy the listed DAGs into a scratch database, where no schedule is to run."""
    for dag in listed(source):
        save_spec(target, spec(source, dag.spec_id))
        insert(target, replace(dag, is_paused=True, revision=0))


def insert(tx: sa.Connection, dag: Dag) -> None:
    tx.execute(_INSERT, t.values(dag))


def change(tx: sa.Connection, dag: Dag, **values: object) -> None:
    t.expect(tx.execute(_UPDATE, {"at_dag_id": dag.dag_id, **values}))
    t.assign(dag, values)
