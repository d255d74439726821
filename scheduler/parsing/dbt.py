"""Which files of a dbt project decide the result of a task of Cosmos. When in doubt, all of them do."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from scheduler.common.code import file_digest
from scheduler.sdk.definitions.operator import BaseOperator

_PROJECT_FILE = "dbt_project.yml"
_AT_TOP = _PROJECT_FILE, "packages.yml", "package-lock.yml", "dependencies.yml", "selectors.yml"
_FOLDERS = {"model": "models", "seed": "seeds", "snapshot": "snapshots", "macro": "macros", "test": "tests"}
_NODES = "models", "seeds", "snapshots"
_DESCRIBING = {"description", "docs", "+docs", "exposures", "metrics", "semantic_models"}
_SELECTING = {"tags", "+tags"}
_TESTING = {"tests", "data_tests", "unit_tests"}
_NOT_DECIDING = "extra_context", "cache_dir", "profile_config"
_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)")
_CALLED_BY_DBT = re.compile(r"generate_\w+_name|\w+__\w+|ref|source")
_WORD = re.compile(r"\w+")


def patterns_of(task: BaseOperator) -> list[str]:
    project = _project_of(task)
    return [glob.escape(str(path)) for path in (*project.at_top, *project.folders)] if project else []


def deciding(task: BaseOperator, given: dict[str, Any]) -> dict[str, Any]:
    """Return a task's arguments with what they lead to, and without what Cosmos notes in them for itself."""
    if not (project := _project_of(task)):
        return given
    profile = given.get("profile_config")
    mapping = getattr(profile, "profile_mapping", None)
    target = [getattr(profile, name, None) for name in ("profile_name", "target_name")]
    target += (getattr(mapping, name, None) for name in ("conn_id", "profile_args"))
    node = _node_of(task)
    runs_tests = not node or bool(re.search("Test|Build", task.task_type))
    files = list(project.deciding(Path(node["file_path"]) if node else None, runs_tests))
    return {name: value for name, value in given.items() if name not in _NOT_DECIDING} | {"dbt": (target, files)}


def _node_of(task: BaseOperator) -> Any:
    return (vars(task).get("extra_context") or {}).get("dbt_node_config")


def _project_of(task: BaseOperator) -> "_Project | None":
    """A task that runs in a container has its `project_dir` there."""
    if not any(kind.__module__.startswith("cosmos.") for kind in task.operator_class.__mro__):
        return None
    node = _node_of(task)
    folders = [Path(str(vars(task).get("project_dir"))), *(Path(node["file_path"]).parents if node else ())]
    return next((_project_in(os.path.abspath(one)) for one in folders if (one / _PROJECT_FILE).is_file()), None)


@cache
def _project_in(folder: str) -> "_Project":
    return _Project(Path(folder))


