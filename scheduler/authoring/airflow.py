"""Maps Airflow's module paths onto minisched's objects. Only minisched's child processes install this."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from scheduler.authoring import api
from scheduler.authoring.arguments import SEE_DOCS

_STANDARD = "airflow.providers.standard"

# Each module, and the names in it. `Theirs=Ours` stands for a name that differs.
PATHS = {
    "airflow": "DAG",
    "airflow.sdk": "DAG BaseOperator TriggerRule",
    "airflow.models": "DAG BaseOperator",
    "airflow.models.dag": "DAG",
    "airflow.models.baseoperator": "BaseOperator",
    "airflow.operators.bash": "BashOperator",
    "airflow.operators.bash_operator": "BashOperator",
    "airflow.operators.python": "PythonOperator",
    "airflow.operators.python_operator": "PythonOperator",
    "airflow.operators.empty": "EmptyOperator",
    "airflow.operators.dummy": "DummyOperator=EmptyOperator EmptyOperator",
    "airflow.operators.dummy_operator": "DummyOperator=EmptyOperator",
    "airflow.utils.trigger_rule": "TriggerRule",
    f"{_STANDARD}.operators.bash": "BashOperator",
    f"{_STANDARD}.operators.python": "PythonOperator",
    f"{_STANDARD}.operators.empty": "EmptyOperator",
}
_MODULES = {path.rsplit(".", depth)[0] for path in PATHS for depth in range(path.count(".") + 1)}


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        # As `airflow.utils.dates` works after a bare `import airflow`.
        __import__(path := f"{self.__name__}.{name}")
        return sys.modules[path]


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "airflow":
            return None
        if name not in _MODULES:
            raise ImportError(f"minisched doesn't support {name}. {SEE_DOCS}")
        return ModuleSpec(name, self, is_package=True)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        for entry in PATHS.get(module.__name__, "").split():
            theirs, _, ours = entry.partition("=")
            setattr(module, theirs, getattr(api, ours or theirs))


def install() -> None:
    sys.meta_path.insert(0, _Finder())
