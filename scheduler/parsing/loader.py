"""Imports a DAG file in this process, and returns its DAGs."""

import hashlib
import importlib.util
import os
import signal
import sys
import traceback
import zipimport
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import NoReturn, Self, TypeVar

from scheduler.common.errors import Invalid
from scheduler.common.project import Project
from scheduler.parsing import import_errors
from scheduler.parsing.used_files import RecordingLoader, UsedFiles
from scheduler.process import background
from scheduler.process.channel import Channel
from scheduler.process.dag_files import dag_files_in_zip
from scheduler.process.messages import Failed
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.execution.xcom import DAG_MODULE_PREFIX

T = TypeVar("T")


class Loader:
    def __init__(self, project: Project, path: str, on_failure: Callable[[Failed], NoReturn]) -> None:
        """`on_failure` is told why the file can't be loaded, and must end the process."""
        self.files = UsedFiles(project, str(project.dags_folder / path))
        self._timeout = project.settings.parse_timeout
        self._on_failure = on_failure

    @classmethod
    def reporting_to(cls, channel: Channel, project: Project, path: str) -> Self:
        def report(failure: Failed) -> NoReturn:
            channel.send(failure)
            background.exit_with_group()

        return cls(project, path, report)

    def load(self) -> dict[str, DAG]:
        sys.path += self.files.roots  # They go last, so that a DAG file named `random.py` hides nothing.
        self.files.install_hooks()
        dags = self._by_id(self.run_guarded(self._import_dags))
        # A process that runs tasks makes no spec, and may see a newer file than the reader did.
        for dag in dags.values():
            try:
                dag.refuse_unsupported()
            except Invalid as error:
                self.refuse(dag.fileloc, dag.line, str(error))
        return dags

    def run_guarded(self, users_code: Callable[[], T]) -> T:
        """Whatever goes wrong in it is the file's import error."""
        with self._guarded():
            try:
                return users_code()
            except BaseException as error:
                if isinstance(error, ImportError):
                    self.files.watch_for_missing_module(error)
                problem = import_errors.explain(error, self.files)
        self.fail(problem)

    def fail(self, error: str) -> NoReturn:
        self._on_failure(Failed(masked(error), self.files.fingerprints))

    def refuse(self, file: str, line: int, cause: str) -> NoReturn:
        self.fail(f"{self.files.short_name(file)}:{line}: {cause}")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """Report the line at which the file runs out of time or calls `os._exit`. No `except` of its own hides that."""
        pid = os.getpid()
        real_exit = os._exit

        def fail_at(frame: FrameType | None, cause: str) -> NoReturn:
            os._exit = real_exit
            self.fail(import_errors.with_location(cause, traceback.extract_stack(frame), self.files))

        def reporting_exit(status: int) -> NoReturn:
            if os.getpid() != pid or not self.files.loading:
                real_exit(status)
            fail_at(sys._getframe(1), f"the file called os._exit({status})")

        signal.signal(signal.SIGALRM, lambda _, frame: fail_at(frame, import_errors.too_slow(self._timeout)))
        signal.setitimer(signal.ITIMER_REAL, self._timeout)
        os._exit = reporting_exit
        self.files.loading = True
        try:
            yield
        finally:
            self.files.loading = False
            os._exit = real_exit
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
        if os.getpid() != pid:
            real_exit(0)  # The file forked, and this is the copy.

    def _import_dags(self) -> list[DAG]:
        in_globals: list[DAG] = []
        for path, zipped_source in self._modules().items():
            module = self._import_module(path, zipped_source)
            # `isinstance` would ask for `__class__`, which makes a lazy proxy do its work.
            in_globals += [value for value in vars(module).values() if issubclass(type(value), DAG)]
        return [*DAG.declared, *in_globals]

    def _modules(self) -> dict[str, bytes | None]:
        """Return the paths to import. One that lies in an archive comes with its source."""
        file = self.files.dag_file
        if not file.endswith(".zip"):
            return {file: None}
        sys.path.append(file)
        archive = zipimport.zipimporter(file)
        self.files.source_hash.update(self.files.fingerprints[file].encode())
        return {f"{file}/{name}": archive.get_data(name) for name in dag_files_in_zip(file)}

    def _import_module(self, path: str, zipped_source: bytes | None) -> ModuleType:
        name = DAG_MODULE_PREFIX + hashlib.sha256(os.fsencode(path)).hexdigest()[:16]
        loader = RecordingLoader(name, path, self.files, zipped_source)
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        assert spec
        module = importlib.util.module_from_spec(spec)
        sys.modules[name] = module
        loader.exec_module(module)
        return module

    def _by_id(self, found: list[DAG]) -> dict[str, DAG]:
        dags: dict[str, DAG] = {}
        for dag in found:
            first = dags.setdefault(dag.dag_id, dag)
            if first is not dag:
                cause = f"dag_id {dag.dag_id!r} is already taken at line {first.line}. Rename one."
                self.refuse(dag.fileloc, dag.line, cause)
        return dags
