"""Records what a DAG file depends on as it loads, so that it is read again when any of that changes."""

import hashlib
import importlib.util
import io
import linecache
import os
import re
import sys
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import scheduler
from scheduler.common.project import Project
from scheduler.process.dag_files import check_encoding
from scheduler.process.fingerprints import SETTINGS, fingerprint, settings_fingerprint
from scheduler.sdk import host

_OUR_FOLDER = str(Path(scheduler.__file__).parent) + os.sep
_CONFIG_SUFFIXES = ".yaml", ".yml", ".json", ".toml"


class UsedFiles(MetaPathFinder):
    """The project's modules that the file imports, the configuration files that it opens and the secrets it reads."""

    def __init__(self, project: Project, dag_file: str) -> None:
        self.dag_file = dag_file
        self.roots = [str(project.dags_folder), str(project.home / "plugins"), str(project.home)]
        self.fingerprints = {dag_file: fingerprint(dag_file), SETTINGS: settings_fingerprint(project)}
        self.source_hash = hashlib.sha256(settings_fingerprint(project).encode())
        self.sources: dict[str, bytes] = {}
        self.loading = False
        self._project = project
        # It is taken now, so that a secret that changes during the loading has the file read again.
        self._secrets_fingerprint = fingerprint(str(project.secrets_mark))

    def install_hooks(self) -> None:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        sys.addaudithook(self._on_audit_event)
        host.on_secret_read = self._on_secret_read

    def in_project(self, path: str) -> bool:
        if f"{os.sep}site-packages{os.sep}" in path or path.startswith(_OUR_FOLDER):
            return False
        return any(path.startswith(root + os.sep) for root in self.roots)

    def short_name(self, path: str) -> str:
        return path.removeprefix(str(self._project.dags_folder) + os.sep)

    def watch(self, path: str) -> str:
        """Return the fingerprint that the file had when it was first used."""
        return self.fingerprints.setdefault(path, fingerprint(path))

    def watch_for_missing_module(self, error: ImportError) -> None:
        """Watch where the module would turn up, so that adding or installing it mends the file."""
        for root in sys.path:
            if error.name:
                package = os.path.join(root, *error.name.split("."))
                self.watch(package)
                self.watch(f"{package}.py")
            if root.endswith("-packages"):  # Installing or upgrading any package may mend it.
                self.fingerprints[root] = fingerprint(root)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and self.in_project(spec.origin):
            spec.loader = RecordingLoader(name, spec.origin, self)
        return spec

    def _on_audit_event(self, event: str, args: tuple[Any, ...]) -> None:
        if not self.loading or event != "open":
            return
        name, mode = args[:2]
        if str(name).endswith(_CONFIG_SUFFIXES) and str(mode).startswith("r"):
            path = os.path.abspath(name)
            if self.in_project(path):
                self.source_hash.update(self.watch(path).encode())

    def _on_secret_read(self, value: object) -> None:
        if self.loading:
            self.source_hash.update(repr(value).encode())
            self.fingerprints.setdefault(str(self._project.secrets_mark), self._secrets_fingerprint)


class RecordingLoader(SourceFileLoader):
    """It always compiles, since cached bytecode misses an edit of the same size within the same second."""

    def __init__(self, name: str, path: str, files: UsedFiles, zipped_source: bytes | None = None) -> None:
        super().__init__(name, path)
        self._files = files
        self._zipped_source = zipped_source

    def get_code(self, fullname: str) -> CodeType:
        self._files.watch(self.path)
        source = self._zipped_source or self.get_data(self.path)
        check_encoding(source, self.path)
        if b"_success" in source and re.search(rb"prev_\w*_success", source):
            host.names_past_success = True
        self._files.source_hash.update(source)
        self._files.sources[self.path] = source
        code = compile(source, self.path, "exec", dont_inherit=True)
        # Tracebacks and virtualenv tasks then go by the source that was loaded, whatever becomes of the file.
        lines = io.StringIO(importlib.util.decode_source(source)).readlines()
        linecache.cache[self.path] = len(source), None, lines, self.path
        return code
