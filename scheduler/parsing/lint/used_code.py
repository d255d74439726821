"""Finds the source that a DAG uses: its own statements, and by name the project's code that those refer to."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from scheduler.sdk.definitions.operator import BaseOperator

_DATES = {"start_date", "end_date"}
_WORK_ARGUMENTS = {"op_kwargs", "params", "conf", "env"}
_NO_WORK = {"doc_md", "doc", "description", "schedule", "timetable", "deadline"}
_DECLARING_CALL = re.compile(r"dag$|operator$|sensor$|^task$|^dict$", re.IGNORECASE)


class UsedNode(NamedTuple):
    file: str
    node: ast.AST
    statement: ast.stmt  # the top-level one that holds the node
    goes_into: str | None  # "start_date" or "end_date" of a DAG or a task, or "work" for a task's own arguments


class _Statement(NamedTuple):
    file: str
    node: ast.stmt


class UsedCode:
    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self._modules = {file: ast.parse(source).body for file, source in sources.items()}
        self._definitions: dict[str, list[_Statement]] = defaultdict(list)
        for file, statements in self._modules.items():
            for statement in statements:
                for name in _names_defined(statement):
                    self._definitions[name].append(_Statement(file, statement))
        self._walked: dict[frozenset[_Statement], list[UsedNode]] = {}  # DAGs made in a loop share their source.

    def reached_from(self, places: Iterable[tuple[str, int]]) -> list[UsedNode]:
        """Return the nodes of the statements at these files and lines, and of all that they refer to."""
        roots = frozenset(
            _Statement(file, statement)
            for file, line in set(places)
            for statement in self._modules.get(file, ())
            if statement.lineno <= line <= (statement.end_lineno or 0)
        )
        if roots not in self._walked:
            self._walked[roots] = list(self._walk(roots))
        return self._walked[roots]

    def _walk(self, roots: Iterable[_Statement]) -> Iterator[UsedNode]:
        todo: list[tuple[_Statement, str | None]] = [(root, None) for root in roots]
        seen = set(todo)
        while todo:
            statement, statement_goes_into = todo.pop()
            for node, goes_into in _nodes(statement.node, statement_goes_into):
                yield UsedNode(statement.file, node, statement.node, goes_into)
                for definition in self._definitions_used_by(node):
                    if (definition, goes_into) not in seen:
                        seen.add((definition, goes_into))
                        todo.append((definition, goes_into))

    def _definitions_used_by(self, node: ast.AST) -> list[_Statement]:
        match node:
            case ast.Name(id=name, ctx=ast.Load()) | ast.Attribute(attr=name, ctx=ast.Load()):
                return self._definitions.get(name, [])
        return []


def _names_defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return [statement.name]
        case ast.Assign():
            return [target.id for target in statement.targets if isinstance(target, ast.Name)]
        case ast.AnnAssign(target=ast.Name(id=name)) | ast.AugAssign(target=ast.Name(id=name)):
            return [name]
    return []


def _nodes(node: ast.AST, goes_into: str | None) -> Iterator[tuple[ast.AST, str | None]]:
    """Walk a node, leaving out documentation, schedules and callbacks, which do none of a task's work."""
    yield node, goes_into
    for label, child in _labelled_children(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if is_docstring or label in _NO_WORK or label.endswith("_callback"):
            continue
        if label in _WORK_ARGUMENTS:
            yield from _nodes(child, "work")
        elif label in _DATES and goes_into is None and _declares(node):
            yield from _nodes(child, label)
        else:
            yield from _nodes(child, goes_into)


def _labelled_children(node: ast.AST) -> list[tuple[str, ast.AST]]:
    """A child's label is its key in a dict, or its name as an argument."""
    if isinstance(node, ast.Dict):
        return [(_key_text(key), value) for key, value in zip(node.keys, node.values, strict=True)]
    return [(getattr(child, "arg", None) or "", child) for child in ast.iter_child_nodes(node)]


def _key_text(key: ast.expr | None) -> str:
    return str(key.value) if isinstance(key, ast.Constant) else ""


def _declares(node: ast.AST) -> bool:
    """Say whether a `start_date` in this node is a DAG's or a task's, rather than one in a task's own work."""
    if isinstance(node, ast.Call):
        return bool(_DECLARING_CALL.search(ast.unparse(node.func)))
    keys = set(map(_key_text, node.keys)) if isinstance(node, ast.Dict) else set()
    if keys <= _DATES:
        return True
    other_task_arguments = BaseOperator.argument_names() - _DATES - {"params"}
    return not keys.isdisjoint(other_task_arguments)  # It looks like `default_args`.
