"""Opens and prunes task logs."""

import fcntl
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scheduler.common.project import Project
from scheduler.common.workloads import Workload
from scheduler.core.model.records import Run


def open_log(project: Project, workload: Workload) -> int:
    path = project.log_file(*workload.log)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    try:
        log = os.open(path, flags, 0o600)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        log = os.open(path, flags, 0o600)
    if project.storage_is_shared and workload.run_number and not project.scratch:
        fcntl.flock(log, fcntl.LOCK_SH)  # `executors/shipper.py` has the protocol.
        name = f"{workload.run_number} {path.stem} {workload.log_offset} {os.fstat(log).st_ino}"
        project.outbox.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            os.link(path, project.outbox / name)
    return log


def add_line(project: Project, workload: Workload, line: str) -> None:
    with suppress(OSError), open(open_log(project, workload), "w", encoding="utf-8", errors="replace") as log:
        print(f"[minisched] {line}", file=log)


def prune(project: Project, before: float, running: Iterable[Run], *, dry_run: bool = False) -> Iterator[int]:
    """Remove the logs last written before a Unix time. Yield, for each run's folder, how many there were."""
    in_use = {project.run_logs(run.dag_id, run.run_id) for run in running}
    for dag_folder in _entries(project.logs):
        for run_folder in _entries(dag_folder):
            # A quiet task's log is old, and must stay all the same.
            yield 0 if run_folder in in_use else _prune_run(run_folder, before, dry_run=dry_run)


def _prune_run(folder: Path, before: float, *, dry_run: bool) -> int:
    removed = 0
    with suppress(OSError):  # The folder isn't empty, or someone else is pruning too.
        for log in _entries(folder):
            if log.lstat().st_mtime < before:
                removed += 1
                if not dry_run:
                    log.unlink()
        if removed and not dry_run:
            folder.rmdir()
    return removed


def _entries(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from map(Path, entries)
