"""A project and its database, opened for one request."""

import json
import os
import pwd
import re
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from sqlalchemy import Connection

from scheduler.catalog.refresh import refresh
from scheduler.common.errors import Conflict, Forbidden, Invalid
from scheduler.common.instants import utcnow
from scheduler.common.limits import CONF_BYTES, CONF_DEPTH, NOTE_LENGTH
from scheduler.common.masking import refuse_masks
from scheduler.common.messages import Field, Message, Part, Start, some
from scheduler.common.project import Project
from scheduler.common.records import Change
from scheduler.core.model.records import Dag
from scheduler.core.model.spec import DagSpec, Json
from scheduler.core.model.states import DagStatus
from scheduler.process.wakeup import wake_scheduler
from scheduler.store import audit, dags, locks
from scheduler.store.database import Database, touch
from scheduler.store.schema import ensure_schema


def _system_user() -> str:
    try:
        user = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:  # as in a container
        user = str(os.getuid())
    return f"{user}@{socket.gethostname()}"


class Actor(NamedTuple):
    """Who asks, and through what."""

    via: str = "cli"
    name: str | None = None  # of a token; or else it is the system's user
    form: str | None = None  # the key of the page's form, which may be used once
    dags: Sequence[str] | None = None  # patterns of the only DAGs that it may change

    def may_change(self, dag_id: str | None) -> bool:
        """With none, it is asked about the project as a whole."""
        return self.dags is None or any(dag_id and fnmatchcase(dag_id, pattern) for pattern in self.dags)

    def check(self, *dag_ids: str | None) -> None:
        if others := [dag_id or "the whole project" for dag_id in dag_ids if not self.may_change(dag_id)]:
            own = f"The token {self.name!r} may change only {', '.join(self.dags or ())}"
            raise Forbidden(f"{own}, and this reaches {some(others, 20)}. Nothing was changed.")


class Repeated(Conflict):
    """A form has come a second time."""


@dataclass
class Workspace:
    project: Project
    db: Database
    notify: Callable[[Message], None]  # tells the person something beside the result
    now: Callable[[], datetime] = utcnow
    reads_files: bool = True
    actor: Actor = Actor()  # noqa: RUF009

    @classmethod
    def unopened(cls, project: Project, notify: Callable[[Message], None]) -> Self:
        project.make_state()
        return cls(project, Database(project), notify)

    @classmethod
    def open(cls, project: Project, notify: Callable[[Message], None], *, upgrade: bool = False) -> Self:
        ws = cls.unopened(project, notify)
        ensure_schema(ws.db, upgrade=upgrade)
        return ws

    def note(self, *message: Part) -> None:
        self.notify(message)

    def refresh(self, dag_id: str | None = None, *, retry: bool = False) -> None:
        if self.reads_files:
            refresh(self.project, self.db, self.note, dag_id, retry=retry)

    @contextmanager
    def snapshot(self, dag_id: str | None = None, *, refresh: bool = True) -> Iterator[Self]:
        """Read the files that have changed, and yield a workspace whose reads all see the same instant.

        It keeps a transaction open, so don't wait in it, as for a person or a pipe.
        """
        if refresh:
            self.refresh(dag_id)
        with self.db.snapshot() as db:
            yield replace(self, db=db, reads_files=False)

    def dag(self, dag_id: str, *, retry: bool = False) -> tuple[Dag, DagSpec]:
        """Return a DAG as its file now declares it, or as it last did. With `retry`, a broken file is read again."""
        self.refresh(dag_id, retry=retry)
        with self.db.read() as tx:
            dag = dags.get(tx, dag_id)
            spec = dags.spec(tx, dag.spec_id)
        if dag.status in (DagStatus.BROKEN, DagStatus.MISSING):
            self.note(f"No run starts until {dag.path} is mended: {self.file_trouble(dag)}")
        return dag, spec

    def dag_to_run(self, dag_id: str) -> tuple[Dag, DagSpec]:
        dag, spec = self.dag(dag_id, retry=True)
        if dag.status == DagStatus.GONE:
            raise Invalid(f"DAG {dag_id!r} is no longer in {dag.path}, so it can't run. Its history is kept.")
        return dag, spec

    def file_trouble(self, dag: Dag) -> str:
        """Return what is wrong with the file of a DAG that is broken or missing."""
        with self.db.read() as tx:
            file = dags.files(tx, dag.path).get(dag.path)
        return file.error if file and file.error else f"{dag.path} no longer declares the DAG."

    @contextmanager
    def change(self, dag_id: str | None, *other_dag_ids: str) -> Iterator[Connection]:
        self.actor.check(*filter(None, [dag_id, *other_dag_ids]))
        with self.db.write(dag_id) as tx:
            self.refuse_repeat(tx)
            touch(tx, *other_dag_ids)
            yield tx
        wake_scheduler(self.project)

    def refuse_repeat(self, tx: Connection) -> None:
        if self.actor.form and audit.search(tx, form=self.actor.form, limit=1):
            raise Repeated("That was done already, so it was not done again.")

    def record(
        self,
        tx: Connection,
        action: str,
        dag_id: str | None = None,
        target: str | None = None,
        note: str | None = None,
        *,
        reaches: Sequence[str] = (),
    ) -> None:
        """Note a change in the audit log, in the transaction that makes it. With no DAG named, it touches them all."""
        via, name, form, _ = self.actor
        touched: Sequence[str | None] = reaches or [dag_id]
        self.actor.check(*touched)
        at, who, note = self.now(), name or _system_user(), check_note(note)
        change = Change(at=at, actor=who, via=via, action=action, dag_id=dag_id, target=target, note=note, form=form)
        audit.add(tx, change)

    def scheduler_is_active(self) -> bool:
        with self.db.read() as tx:
            return locks.scheduler_is_active(self.db, tx)

    def mention_scheduler(self, what: str = "this waits") -> None:
        if not self.scheduler_is_active():
            self.note(f"No scheduler is running, so {what} for one. To go on, ", Start("scheduler"), ".")