class _Project:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.at_top = [root / name for name in _AT_TOP]
        settings = _parsed(root / _PROJECT_FILE)
        settings = settings if isinstance(settings, dict) else {}
        self.folders = {
            root / name: kind for kind, usual in _FOLDERS.items() for name in settings.get(f"{kind}-paths") or [usual]
        }

    @cached_property
    def _files(self) -> dict[Path, str]:
        """Each has the kind of its folder, or is "yaml"."""
        found = {path: "yaml" for path in self.at_top if path.is_file()}
        for folder, kind in self.folders.items():
            for path in sorted(map(Path, glob.glob(f"{glob.escape(str(folder))}/**", recursive=True))):
                if path.suffix in (".sql", ".py", ".csv", ".yml", ".yaml") and path.is_file():
                    found[path] = "yaml" if path.suffix.startswith(".y") else kind
        return found

    @cached_property
    def _nodes(self) -> dict[str, Path]:
        return {path.stem: path for path, kind in self._files.items() if kind in ("model", "seed", "snapshot")}

    @cached_property
    def _names(self) -> set[str]:
        """These stand for nodes, or for their folders, in the project's YAML."""
        return {*self._nodes, *(part for path in self._nodes.values() for part in self._parts(path))}

    @cached_property
    def _macros_on_call(self) -> dict[Path, set[str]]:
        """Return the files whose macros count only where they are called. One that no one calls may replace dbt's."""
        called = {word for path in self._files for word in _WORD.findall(_MACRO.sub("", _text(path)))}
        declared = {path: set(_MACRO.findall(_text(path))) for path, kind in self._files.items() if kind == "macro"}
        return {
            path: names
            for path, names in declared.items()
            if names & called and not any(map(_CALLED_BY_DBT.fullmatch, names)) and "materialization" not in _text(path)
        }

    @cached_property
    def _has_ephemeral(self) -> bool:
        return any("ephemeral" in _text(path) for path in self._files)

    def _parts(self, path: Path) -> tuple[str, ...]:
        return path.relative_to(self._root).with_suffix("").parts[1:]

    def deciding(self, own: Path | None, runs_tests: bool) -> Iterator[str]:
        own = own and Path(os.path.abspath(own))
        nodes = [own] if own in self._nodes.values() and own else list(self._nodes.values())
        for path in nodes if self._has_ephemeral else ():  # Such a model is pasted into those that name it.
            named = (self._nodes[word] for word in sorted(self._nodes.keys() & _WORD.findall(_text(path))))
            nodes += (other for other in named if other not in nodes and self._may_be_ephemeral(other))
        always = {"macro", "test"} if runs_tests else {"macro"}
        files = [*nodes, *(path for path, kind in self._files.items() if kind in always)]
        files = [path for path in files if path not in self._macros_on_call]
        words = {word for path in files for word in _WORD.findall(_text(path))}
        others = self._names.difference(part for path in nodes for part in self._parts(path))
        unwanted = _DESCRIBING | (set() if runs_tests else _TESTING) | (_SELECTING if own else set())
        for path in (path for path, kind in self._files.items() if kind == "yaml"):
            if said := _pruned(_parsed(path), unwanted, others, words):
                yield repr(said)
                words.update(_WORD.findall(repr(said)))
        while called := [path for path, names in self._macros_on_call.items() if names & words and path not in files]:
            files += called
            words.update(word for path in called for word in _WORD.findall(_text(path)))
        yield from map(_digest, files)

    @cache  # noqa: B019
    def _may_be_ephemeral(self, node: Path) -> bool:
        others = self._names.difference(self._parts(node))
        settings = (
            _pruned(_parsed(path), _DESCRIBING, others, set()) for path, kind in self._files.items() if kind == "yaml"
        )
        return "ephemeral" in _text(node) + repr(list(settings))


def _pruned(value: Any, unwanted: set[str], others: set[str], words: set[str], under: str = "") -> Any:
    """Leave out of some YAML the `unwanted` keys, the `others` among the nodes, and sources that no word names."""
    if under in ("vars", "meta", "config") or under.startswith("+"):
        return value
    if isinstance(value, list):
        named = [(item, item.get("name") if isinstance(item, dict) else None) for item in value]
        if under in _NODES:
            named = [(item, name) for item, name in named if name not in others]
        elif under in ("sources", "tables"):
            named = [(item, name) for item, name in named if name in words]
        kept = [(_pruned(item, unwanted, others, words, "item"), name) for item, name in named]
        return [item for item, name in kept if item != {"name": name}]
    if not isinstance(value, dict):
        return value
    is_tree = under in _NODES  # of folders, in the project's file
    inner = {
        key: _pruned(item, unwanted, others, words, under if is_tree and key in _folders_in(value) else str(key))
        for key, item in value.items()
        if key not in unwanted
        and (key, under) != ("version", "")
        and not (is_tree and key in others & _folders_in(value))
    }
    return {
        key: item
        for key, item in inner.items()
        if item or str(key).startswith("+") or not isinstance(item, list | dict)
    }


def _folders_in(tree: dict[Any, Any]) -> set[str]:
    return {key for key, item in tree.items() if isinstance(item, dict) and not str(key).startswith("+")}


_digest = cache(lambda path: file_digest(str(path)))


@cache
def _text(path: Path) -> str:
    return "" if path.suffix == ".csv" else path.read_text(errors="replace")


@cache
def _parsed(path: Path) -> Any:
    import yaml

    with suppress(yaml.YAMLError):
        return yaml.safe_load(_text(path))
    return _text(path)
