"""What users' code reaches outside its own process: the project's settings, and its stored data."""

from collections.abc import Callable, Collection
from datetime import datetime
from typing import Literal, Protocol

from scheduler.model.errors import Refusal
from scheduler.model.project import Project, Settings
from scheduler.model.spec import Json

Kind = Literal["variable", "connection"]


class Stored(Protocol):
    def secret(self, kind: Kind, name: str) -> Json | None: ...

    def set_secret(self, kind: Kind, name: str, body: Json | None) -> None: ...

    def xcoms(
        self, dag_id: str, logical_date: datetime, task_ids: Collection[str] | None, key: str, *, earlier: bool
    ) -> list[tuple[str, int, str]]:
        """Return task id, map index and JSON text, oldest first."""

    def task_ids(self, dag_id: str) -> list[str] | None:
        """Return a DAG's tasks, or none if there is no such DAG."""

    def run(self, dag_id: str, name: datetime | str) -> Json | None:
        """Return a run by its logical date or its id, with its task rows under `tasks`."""

    def trigger(self, dag_id: str, date: datetime | None, conf: Json | None, run_id: str | None, *, reset: bool) -> str:
        """Ask for a run and return its id. Raise `Conflict` if it exists, unless it is to be `reset`."""


project: Project | None = None
connect: Callable[[Project], Stored] | None = None
on_secret_read: Callable[[object], None] | None = None  # while a file loads, which then depends on the value


def settings() -> Settings:
    return project.settings if project else Settings()


def stored() -> Stored:
    if not (project and connect):
        raise Refusal("Stored data is at hand only when minisched runs the file. Try `minisched dags test`.")
    return connect(project)
