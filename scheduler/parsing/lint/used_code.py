"""Finds the source that a DAG uses: its own statements, and by name the project's code that those refer to."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scheduler.sdk.definitions.operator import BaseOperator

_DATES = "start_date", "end_date"
_WORK = "work"
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef


class Found(NamedTuple):
    file: str
    node: ast.AST
    statement: ast.stmt  # the top-level one that holds the node
    under: str | None  # "start_date" or "end_date" if it goes into one; "work" if into a task's arguments


class UsedCode:
    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self._modules = {file: ast.parse(source).body for file, source in sources.items()}
        self._defined: dict[str, list[tuple[str, ast.stmt]]] = defaultdict(list)
        for file, statements in self._modules.items():
            for statement in statements:
                for name in _names_defined(statement):
                    self._defined[name].append((file, statement))

    def statements_at(self, places: Iterable[tuple[str, int]]) -> frozenset[tuple[str, ast.stmt]]:
        return frozenset(
            (file, statement)
            for file, line in set(places)
            for statement in self._modules.get(file, ())
            if statement.lineno <= line <= (statement.end_lineno or 0)
        )

    def walk(self, roots: Iterable[tuple[str, ast.stmt]]) -> Iterator[Found]:
        todo: list[tuple[str, ast.stmt, str | None]] = [(file, statement, None) for file, statement in roots]
        seen = set(todo)
        while todo:
            file, statement, under = todo.pop()
            for node, at in _nodes(statement, under):
                yield Found(file, node, statement, at)
                name = node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
                if isinstance(getattr(node, "ctx", None), ast.Load):
                    todo += (fresh := {(*definition, at) for definition in self._defined.get(name, ())} - seen)
                    seen |= fresh


def _names_defined(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", None)]
    return [target.id for target in targets if isinstance(target, ast.Name) and not isinstance(statement, ast.For)]


def _nodes(node: ast.AST, under: str | None) -> Iterator[tuple[ast.AST, str | None]]:
    """Walk a node, leaving out docstrings, documentation and callbacks, which do none of a task's work."""
    yield node, under
    children: Iterable[tuple[object, ast.AST]] = (
        (getattr(child, "arg", None), child) for child in ast.iter_child_nodes(node)
    )
    if isinstance(node, ast.Dict):
        children = ((getattr(key, "value", None), value) for key, value in zip(node.keys, node.values, strict=True))
    for label, child in children:
        words = str(label)
        if words.endswith("_callback") or words in ("doc_md", "doc", "description"):
            continue
        under_here = _WORK if words in ("op_kwargs", "params", "conf", "env") else under
        if words in _DATES and under is None and _declares(node):
            under_here = words
        if not (isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)):
            yield from _nodes(child, under_here)


def _declares(node: ast.AST) -> bool:
    """Say whether a `start_date` in this node is a DAG's or a task's, rather than one in a task's own work."""
    if isinstance(node, ast.Call):
        return bool(re.search(r"(?i)dag$|operator$|sensor$|^task$|^dict$", ast.unparse(node.func)))
    keys = {str(getattr(key, "value", "")) for key in node.keys} if isinstance(node, ast.Dict) else set()
    return keys <= set(_DATES) or not keys.isdisjoint(BaseOperator.argument_names() - {*_DATES, "params"})
