"""The files that can't be pinned: those that `source_files` names, and those that a DAG file opens as it loads."""

import glob
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from scheduler.common.code import file_digest
from scheduler.parsing.used_files import UsedFiles
from scheduler.process.stamps import stamp
from scheduler.sdk import host
from scheduler.sdk.definitions.operator import BaseOperator


def declared_by(task: BaseOperator) -> list[str]:
    return [*(task.dag.source_files if task.dag else ()), *task.own_source_files]


def patterns_of(task: BaseOperator) -> list[str]:
    if "cosmos" not in sys.modules:
        return declared_by(task)
    from scheduler.parsing import dbt

    return declared_by(task) + dbt.patterns_of(task)


def anchored(pattern: str, dag_file: str) -> list[str]:
    """A pattern counts from the DAG file's folder, from the DAG folder and from the project's."""
    bases = os.path.dirname(dag_file), str(host.dags_folder()), str(host.code_home())
    return sorted({os.path.normpath(os.path.join(glob.escape(base), pattern)) for base in bases})


def matching(pattern: str, dag_file: str) -> list[str]:
    """A folder stands for all that is in it."""
    found = {path for whole in anchored(pattern, dag_file) for path in glob.glob(whole, recursive=True)}
    for folder in [] if pattern.endswith("**") else list(filter(os.path.isdir, found)):
        found.update(glob.glob(f"{glob.escape(folder)}/**", recursive=True))
    return sorted(path for path in found if os.path.isfile(path) and "/__pycache__/" not in path)


def digests(files: UsedFiles, paths: list[str]) -> dict[str, str]:
    found = {}
    for path in paths:
        with suppress(FileNotFoundError):
            found[files.places.name_of(path)] = file_digest(path)
    return found


class Check:
    """Tells whether an attempt may have met another file than its version has. It is made before the task runs."""

    def __init__(self, task: BaseOperator) -> None:
        self._files = files = host.files if isinstance(host.files, UsedFiles) and host.files.code else None
        self._patterns = patterns_of(task)
        self._stamps = self._look() if files else {}
        self._differing = list(self._differences(files)) if files else []

    def _look(self) -> dict[str, str]:
        assert self._files
        self._matches = {pattern: matching(pattern, self._files.dag_file) for pattern in self._patterns}
        return {path: stamp(path) for paths in (self._files.opened, *self._matches.values()) for path in paths}

    def _differences(self, files: UsedFiles) -> Iterator[str]:
        assert files.code
        manifest = files.code.manifest
        for path, key in files.opened.items():
            name = files.places.name_of(path)
            if files.stamps[path] != self._stamps[path] or manifest.files.get(name, key) != key:
                yield name
        for pattern, paths in self._matches.items():
            if paths:  # A worker that has none of them reads none.
                yield from (
                    name for name, _ in digests(files, paths).items() ^ manifest.watched.get(pattern, {}).items()
                )

    def changed(self, run_began: datetime) -> str | None:
        """Return such a file's name, once the task has run."""
        if not (files := self._files):
            return None
        paths = [path for path, _ in self._look().items() ^ self._stamps.items()]
        unpinned = files.sources.keys() - files.contents.keys()  # They were asked for by names that no file showed.
        paths += (path for path in unpinned if _may_be_newer(path, run_began) or _has_been_deployed_over(files))
        return min([*self._differing, *map(files.places.name_of, paths)], default=None)


def _may_be_newer(path: str, than: datetime) -> bool:
    """A link on the way to it may have been swapped."""
    with suppress(OSError):
        on_the_way = [Path(path), *(folder for folder in Path(path).parents if folder.is_symlink())]
        return any(one.lstat().st_ctime > than.timestamp() for one in on_the_way)
    return True


def _has_been_deployed_over(files: UsedFiles) -> bool:
    with suppress(OSError):  # The files of a zip, or of a worker with no copy, aren't there.
        return any(Path(path).read_bytes() != source for path, source in files.sources.items())
    return False
