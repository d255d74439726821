"""Imports a DAG file in this process, and notes each of the project's files that it depends on."""

import hashlib
import importlib.util
import os
import re
import signal
import sys
import traceback
import zipimport
from collections.abc import Callable, Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any, NoReturn

from scheduler.compat import airflow
from scheduler.model.errors import UserError
from scheduler.model.project import Project
from scheduler.process.dag_files import dag_files_in_zip
from scheduler.process.fingerprints import SETTINGS, fingerprint, settings_fingerprint
from scheduler.sdk import host
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.xcom import DAG_MODULE_PREFIX

_OURS = str(Path(__file__).parents[1]) + os.sep
_CONFIG = ".yaml", ".yml", ".json", ".toml"


class Loader(MetaPathFinder):
    def __init__(self, project: Project, path: str, give_up: Callable[["Loader", str], NoReturn]) -> None:
        """`give_up` is told why the file can't be loaded, and ends the process."""
        self._project, self._give_up = project, give_up
        self.file = str(project.dags_folder / path)
        self.fingerprints = {self.file: fingerprint(self.file), SETTINGS: settings_fingerprint(project)}
        self.source_hash = hashlib.sha256(settings_fingerprint(project).encode())
        self.sources: dict[str, bytes] = {}
        self._secrets_fingerprint = fingerprint(str(project.secrets_mark))
        self._roots = [str(project.dags_folder), str(project.home / "plugins"), str(project.home)]
        self._loading = False

    def load(self) -> dict[str, DAG]:
        sys.path += self._roots  # last, so that a DAG file named `random.py` hides nothing
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        sys.addaudithook(self._note_config)
        host.on_secret_read = self._note_secret
        limit, pid, real_exit = self._project.settings.parse_timeout, os.getpid(), os._exit

        def stop(cause: str, frame: FrameType | None) -> NoReturn:
            os._exit = real_exit
            self._give_up(self, self._located(cause, traceback.extract_stack(frame)))

        def exit_(status: int) -> NoReturn:
            if os.getpid() != pid or not self._loading:
                real_exit(status)
            stop(f"the file called os._exit({status})", sys._getframe(1))

        signal.signal(signal.SIGALRM, lambda _, frame: stop(too_slow(limit), frame))
        signal.setitimer(signal.ITIMER_REAL, limit)
        os._exit, self._loading = exit_, True
        try:
            found = self._import()
        except BaseException as error:
            found, problem = None, self._explain(error)
        os._exit, self._loading = real_exit, False
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        if os.getpid() != pid:
            real_exit(0)  # the file forked, and this is the copy
        if found is None:
            self._give_up(self, problem)
        dags: dict[str, DAG] = {}
        for dag in found:
            if (first := dags.setdefault(dag.dag_id, dag)) is not dag:
                self.refuse(
                    dag.fileloc, dag.line, f"dag_id {dag.dag_id!r} is already taken at line {first.line}. Rename one."
                )
        return dags

    def refuse(self, file: str, line: int, cause: str) -> NoReturn:
        self._give_up(self, f"{self.short(file)}:{line}: {cause}")

    def _import(self) -> list[DAG]:
        sources: dict[str, bytes | None] = {self.file: None}
        if self.file.endswith(".zip"):
            sys.path.append(self.file)
            archive = zipimport.zipimporter(self.file)
            sources = {f"{self.file}/{name}": archive.get_data(name) for name in dag_files_in_zip(self.file)}
            self.source_hash.update(self.fingerprints[self.file].encode())
        found: list[DAG] = []
        for path, source in sources.items():
            name = DAG_MODULE_PREFIX + hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
            spec = importlib.util.spec_from_file_location(name, path, loader=_Source(name, path, self, source))
            assert spec
            assert spec.loader
            module = sys.modules[name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            found += (value for value in vars(module).values() if issubclass(type(value), DAG))
        return [*DAG.declared, *found]

    def _in_project(self, path: str) -> bool:
        inside = path.startswith(tuple(root + os.sep for root in self._roots))
        return inside and f"{os.sep}site-packages{os.sep}" not in path and not path.startswith(_OURS)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader) and self._in_project(spec.origin):
            spec.loader = _Source(name, spec.origin, self)
        return spec

    def _note_config(self, event: str, args: tuple[Any, ...]) -> None:
        if self._loading and event == "open" and str(args[0]).endswith(_CONFIG) and str(args[1]).startswith("r"):
            path = os.path.abspath(args[0])
            if self._in_project(path):
                self.source_hash.update(self.fingerprints.setdefault(path, fingerprint(path)).encode())

    def _note_secret(self, value: object) -> None:
        if self._loading:
            self.source_hash.update(repr(value).encode())
            self.fingerprints.setdefault(str(self._project.secrets_mark), self._secrets_fingerprint)

    def _explain(self, error: BaseException) -> str:
        frames = list(traceback.extract_tb(error.__traceback__))
        if isinstance(error, SyntaxError):
            frames.append(traceback.FrameSummary(error.filename or self.file, error.lineno or 1, ""))
            return self._located(f"{type(error).__name__}: {error.msg}", frames)
        if isinstance(error, ImportError) and error.name:
            # Watch where the module would turn up, so that adding or installing it mends the file.
            for root in sys.path:
                base = os.path.join(root, *error.name.split("."))
                for candidate in (base, f"{base}.py"):
                    self.fingerprints.setdefault(candidate, fingerprint(candidate))
        if isinstance(error, ImportError):
            # Installing or upgrading any package may mend it.
            self.fingerprints |= {root: fingerprint(root) for root in sys.path if root.endswith("-packages")}
        if isinstance(error, SystemExit):
            return self._located(f"the file called sys.exit({error.code!r})", frames)
        cause = str(error) if isinstance(error, UserError) else airflow.explain(error) or _in_a_line(error)
        return self._located(cause[:4000], frames)

    def _located(self, cause: str, frames: Sequence[traceback.FrameSummary]) -> str:
        places = [f"{self.short(f.filename)}:{f.lineno}" for f in frames if self._in_project(f.filename)]
        places = places or [self.short(self.file)]
        return f"{places[-1]}: {cause}" + (f" (reached from {places[0]})" if places[0] != places[-1] else "")

    def short(self, path: str) -> str:
        return path.removeprefix(str(self._project.dags_folder) + os.sep)


def _in_a_line(error: BaseException) -> str:
    try:
        return f"{type(error).__name__}: {error}"
    except Exception:
        return type(error).__name__


def too_slow(limit: float) -> str:
    return f"reading the file timed out after {limit:g} seconds. Move slow work into a task, or raise parse_timeout."


class _Source(SourceFileLoader):
    """Always compiles: cached bytecode misses an edit of the same size within the same second."""

    def __init__(self, name: str, path: str, loader: Loader, zipped: bytes | None = None) -> None:
        super().__init__(name, path)
        self._loader, self._zipped = loader, zipped

    def get_code(self, fullname: str) -> CodeType:
        self._loader.fingerprints.setdefault(self.path, fingerprint(self.path))
        source = self._zipped or self.get_data(self.path)
        host.names_past_success |= b"_success" in source and bool(re.search(rb"prev_\w*_success", source))
        self._loader.source_hash.update(source)
        self._loader.sources[self.path] = source
        return compile(source, self.path, "exec", dont_inherit=True)
