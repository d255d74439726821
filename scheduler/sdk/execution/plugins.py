"""Plugins, of which only the macros count."""

import importlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from scheduler.sdk import host


class AirflowPlugin:
    """A template calls a plugin's `macros` as `macros.NAME.FUNCTION`. All else in it is ignored."""

    name: str | None = None
    macros: Sequence[Callable[..., Any]] = ()


def macros_of(name: str) -> SimpleNamespace | None:
    _import_plugins(host.code_home())
    todo = AirflowPlugin.__subclasses__()
    while todo:
        plugin = todo.pop()
        if plugin.name == name:
            return SimpleNamespace(**{macro.__name__: macro for macro in plugin.macros})
        todo += plugin.__subclasses__()
    return None


def files() -> dict[str, str]:
    """Return the paths of the project's plugins, by module name. The run's version has them, if it uses any."""
    folder = host.code_home() / "plugins"
    sources = {Path(path): source for path, source in host.pinned().items() if path.startswith(f"{folder}/")}
    sources = {path: path.read_bytes() for path in folder.rglob("*.py")} | sources
    paths = sorted(path for path, source in sources.items() if b"AirflowPlugin" in source)
    return {
        ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__"): str(path) for path in paths
    }


@cache
def _import_plugins(_home: Path) -> None:
    from importlib.metadata import entry_points

    for module in files():
        importlib.import_module(module)
    for point in entry_points(group="airflow.plugins"):
        if not point.module.startswith("airflow."):  # the providers' own are for Airflow's web server
            point.load()
