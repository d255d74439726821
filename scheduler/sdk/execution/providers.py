"""What the installed provider packages offer, as their entry points describe it. Nothing is read until it is needed."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

_STANDARD = "apache-airflow-providers-standard"  # minisched has its own operators for this one's


class Provider(NamedTuple):
    version: str
    data: dict[str, Any]


@cache
def installed(*, only_airflows: bool = False) -> dict[str, Provider]:
    """Return the providers by the names of their packages. Airflow's own describe themselves with no other import."""
    from importlib.metadata import entry_points

    found = {}
    for point in entry_points(group="apache_airflow_provider"):
        is_wanted = point.module.startswith("airflow.providers.") or not only_airflows
        if is_wanted and point.dist and point.dist.name.replace("_", "-") != _STANDARD:
            data = point.load()()
            found[data["package-name"]] = Provider(point.dist.version, data)
    return found


def offered(kind: str) -> Iterator[tuple[str, Any]]:
    """Yield each entry of a kind, such as "dialects", with the name of its package."""
    for package, provider in installed().items():
        for entry in provider.data.get(kind, ()):
            yield package, entry


def find(kind: str, key: str, value: str) -> dict[str, Any] | None:
    return next((entry for _, entry in offered(kind) if entry[key] == value), None)


def import_string(dotted_path: str) -> Any:
    module, _, name = dotted_path.rpartition(".")
    if not module:
        raise ImportError(f"{dotted_path!r} is not a module's path and a name in it")
    try:
        return getattr(__import__(module, fromlist=["__name__"]), name)  # An attempt times what is imported this way.
    except AttributeError as error:
        raise ImportError(f"cannot import name {name!r} from {module!r}", name=module) from error
