"""Answers every import of `airflow`. Only minisched's child processes and `scheduler.testing` install this.

Airflow's own modules are made from the tables in `paths.py` and `provider_paths.py`, so an Airflow that is installed
is never imported. Only below `airflow.providers` do real files count: the installed provider packages run as they are.
"""

import importlib
import os
import re
import sys
import traceback
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from scheduler.common.errors import needs_extra
from scheduler.compat.paths import MODULES, Later
from scheduler.sdk.arguments import SEE_DOCS
from scheduler.sdk.execution import plugins
from scheduler.sdk.execution.providers import import_string

_SEE_PROVIDERS = "See docs/providers.md."
_PROVIDERS = "airflow.providers"
# These hold several providers, each in a package of its own.
_FAMILIES = {f"{_PROVIDERS}.{name}" for name in ("apache", "atlassian", "cncf", "common", "dbt", "microsoft")}
# Our table of this one stands in until its package is installed, which knows best what the other providers ask of it.
_COMPAT_SDK = f"{_PROVIDERS}.common.compat.sdk"
_FEATURES = {
    r"partition|mapper": "asset partitions",
    r"DagBag": "outside tests, which import scheduler.testing",
    r"\.models\.|\.jobs": "Airflow's database models",
}


def _in_tables(path: str) -> bool:
    return any(known == path or known.startswith(f"{path}.") for known in MODULES)


def _load_provider_paths() -> None:
    importlib.import_module("scheduler.compat.provider_paths")


def _is_ours(path: str) -> bool:
    if _in_tables(path) or path in _FAMILIES:
        return True
    _load_provider_paths()
    from scheduler.compat.dropped import DROPPED, MOVED

    if path.startswith(_PROVIDERS) and path == _provider_root(path):
        return False  # the provider is not installed
    return _in_tables(path) or any(f"{known}.".startswith(f"{path}.") for known in (*DROPPED, *MOVED))


def _restore_dropped(module: ModuleType) -> None:
    from scheduler.compat import dropped

    dropped.restore(module)


def _resolved(value: Any) -> Any:
    try:
        return import_string(value.path) if isinstance(value, Later) else value
    except ModuleNotFoundError as error:  # It stays an `ImportError`, as feature detection expects.
        raise ImportError(needs_extra(value.extra, error)) from None


class _Module(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        path = f"{self.__name__}.{name}"
        if name == "timezone" and self.__name__.endswith(".sdk"):
            path = "airflow.utils.timezone"
        if not _in_tables(path):
            _load_provider_paths()
        if name in MODULES.get(self.__name__, {}):
            return _resolved(MODULES[self.__name__][name])
        if _in_tables(path):
            return importlib.import_module(path)  # as `airflow.utils.dates` works after a bare `import airflow`
        if self.__name__.endswith(".macros") and (macros := plugins.macros_of(name)):
            return macros
        raise AttributeError(_unsupported(path))


def _fall_back_on_our_table(module: ModuleType) -> None:
    """A name that works without the package must still work once it is installed."""
    own_lookup = module.__getattr__

    def look_up(name: str) -> Any:
        try:
            return own_lookup(name)
        except (AttributeError, ImportError):
            if name not in MODULES[_COMPAT_SDK]:
                raise
            return _resolved(MODULES[_COMPAT_SDK][name])

    vars(module)["__getattr__"] = look_up


class _ProviderLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        if module.__name__ == _COMPAT_SDK:
            _fall_back_on_our_table(module)
        _restore_dropped(module)


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name.partition(".")[0] != "airflow":
            return None
        may_be_installed = name.startswith(f"{_PROVIDERS}.") and (name not in MODULES or name == _COMPAT_SDK)
        if may_be_installed and (spec := PathFinder.find_spec(name, path)):
            if spec.origin and isinstance(spec.loader, SourceFileLoader):
                spec.loader = _ProviderLoader(name, spec.origin)
            return spec
        return ModuleSpec(name, self, is_package=True) if _is_ours(name) else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == _PROVIDERS:
            folders = (os.path.join(root, "airflow", "providers") for root in sys.path)
            module.__path__ = list(filter(os.path.isdir, folders))
        elif _in_tables(module.__name__):
            names = MODULES.get(module.__name__, {}).items()
            vars(module).update((name, value) for name, value in names if not isinstance(value, Later))
        else:
            _restore_dropped(module)


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def has_loaded_a_provider() -> bool:
    modules = [module for name, module in sys.modules.items() if name.startswith(_PROVIDERS)]
    return any(isinstance(module.__loader__, _ProviderLoader) for module in modules)


def _provider_root(path: str) -> str:
    """Return the path of the provider that a module is in, such as `airflow.providers.common.sql`."""
    parts = path.split(".")
    return ".".join(parts[: 4 if ".".join(parts[:3]) in _FAMILIES else 3])


def _package(path: str) -> str:
    return "apache-" + _provider_root(path).replace(".", "-").replace("_", "-")


def _unsupported(path: str) -> str:
    feature = next((f" ({words})" for sign, words in _FEATURES.items() if re.search(sign, path, re.I)), "")
    return f"minisched doesn't support {path}{feature}. {SEE_DOCS}"


def explain(error: BaseException) -> str | None:
    """Say what an import from Airflow lacked. The error itself is Python's own, as feature detection expects."""
    if not isinstance(error, ImportError):
        return None
    module = error.name or ""
    absent = re.match(r"(?:cannot import name|Could not import) '(\w+)'", str(error))
    path = f"{module or 'airflow.sdk'}.{absent[1]}" if absent else module
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    importers = [(frame.f_globals.get("__name__", ""), frame.f_code.co_filename) for frame in frames]
    installed = [name for name, file in importers if "-packages/" in file or name.startswith(f"{_PROVIDERS}.")]
    libraries = [name for name in installed if not name.startswith(("scheduler.", f"{_PROVIDERS}.common.compat"))]
    if module.startswith(_PROVIDERS) and not (absent and module in MODULES):
        needed = f" {_distribution(libraries[-1])} needs it." if libraries else ""
        return f"ImportError: {_lacking_in_provider(path)}{needed}"
    if path.partition(".")[0] == "airflow" and (module or libraries):
        needed = f"{_distribution(libraries[-1])} needs a part of Airflow: " if libraries else ""
        return f"ImportError: {needed}{_unsupported(path)}"
    if libraries and isinstance(error, ModuleNotFoundError):
        return f"ImportError: {libraries[-1]} needs the module {module!r}, which is not installed. {_SEE_PROVIDERS}"
    return f"ImportError in {_distribution(libraries[-1])}: {error}" if libraries else None


def _distribution(module: str) -> str:
    from importlib.metadata import packages_distributions

    top = module.partition(".")[0]
    return _package(module) if top == "airflow" else packages_distributions().get(top, [top])[0]


def _lacking_in_provider(path: str) -> str:
    from importlib import metadata

    package = _package(path)
    try:
        return f"{package} {metadata.version(package)} has no {path}."
    except metadata.PackageNotFoundError:
        return f"{path} is in a provider that is not installed. Run `pip install {package}`. {_SEE_PROVIDERS}"