def parse_conf(text: str | None) -> Json | None:
    if text is None:
        return None
    try:
        return check_conf(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise Invalid(f"""conf is not valid JSON: {error}. Write an object such as '{{"key": "value"}}'.""") from None


def check_conf(conf: object) -> Json:
    if not isinstance(conf, dict):
        raise Invalid(f"""conf must be a JSON object such as '{{"key": "value"}}', not {json.dumps(conf)[:40]}.""")
    if _is_deeper_than(conf, CONF_DEPTH):
        raise Invalid(f"conf is nested more than {CONF_DEPTH} levels deep. Flatten it.")
    try:
        size = len(json.dumps(conf, allow_nan=False, ensure_ascii=False).encode())
    except ValueError as error:
        raise Invalid(f"conf is not valid JSON: {error}.") from None
    if size > CONF_BYTES:
        raise Invalid(f"conf is {size:,} bytes, and the limit is {CONF_BYTES:,}. Pass a path to the data instead.")
    refuse_masks(conf, "conf")
    return conf


def check_note(text: str | None) -> str | None:
    note = (text or "").strip()
    if len(note) > NOTE_LENGTH:
        raise Invalid(Field.NOTE, f" has {len(note):,} characters, and the limit is {NOTE_LENGTH:,}.")
    return note or None


def _is_deeper_than(value: object, levels: int) -> bool:
    if not levels:
        return True
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return any(_is_deeper_than(item, levels - 1) for item in items)


def check_params(spec: DagSpec, conf: Json) -> None:
    if spec.params:
        from scheduler.common.params import check

        check(spec.params, conf, f"The conf for DAG {spec.dag_id!r}")


def check_allowed(spec: DagSpec, run_type: str) -> None:
    if not spec.allows(run_type):
        allowed = ", ".join(spec.allowed_run_types or ())
        raise Invalid(f"DAG {spec.dag_id!r} allows no {run_type} runs: its allowed_run_types are {allowed}.")


def check_map_key(spec: DagSpec, key: str | None) -> str | None:
    if key is not None and not (key := key.strip()):
        raise Invalid(Field.MAP_KEY, " is empty. Give the name of a mapped task's copy.")
    if key and not any(task.mapped for task in spec.tasks.values()):
        raise Invalid(Field.MAP_KEY, f" names a copy of a mapped task, and DAG {spec.dag_id!r} has no mapped task.")
    return key


def select_tasks(spec: DagSpec, regex: str | None, *, upstream: bool = False, downstream: bool = False) -> set[str]:
    if regex is None:
        return set(spec.tasks)
    try:
        matched = set(filter(re.compile(regex).search, spec.tasks))
    except (re.error, OverflowError, RecursionError) as error:
        raise Invalid(f"The task regex {regex!r} is not a valid regular expression: {error}.") from None
    if not matched:
        some = ", ".join(list(spec.tasks)[:20])
        raise Invalid(f"The task regex {regex!r} matches no task of DAG {spec.dag_id!r}. Its tasks include: {some}.")
    before = spec.with_upstream(matched) if upstream else set()
    after = spec.with_downstream(matched) if downstream else set()
    return spec.with_setups(matched | before | after)
