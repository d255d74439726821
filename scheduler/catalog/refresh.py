"""Brings the stored definitions up to date for a command, whether or not a scheduler is running."""

import socket
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

from scheduler.catalog.folder import Folder
from scheduler.common.instants import utcnow
from scheduler.common.limits import SETTLE_SECONDS
from scheduler.common.project import Project
from scheduler.core.model.states import DagStatus
from scheduler.process.wakeup import wake_scheduler
from scheduler.store import control, dags, locks
from scheduler.store.database import Database

_PATIENCE_SECONDS = 3
_MOMENT_SECONDS = 5  # for which a listing waits for a scheduler to read the files


def refresh(
    project: Project, db: Database, note: Callable[[str], None], dag_id: str | None = None, *, retry: bool = False
) -> None:
    """`dag_id` is the one DAG that the command is about, if there is one. Other files then needn't be waited for.

    With `retry`, the files that failed to import are read again unless that DAG is in good order.
    """
    folder, note = Folder(project), cache(note)
    # A command on one DAG would be wrong without that DAG's file, so it waits for as long as a reading may take.
    began = time.monotonic()
    deadline = began + _MOMENT_SECONDS + (project.settings.parse_timeout if dag_id else 0)

    def tell_why() -> None:
        if time.monotonic() > began + _PATIENCE_SECONDS:
            note(f"Waiting for changed DAG files. One that looks half copied must stand for {SETTLE_SECONDS} seconds.")

    while True:
        with db.read() as tx:
            active, scheduler = locks.scheduler_is_active(db, tx), control.get(tx)
            files, gone_at = dags.files(tx), dags.next_gone_at(tx)
            dag = dags.find(tx, dag_id) if dag_id else None
        if scheduler.host not in (None, socket.gethostname()):
            return  # this checkout may be stale, and is not the one that the DAGs run from
        if active and scheduler.dags_folder and Path(scheduler.dags_folder).resolve() != project.dags_folder.resolve():
            theirs = (
                f"The running scheduler reads its DAGs from {scheduler.dags_folder}, not from {project.dags_folder}."
            )
            note(f"{theirs} This command goes by the scheduler's.")
            return
        if retry and not (dag and dag.status == DagStatus.OK) and any(file.error for file in files.values()):
            project.retry_mark.touch()
        retry = False
        if dag and not dag.gone_at and dag.path in files and folder.is_current(files[dag.path]):
            return
        present = folder.scan(files)
        stale = folder.changed(files, present) or folder.vanished(files, present) or folder.new_faults(files)
        if not (stale or (gone_at and gone_at <= utcnow())) or (active and time.monotonic() > deadline):
            return
        if active:
            wake_scheduler(project, files=True)
            time.sleep(0.1)
            tell_why()
        elif _read_here(project, db, tell_why):
            return


def _read_here(project: Project, db: Database, tell_why: Callable[[], None]) -> bool:
    """Read and publish the changed files. Return false if a scheduler started meanwhile."""
    from scheduler.catalog.catalog import Catalog
    from scheduler.process.events import Events
    from scheduler.process.launcher import Launcher

    events, launcher = Events(), Launcher(project)
    with closing(events), closing(launcher), closing(Catalog(project, launcher, events)) as catalog:
        with db.read() as tx:
            catalog.load(tx)
        while True:
            wait = catalog.poll()
            if catalog.has_news(utcnow()):
                with db.write() as tx:
                    if locks.scheduler_is_active(db, tx):
                        return False
                    catalog.publish(tx, utcnow(), lambda *_, **__: None)
            elif catalog.busy:
                events.wait(wait)
                if catalog.is_settling:
                    tell_why()
            else:
                return True
