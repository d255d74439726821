"""Removing from the storage what no run needs any longer."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from scheduler.actions.workspace import Workspace
from scheduler.common import storage
from scheduler.common.storage import Storage
from scheduler.store import cleaning, control

_KEY = re.compile(r'"key":"[^"]*/([^"/]+)"')


def prune_logs(ws: Workspace, before: datetime | None, *, dry_run: bool = False) -> int:
    """Remove the logs of runs that are gone, or that ended before an instant. Return how many."""
    count = 0
    with Storage(ws.project).explained():
        for folder, ended in _folders_of_ended_runs(ws, storage.LOGS):
            if not ended or (before and ended < before):
                count += len(storage.entries(folder))
                if not dry_run:
                    storage.remove(folder)
    return count


def prune_values(ws: Workspace, before: datetime | None = None, *, dry_run: bool = False) -> int:
    """Remove the files that no XCom refers to, or will once runs before an instant are cleaned. Return how many."""
    count = 0
    with Storage(ws.project).explained():
        for folder, _ in _folders_of_ended_runs(ws, storage.XCOMS):
            # They are listed first, so that none is of a rerun that begins after we have looked.
            by_task = {task: storage.entries(task) for task in storage.entries(folder)}
            with ws.db.read() as tx:
                texts = cleaning.lasting_xcoms(tx, int(folder.name), before)
            if texts is None:
                continue
            wanted = {name for text in texts for name in _KEY.findall(text)}
            for files in by_task.values():
                # JSON that is kept there may itself refer to any frame of its try.
                tries = tuple(file.name.partition("-")[0] + "-" for file in files if file.name in wanted)
                for file in (file for file in files if not file.name.startswith(tries)):
                    count += 1
                    if not dry_run:
                        storage.remove(file)
            if not (wanted or dry_run):
                for empty in (*by_task, folder):
                    storage.remove_if_empty(empty)
    return count


def _folders_of_ended_runs(ws: Workspace, kind: str) -> Iterator[tuple[Path, datetime | None]]:
    """Yield each with its run's end, or with none if the run is gone."""
    with ws.db.read() as tx:
        top = control.storage_folder(tx, ws.project)
    for folder in storage.entries(Storage(ws.project).path(f"{top}/{kind}")):
        if folder.name.isdecimal():
            with ws.db.read() as tx:
                is_open, ended = cleaning.standing(tx, int(folder.name))
            if not is_open:
                yield folder, ended
