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
    _import_plugins(host.home() / "plugins")
    todo = AirflowPlugin.__subclasses__()
    while todo:
        plugin = todo.pop()
        if plugin.name == name:
            return SimpleNamespace(**{macro.__name__: macro for macro in plugin.macros})
        todo += plugin.__subclasses__()
    return None


@cache
def _import_plugins(folder: Path) -> None:
    from importlib.metadata import entry_points

    for path in sorted(folder.rglob("*.py")):
        if b"AirflowPlugin" in path.read_bytes():
            module = ".".join(path.relative_to(folder).with_suffix("").parts)
            importlib.import_module(module.removesuffix(".__init__"))
    for point in entry_points(group="airflow.plugins"):
        if not point.module.startswith("airflow."):  # the providers' own are for Airflow's web server
            point.load()
