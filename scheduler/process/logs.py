"""Opens and prunes task logs."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from scheduler.model.project import Project
from scheduler.model.records import Run
from scheduler.model.workloads import Workload


def open_log(project: Project, workload: Workload) -> int:
    path = project.log_file(*workload.log)
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
    try:
        return os.open(path, flags, 0o600)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return os.open(path, flags, 0o600)


def add_line(project: Project, workload: Workload, line: str) -> None:
    with suppress(OSError), open(open_log(project, workload), "w", encoding="utf-8", errors="replace") as log:
        print(f"[minisched] {line}", file=log)


def prune(project: Project, before: float, running: Iterable[Run], *, dry_run: bool = False) -> Iterator[int]:
    """Remove the logs last written before a Unix time. Yield, for each run's folder, how many there were."""
    in_use = {project.run_logs(run.dag_id, run.run_id) for run in running}
    for folder in (run for dag in _entries(project.logs) for run in _entries(dag)):
        removed = 0
        with suppress(OSError):  # the folder isn't empty, or someone else is pruning too
            # A quiet task's log is old, and must stay all the same.
            for log in () if folder in in_use else _entries(folder):
                if log.lstat().st_mtime < before:
                    removed += 1
                    if not dry_run:
                        log.unlink()
            if removed and not dry_run:
                folder.rmdir()
        yield removed


def _entries(folder: Path) -> Iterator[Path]:
    with suppress(OSError), os.scandir(folder) as entries:
        yield from map(Path, entries)
