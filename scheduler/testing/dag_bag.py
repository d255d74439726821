"""`DagBag`: the DAGs of a folder, loaded into this process."""

import hashlib
import os
import sys
import traceback
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import Any

from scheduler.catalog.folder import Folder
from scheduler.common.errors import Invalid
from scheduler.compat import airflow
from scheduler.parsing.specs import dag_spec
from scheduler.process.dag_files import check_encoding, looks_like_dag_file, modules_in_zip
from scheduler.sdk import host
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.execution.xcom import DAG_MODULE_PREFIX


class DagBag:
    """It finds and refuses the files that the scheduler would. `import_errors` has their tracebacks, by path."""

    def __init__(
        self, dag_folder: str | os.PathLike[str] | None = None, *_: Any, collect_dags: bool = True, **__: Any
    ) -> None:
        assert host.project
        self.dag_folder = os.path.abspath(dag_folder or host.project.dags_folder)
        self.dags: dict[str, DAG] = {}
        self.import_errors: dict[str, str] = {}
        self._files = {self.dag_folder}
        if os.path.isdir(self.dag_folder):
            project = replace(host.project, settings=replace(host.project.settings, dags_folder=self.dag_folder))
            folder = Folder(project)
            self._files = {os.path.join(self.dag_folder, path) for path in folder.scan(())}
            self.import_errors = {os.path.join(self.dag_folder, path): error for path, error in folder.faults.items()}
            if self.dag_folder not in sys.path:
                sys.path.append(self.dag_folder)
        elif not os.path.exists(self.dag_folder):
            self._files = set()
        if collect_dags:
            for file in sorted(self._files):
                self.process_file(file)

    @property
    def dag_ids(self) -> list[str]:
        return list(self.dags)

    def size(self) -> int:
        return len(self.dags)

    def get_dag(self, dag_id: str) -> DAG | None:
        return self.dags.get(dag_id)

    def process_file(self, filepath: str | os.PathLike[str], *_: Any, **__: Any) -> list[DAG]:
        path = os.path.abspath(filepath)
        try:
            # A file that imports another DAG file doesn't thereby declare that file's DAGs.
            found = [dag for dag in _declared_by(path) if dag.fileloc == path or dag.fileloc not in self._files]
            self.dags |= self._checked(found)
        except (Exception, SystemExit) as error:
            self.import_errors[path] = "".join(traceback.format_exception(error)) + (airflow.explain(error) or "")
            return []
        return found

    def _checked(self, found: list[DAG]) -> dict[str, DAG]:
        by_id: dict[str, DAG] = {}
        for dag in found:
            dag_spec(dag)
            other = by_id.get(dag.dag_id) or self.dags.get(dag.dag_id)
            is_read_again = other and dag.dag_id not in by_id and other.fileloc == dag.fileloc
            if other and not is_read_again:
                raise Invalid(f"dag_id {dag.dag_id!r} is already taken at {other.fileloc}:{other.line}. Rename one.")
            by_id[dag.dag_id] = dag
        return by_id


def _declared_by(path: str) -> list[DAG]:
    if path.endswith(".zip"):
        sys.path.append(path)
        at_top = {name: source for name, source in modules_in_zip(path).items() if "/" not in name}
        sources = {f"{path}/{name}": source for name, source in at_top.items() if looks_like_dag_file(source)}
    else:
        sources = {path: Path(path).read_bytes()}
    before = len(DAG.declared)
    in_globals: list[DAG] = []
    for file, source in sources.items():
        check_encoding(source, file)
        module = ModuleType(DAG_MODULE_PREFIX + hashlib.sha256(os.fsencode(file)).hexdigest()[:16])
        module.__file__ = file
        sys.modules[module.__name__] = module
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
        in_globals += [value for value in vars(module).values() if issubclass(type(value), DAG)]
    return list(dict.fromkeys([*DAG.declared[before:], *in_globals]))
