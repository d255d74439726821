"""Maps Airflow's module paths onto minisched's objects. Only minisched's child processes install this."""

import re
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from scheduler.compat.paths import MODULES
from scheduler.sdk.arguments import SEE_DOCS

_FEATURES = {
    r"asset|dataset|Metadata": "assets and datasets",
    r"virtualenv|ExternalPython": "virtualenv operators",
    r"timetable": "custom timetables",
    r"triggers": "custom triggers",
    r"\.providers\.(?!standard|common\.compat)": "provider packages",
    r"\.models\.|session|\.settings|\.jobs": "Airflow's database models",
}
_PACKAGES = {path.rsplit(".", depth)[0] for path in MODULES for depth in range(path.count(".") + 1)}


def _unsupported(name: str) -> str:
    feature = next((f" ({words})" for sign, words in _FEATURES.items() if re.search(sign, name, re.I)), "")
    return f"minisched doesn't support {name}{feature}. {SEE_DOCS}"


def explain(error: BaseException) -> str | None:
    """Say what an import from Airflow lacked. The error itself is Python's own, as feature detection expects."""
    if not (isinstance(error, ImportError) and error.name and error.name.partition(".")[0] == "airflow"):
        return None
    absent = re.match(r"cannot import name '(\w+)'", str(error))
    return f"ImportError: {_unsupported(f'{error.name}.{absent[1]}' if absent else error.name)}"


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        # As `airflow.utils.dates` works after a bare `import airflow`.
        path = f"{self.__name__}.{name}"
        if name == "timezone" and self.__name__.endswith(".sdk"):
            path = "airflow.utils.timezone"
        if path not in _PACKAGES:
            raise AttributeError(_unsupported(path))
        __import__(path)
        return sys.modules[path]


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=True) if name in _PACKAGES else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(MODULES.get(module.__name__, {}))


def install() -> None:
    sys.meta_path.insert(0, _Finder())
