"""Imports a DAG file in this process, and returns its DAGs."""

import hashlib
import importlib.util
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType, ModuleType
from typing import NoReturn, Self, TypeVar

from scheduler.common.errors import Invalid, UserError
from scheduler.common.project import Project
from scheduler.parsing import import_errors
from scheduler.parsing.used_files import UsedFiles
from scheduler.process import background
from scheduler.process.channel import Channel
from scheduler.process.dag_files import looks_like_dag_file
from scheduler.process.messages import Failed
from scheduler.sdk import host
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution import secrets_backends
from scheduler.sdk.execution.masking import masked
from scheduler.sdk.execution.xcom import DAG_MODULE_PREFIX

T = TypeVar("T")


class Loader:
    def __init__(
        self, project: Project, path: str, version: str | None, on_failure: Callable[[Failed], NoReturn]
    ) -> None:
        """With no version, the files are those on the disk. `on_failure` is told why not, and must end the process."""
        try:
            self.files = UsedFiles(project, path, host.stored().code(version) if version else None)
        except UserError as error:
            on_failure(Failed(str(error)))
        self._timeout = project.settings.parse_timeout
        self._on_failure = on_failure

    @classmethod
    def reporting_to(cls, channel: Channel, project: Project, path: str, version: str | None = None) -> Self:
        def report(failure: Failed) -> NoReturn:
            channel.send(failure)
            background.exit_with_group()

        return cls(project, path, version, report)

    def load(self) -> dict[str, DAG]:
        sys.path += self.files.roots  # They go last, so that a DAG file named `random.py` hides nothing.
        self.files.install()
        dags = self._by_id(self.run_guarded(self._import_dags))
        secrets_backends.let_go()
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
        self._on_failure(Failed(masked(error), self.files.stamps))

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
        for module in map(self._import_module, self._modules()):
            # `isinstance` would ask for `__class__`, which makes a lazy proxy do its work.
            in_globals += [value for value in vars(module).values() if issubclass(type(value), DAG)]
        return [*DAG.declared, *in_globals]

    def _modules(self) -> list[str]:
        file = self.files.dag_file
        if not file.endswith(".zip"):
            return [file]
        sys.path.append(file)
        self.files.unpack()
        at_top = {path: source for path, source in self.files.contents.items() if os.path.dirname(path) == file}
        return sorted(path for path, source in at_top.items() if looks_like_dag_file(source))

    def _import_module(self, path: str) -> ModuleType:
        spec = self.files.spec(DAG_MODULE_PREFIX + hashlib.sha256(os.fsencode(path)).hexdigest()[:16], path)
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        assert spec.loader
        spec.loader.exec_module(module)
        return module

    def _by_id(self, found: list[DAG]) -> dict[str, DAG]:
        dags: dict[str, DAG] = {}
        for dag in found:
            first = dags.setdefault(dag.dag_id, dag)
            if first is not dag:
                cause = f"dag_id {dag.dag_id!r} is already taken at line {first.line}. Rename one."
                self.refuse(dag.fileloc, dag.line, cause)
        return dags
