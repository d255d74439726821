"""What users' code reaches outside its own process: the project's settings, and its stored data."""

import os
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol

from scheduler.common.assets import AssetEvent, AssetSpec, StoredAsset
from scheduler.common.code import Code
from scheduler.common.errors import UserError
from scheduler.common.instants import Window
from scheduler.common.project import Project, Settings
from scheduler.common.task_waits import Look
from scheduler.core.model.records import Run, Seen, TaskKey
from scheduler.core.model.spec import Json

Kind = Literal["variable", "connection"]


class Stored(Protocol):
    def secret(self, kind: Kind, name: str) -> Json | None: ...

    def code(self, version: str) -> Code: ...

    def set_secret(self, kind: Kind, name: str, body: Json | None) -> bool:
        """Say whether it was stored. Reading a branch changes nothing, and `dags check` makes no database."""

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
        """Return task id, map index and JSON text, oldest first. The run is named by its logical date or its id."""

    def xcom_item(
        self, dag_id: str, run: datetime, task_id: str, key: str, position: int, *, mapped: bool
    ) -> tuple[int, str] | None:
        """Return the length of a task's list and one item as JSON text, or none unless it is a list with items.

        The list of a `mapped` task has the values of its copies. `position` is taken modulo the length.
        """

    def task_ids(self, dag_id: str, group_id: str | None) -> list[str] | None:
        """Return a DAG's tasks, or those of one of its groups; none if there is no such DAG."""

    def previous_success(self, dag_id: str, before: datetime) -> Run | None: ...

    def storage_folder(self) -> str: ...

    def prune_stored_logs(self, before: datetime) -> None: ...

    def note_wait(self, dag_id: str, run_id: str, key: TaskKey, began: datetime, wait: Json | None) -> None:
        """Store the `TaskWait` that a try has in its own process, or that it is over."""

    def seal(self, body: Json) -> str | None:
        """Encrypt it, if every host that may need it is sure to have the key."""

    def unseal(self, token: str) -> Json: ...

    def asset(self, spec: AssetSpec) -> StoredAsset | None: ...

    def asset_events(self, spec: AssetSpec) -> list[AssetEvent]:
        """Return the events of an asset or an alias, oldest first."""

    def consumed_events(self, dag_id: str, run_id: str) -> list[AssetEvent]: ...

    def look(self, awaited: Json) -> Look:
        """Say how some `AwaitedRuns` stand."""

    def note_reads(self, dag_id: str, run_id: str, key: TaskKey, try_number: int, seen: Sequence[Seen]) -> None:
        """Store which runs read which. A sensor gives each one's id and `clear_number`, in case they just changed."""

    def windows(self, dag_id: str, run_id: str) -> list[Window]:
        """Return the windows of a range run, earliest first."""

    def is_paused(self, dag_id: str) -> bool: ...

    def run(self, dag_id: str, name: datetime | str) -> Json | None:
        """Return a run by its logical date or its id, with its task rows under `tasks`."""

    def trigger(self, dag_id: str, date: datetime | None, conf: Json | None, run_id: str | None, *, reset: bool) -> str:
        """Ask for a run and return its id. Raise `Conflict` if it exists, unless it is to be `reset`."""


class Files(Protocol):
    """The project's modules and templates, as the run's version has them."""

    dag_file: str
    contents: dict[str, bytes]  # by path

    def read(self, path: str) -> bytes:
        """Return a file from the version, or else from the disk."""


OWN_FOLDERS = str(Path(__file__).parents[1]), os.path.dirname(os.__file__)  # minisched's and Python's
first_environment = dict(os.environ)  # before any DAG file was loaded
project: Project | None = None
scratch: Path | None = None  # where a test's large XComs go, in place of the storage
files: Files | None = None  # once a DAG file is loaded
connect: Callable[[Project], Stored] | None = None
names_past_success = False  # the file's source has a `prev_*_success` name in it
on_secret_read: Callable[[object], None] | None = None  # while a file loads, which then depends on the value
test_dag: Callable[..., Any] | None = None  # what `dag.test()` does, which `scheduler.testing` lends


def settings() -> Settings:
    return project.settings if project else Settings()


def home() -> Path:
    """Return the project's folder."""
    return project.home if project else Path.cwd()


def venvs() -> Path:
    return (project or Project(home(), settings())).venvs


def code_home() -> Path:
    return project.code_home if project else Path.cwd()


def dags_folder() -> Path:
    return project.dags_folder if project else Path.cwd()


def pinned() -> dict[str, bytes]:
    return files.contents if files else {}


def stored() -> Stored:
    if not (project and connect):
        remedy = "Try `minisched dags test`, or in a test `import scheduler.testing`."
        raise UserError(f"Stored data is at hand only when minisched runs the file. {remedy}")
    return connect(project)
