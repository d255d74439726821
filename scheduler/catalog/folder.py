"""Finds the DAG files in a folder."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from scheduler.catalog.ignore import Ignore
from scheduler.model.project import Project
from scheduler.model.records import DagFile
from scheduler.process.dag_files import dag_files_in_zip, looks_like_dag_file
from scheduler.process.fingerprints import SETTINGS, fingerprint, settings_fingerprint, unchanged


class Folder:
    def __init__(self, project: Project) -> None:
        self.root, self._settings = str(project.dags_folder), settings_fingerprint(project)
        self._regexp = project.settings.dag_ignore_file_syntax == "regexp"
        self._verdicts: dict[str, tuple[str, bool]] = {}

    def scan(self, known: Collection[str]) -> set[str]:
        """Return the relative paths of the DAG files. One that is `known` stays a DAG file whatever it holds."""
        paths = self._walk(self.root, "", frozenset(), ())
        return {path for path in paths if path in known or self._looks_like_one(path)}

    def is_current(self, file: DagFile) -> bool:
        here = f"{self.root}/{file.path}" in file.fingerprints  # the project may have been copied or moved
        return here and file.fingerprints.get(SETTINGS) == self._settings and unchanged(file.fingerprints)

    def _walk(
        self, folder: str, prefix: str, above: frozenset[tuple[int, int]], ignores: tuple[Ignore, ...]
    ) -> Iterator[str]:
        try:
            status = os.stat(folder)
            entries = list(os.scandir(folder))
        except OSError:
            return
        here = status.st_dev, status.st_ino
        if here in above or any(entry.name == "pyvenv.cfg" for entry in entries):
            return  # a link back up, or a virtual environment
        if any(entry.name == ".airflowignore" and entry.is_file() for entry in entries):
            ignores += (Ignore(f"{folder}/.airflowignore", prefix, regexp=self._regexp),)
        for entry in entries:
            if entry.name.startswith(".") or entry.name == "__pycache__" or not entry.name.isprintable():
                continue
            if any(ignore.matches(prefix + entry.name + "/" * os.path.isdir(entry)) for ignore in ignores):
                continue
            if entry.name.endswith((".py", ".zip")) and os.path.isfile(entry):
                yield prefix + entry.name
            elif os.path.isdir(entry):
                yield from self._walk(entry.path, f"{prefix}{entry.name}/", above | {here}, ignores)

    def _looks_like_one(self, path: str) -> bool:
        full = f"{self.root}/{path}"
        seen = fingerprint(full)
        if self._verdicts.get(path, (None,))[0] != seen:
            try:
                is_dag_file = (
                    bool(dag_files_in_zip(full))
                    if path.endswith(".zip")
                    else looks_like_dag_file(Path(full).read_bytes())
                )
                self._verdicts[path] = seen, is_dag_file
            except OSError:
                self._verdicts[path] = seen, True  # reading it will say why
        return self._verdicts[path][1]
