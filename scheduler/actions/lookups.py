"""The small reads and notes that tasks make most. A scheduler or a worker makes them for its children."""

import json
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from typing import Any

from scheduler.common.code import Code
from scheduler.common.codec import decode
from scheduler.common.errors import NotFound
from scheduler.common.instants import Window
from scheduler.common.limits import XCOM_BYTES
from scheduler.common.project import Project
from scheduler.common.task_waits import AwaitedRuns, Look, TaskWait
from scheduler.core.backfills import store as backfills
from scheduler.core.model.records import UNMAPPED, Read, Run, Seen, TaskKey
from scheduler.core.model.spec import Edge, Json
from scheduler.core.runs import store as runs
from scheduler.core.windows import changes, reads
from scheduler.core.windows import store as run_windows
from scheduler.core.windows.lineage import Lineage
from scheduler.process import lookups
from scheduler.process.wakeup import wake_scheduler
from scheduler.store import control, dags, task_api, versions, xcoms
from scheduler.store.database import Database, touch
from scheduler.store.secrets import Cipher, Kind, Secrets
from scheduler.waiting.runs import look

_LISTS_KEPT = 8


class Lookups:
    """`sdk.host.Stored` says what each method does. A child may safely call any of them twice."""

    def __init__(self, project: Project, own: Database, real: Database, most_bytes: int | None = None) -> None:
        """The databases differ under `dags test`, whose `own` runs are in a scratch one."""
        self._project, self._own, self._real, self._most_bytes = project, own, real, most_bytes

    def code(self, version: str) -> Code:
        with self._real.read() as tx:
            return versions.code(tx, version)

    def secret(self, kind: Kind, name: str) -> Json | None:
        if self._real.file and not self._real.file.exists():
            return None  # `dags check` makes no database
        with self._real.read() as tx:
            return Secrets(self._project, tx, kind).get(name)

    def xcoms(
        self,
        dag_id: str,
        run: datetime | str,
        task_ids: Collection[str] | None,
        key: str,
        *,
        earlier: bool,
        map_index: int | None = None,
    ) -> list[tuple[str, int, str]]:
        with self._holder(dag_id, run).read() as tx:
            if earlier:
                until = run if isinstance(run, datetime) else getattr(runs.named(tx, dag_id, run), "logical_date", None)
                number = until and xcoms.latest_run(tx, dag_id, until, task_ids, key, map_index)
            else:
                number = task_api.number_of(tx, dag_id, run)
            if not number:
                return []
            found = xcoms.find(tx, number, task_ids, key, map_index, self._most_bytes)
            absent = set(task_ids or ()) - {task_id for task_id, _, _ in found}
            if absent and not earlier and (gone := task_api.without_xcoms(tx, [number], absent, map_index)):
                lost = "was removed by `db clean`, or belongs to an earlier or an imported run"
                raise NotFound(f"what task {min(gone[number])!r} returned {lost}. Clear that task too.")
            return found

    def _holder(self, dag_id: str, run: datetime | str) -> Database:
        """A test may come by the id of a real run, such as the source of an asset event."""
        if self._own is self._real or not isinstance(run, str):
            return self._own
        with self._own.read() as tx:
            return self._own if task_api.number_of(tx, dag_id, run) else self._real

    def xcom_item(
        self, dag_id: str, run: datetime, task_id: str, key: str, position: int, *, mapped: bool
    ) -> tuple[int, str] | None:
        with self._own.read() as tx:
            if not (number := task_api.number_of(tx, dag_id, run)):
                return None
            if mapped:
                return xcoms.of_nth_copy(tx, number, task_id, key, position)
            version = xcoms.version(tx, number, task_id, key)
        items = self._items(number, task_id, key, version) if version else None
        return (len(items), items[position % len(items)]) if items else None

    @lru_cache(_LISTS_KEPT)  # noqa: B019
    def _items(self, run: int, task_id: str, key: str, _version: tuple[object, ...]) -> list[str]:
        """Split a list once for all the copies. A list that is pushed anew is another entry of the cache."""
        with self._own.read() as tx:
            lists = [text for _, _, text in xcoms.find(tx, run, [task_id], key, UNMAPPED) if text.startswith("[")]
        return [json.dumps(item) for text in lists for item in json.loads(text)]

    def previous_success(self, dag_id: str, before: datetime) -> Run | None:
        with self._real.read() as tx:
            return run_windows.previous_success(tx, dag_id, before)

    def windows(self, dag_id: str, run_id: str) -> list[Window]:
        with self._real.read() as tx:
            run = runs.named(tx, dag_id, run_id)
            return [found.window for found in run_windows.of_run(tx, run)] if run else []

    def task_ids(self, dag_id: str, group_id: str | None) -> list[str] | None:
        with self._real.read() as tx:
            if not (dag := dags.find(tx, dag_id)):
                return None
            declared = dags.spec(tx, dag.spec_id).tasks.values()
        return [task.task_id for task in declared if group_id is None or task.is_in_group(group_id)]

    def seal(self, body: Json) -> str | None:
        cipher = Cipher(self._project)
        if not self._project.settings.fernet_key:
            if self._project.spool:  # It is a worker's.
                return None
            with self._real.write():
                cipher.ensure_key()
        return cipher.seal(body)

    def unseal(self, token: str) -> Json:
        return Cipher(self._project).open(token)

    def look(self, awaited: Json) -> Look:
        """A test run waits for its own runs, or else for the real ones."""
        asked = decode(AwaitedRuns, awaited)
        for db in dict.fromkeys([self._own, self._real]):
            with db.read() as tx:
                plans = backfills.open_plans(tx, asked.dag_id) if asked.reader and db is self._own else ()
                found = look(tx, asked, plans, partial(Lineage.load, tx))
            if found.verdict != "lacking" or any(found.versions.values()):
                break
        return found

    def storage_folder(self) -> str:
        with self._own.read() as tx:
            return control.storage_folder(tx, self._project)

    def note_wait(self, dag_id: str, run_id: str, key: TaskKey, began: datetime, wait: Json | None) -> None:
        with self._own.write(dag_id) as tx:
            if run := runs.named(tx, dag_id, run_id):
                task_api.set_wait(tx, run.id, key, began, decode(TaskWait, wait) if wait else None)
        wake_scheduler(self._project)

    def note_reads(self, dag_id: str, run_id: str, key: TaskKey, try_number: int, seen: Sequence[Seen]) -> None:
        by_read = {Read(*read): version and tuple(version) for read, version in seen}
        with self._own.write() as tx:
            if not (run := runs.named(tx, dag_id, run_id)):
                return
            reads.record(tx, run, key, try_number, by_read)
            sensed = {read: Edge(read.upstream_id, read.dag_id, "sensor", task_id=key[0]) for read in by_read}
            edges = {read: e if read.dag_id == dag_id else replace(e, kind="marker") for read, e in sensed.items()}
            for edge in set(edges.values()):
                if reads.learn_edge(tx, edge):
                    touch(tx, dag_id)
            for read, version in by_read.items():
                found = runs.at(tx, read.upstream_id, read.upstream_date) if version else None
                if found and found.id != run.id and (found.id, found.clear_number) != version:
                    changes.note_overtaken(Lineage.load(tx), edges[read], read.logical_date, read.upstream_date)


@contextmanager
def answering(project: Project, db: Database) -> Iterator[Project]:
    """Yield the project as children are to have it, so that they ask this process."""
    reader = Lookups(project, db, db, XCOM_BYTES)  # a task that wants more pays for it with memory of its own

    def answer(name: str, /, *args: Any, **kwargs: Any) -> object:
        return getattr(reader, name)(*args, **kwargs)

    with lookups.answering(answer) as descriptor:
        yield replace(project, lookups=descriptor)
