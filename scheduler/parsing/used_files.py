"""Gives a DAG file its project's files, from a version or from the disk, and records what it uses as it loads."""

import hashlib
import importlib.util
import os
import re
import sys
import time
import traceback
from contextlib import suppress
from typing import Any

from scheduler.common.code import Code, Places, file_digest
from scheduler.common.errors import Invalid
from scheduler.common.limits import CODE_FILE_BYTES
from scheduler.common.project import Project
from scheduler.process.dag_files import check_encoding, modules_in_zip
from scheduler.process.stamps import SETTINGS, settings_stamp, stamp
from scheduler.sdk import host
from scheduler.sdk.execution import masking
from scheduler.sdk.execution.pinned import PinnedFinder


def check_size(name: str, size: int) -> None:
    if size > CODE_FILE_BYTES:
        limit = f"a DAG file, a module, a template or one of source_files can have at most {CODE_FILE_BYTES >> 20} MiB"
        raise Invalid(f"{name} has {size / 2**20:,.1f} MiB, and {limit}. Have a task read the data from elsewhere.")


class UsedFiles(PinnedFinder):
    def __init__(self, project: Project, path: str, code: Code | None) -> None:
        self.places = places = Places(project)
        self.code = code
        self.dag_file = str(project.dags_folder / (code.manifest.path if code else path))
        stored = code.contents if code else {}
        super().__init__({path: stored[name] for name in stored for path in places.paths_of(name)}, places.in_project)
        self.roots = [str(project.dags_folder), str(project.code_home / "plugins"), str(project.code_home)]
        self.stamps = {SETTINGS: settings_stamp(project)}  # of all that came from the disk
        self.sources: dict[str, bytes] = {}  # the modules and templates that were read
        self.opened: dict[str, str] = {}  # the digests of the project's other files that it opened
        self.opened_at: dict[str, set[tuple[int, str]]] = {}  # by module, each with the top-level line that was running
        self.surroundings = hashlib.sha256(settings_stamp(project).encode())  # the secrets that it read go in too
        self.loading, self.began = False, time.time()
        self._project = project
        # It is taken now, so that a secret that changes during the loading has the file read again.
        self._secrets_stamp = stamp(str(project.secrets_mark))
        if not code:
            self.watch(self.dag_file)

    def install(self) -> None:
        super().install()
        sys.addaudithook(self._on_audit_event)
        host.on_secret_read = self._on_secret_read
        host.files = self

    def short_name(self, path: str) -> str:
        return path.removeprefix(str(self._project.dags_folder) + os.sep)

    def watch(self, path: str) -> None:
        """Keep the stamp that the file had when it was first used."""
        self.stamps.setdefault(path, stamp(path))

    def watch_for_module(self, name: str, roots: list[str]) -> None:
        """Watch where a module would turn up."""
        for root in roots:
            self.watch(package := os.path.join(root, *name.split(".")))
            self.watch(f"{package}.py")

    def watch_for_missing_module(self, error: ImportError) -> None:
        self.watch_for_module(error.name or "", sys.path if error.name else [])
        for root in sys.path:
            if root.endswith("-packages"):  # Installing or upgrading any package may mend it.
                self.stamps[root] = stamp(root)

    def read(self, path: str) -> bytes:
        if path not in self.sources:
            source = self.contents[path] if path in self.contents else self._read_from_disk(path)
            if path.endswith(".py"):
                check_encoding(source, path)
                host.names_past_success |= b"_success" in source and bool(re.search(rb"prev_\w*_success", source))
            self.sources[path] = source
        return self.sources[path]

    def _read_from_disk(self, path: str) -> bytes:
        self.watch(path)
        check_size(self.short_name(path), os.path.getsize(path))
        with open(os.open(path, os.O_RDONLY), "rb") as file:  # which `_on_audit_event` passes over
            return file.read()

    def unpack(self) -> None:
        """Take the modules of a zipped DAG file."""
        if not self.code:
            for name, source in modules_in_zip(self.dag_file).items():
                check_size(f"{name} in {self.short_name(self.dag_file)}", len(source))
                self.contents[f"{self.dag_file}/{name}"] = source

    def _on_audit_event(self, event: str, args: tuple[Any, ...]) -> None:
        """Every audit hook runs on every event, so this one also serves masking."""
        if event == "os.putenv":
            masking.learn_variables({args[0]: args[1]})
        elif event == "subprocess.Popen":
            masking.learn_variables(args[3] or {})
        if not self.loading or event != "open" or args[1] not in ("r", "rb") or isinstance(args[0], int):
            return
        path = os.path.abspath(os.fsdecode(args[0]))
        if not self.in_project(path) or path.startswith(f"{self._project.state}/"):
            return
        with suppress(ValueError):  # A module that is loaded by its path may be read from its bytecode.
            path = importlib.util.source_from_cache(path)
        stack = list(traceback.walk_stack(sys._getframe()))
        if any(str(frame.f_globals.get("__name__")).startswith("cosmos.") for frame, _ in stack):
            self.watch(path)  # It opens all of a dbt project, logs too. `dbt.py` says what counts.
        elif path not in self.sources and path != self.dag_file:
            self.count_in(path)
            for frame, line in stack:
                if frame.f_code.co_name == "<module>":
                    self.opened_at.setdefault(frame.f_code.co_filename, set()).add((line, path))

    def count_in(self, path: str) -> None:
        """Make a file that can't be pinned part of the version."""
        self.watch(path)
        if path not in self.opened and os.path.isfile(path):
            self.opened[path] = ""  # Taking its digest opens it again.
            with suppress(OSError):
                self.opened[path] = file_digest(path)

    def _on_secret_read(self, value: object) -> None:
        if self.loading:
            self.surroundings.update(repr(value).encode())
            self.stamps.setdefault(str(self._project.secrets_mark), self._secrets_stamp)
