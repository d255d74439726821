"""What a piece of Python says, apart from its comments, docstrings and layout, and in any version of Python."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from types import CodeType

from scheduler.common.code import digest

Chain = tuple[str, ...]  # `a.b.c`
Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
COLOURS = "ui_color", "ui_fgcolor"
_UNSAID = "ctx", "kind", "type_comment"


@dataclass
class Summary:
    digest: str = ""
    chains: dict[Chain, None] = field(default_factory=dict)  # the names that it uses
    texts: dict[str, None] = field(default_factory=dict)  # its strings, and the names of attributes
    imports: list[Import] = field(default_factory=list)


@cache
def summary(node: ast.AST, *, is_loaded: bool = False) -> Summary:
    """A function that has been loaded shows its own decorators, so those are then left out."""
    found, said = Summary(), list[str]()
    todo: list[object] = [[_bare(node) if is_loaded else node]]
    while todo:
        item = todo.pop()
        if isinstance(item, list):
            kept = [member for member in item if not (says_nothing(member) or isinstance(member, Import))]
            found.imports += (member for member in item if isinstance(member, Import))
            said.append(str(len(kept)))
            todo += reversed(kept)
        elif not isinstance(item, ast.AST):
            said.append(repr(item))
        elif isinstance(item, ast.Constant):
            said.append(f"={item.value!r}")
            if isinstance(item.value, str):
                found.texts[item.value] = None
        elif chain := chain_of(item):
            said.append(".".join(chain))
            found.chains[chain] = None
        else:
            said.append(type(item).__name__)
            todo += _fields(item)
            if isinstance(item, ast.Attribute):
                found.texts[item.attr] = None
    said += sorted(
        f"{getattr(node, 'level', '')} {getattr(node, 'module', '')} {alias.name} {alias.asname}"
        for node in found.imports
        for alias in node.names
    )
    found.digest = digest("\n".join(said).encode(errors="backslashreplace"))
    return found


def _bare(node: ast.AST) -> object:
    return [type(node).__name__, node.args, node.body] if isinstance(node, Function) else node


def _fields(node: ast.AST) -> Iterator[object]:
    """Empty ones are left out, since newer Pythons add some."""
    for name, value in ast.iter_fields(node):
        if isinstance(node, ast.JoinedStr):
            value = [part for part in value if not (isinstance(part, ast.Constant) and part.value == "")]
        if value is not None and value != [] and name not in _UNSAID:
            yield from (value, name)


def says_nothing(node: object) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Assign([ast.Name(name)]):
            return name in COLOURS
    return False


def statements_in(node: ast.AST, *, nested: bool = True) -> Iterator[ast.stmt]:
    """Without `nested`, leave out the bodies of functions and classes."""
    for part in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, part, ()):
            yield child
            if nested or not isinstance(child, Function | ast.ClassDef):
                yield from statements_in(child, nested=nested)


def chain_of(node: ast.AST) -> Chain:
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return (node.id, *reversed(names)) if isinstance(node, ast.Name) else ()


def names_bound(statement: ast.AST) -> Iterator[str]:
    """Yield the names that a statement gives a value, in its own scope. Imports are not among them."""
    if isinstance(statement, Function | ast.ClassDef):
        yield statement.name
    elif isinstance(statement, ast.Name):
        yield from [statement.id] if isinstance(statement.ctx, ast.Store) else ()
    elif not isinstance(statement, ast.Lambda | ast.comprehension):
        for child in ast.iter_child_nodes(statement):
            yield from names_bound(child)


def root_of(node: ast.AST) -> str:
    """Return the `a` of `a.b[c]()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def names_changed(node: ast.AST) -> Iterator[str]:
    """Yield the names on which a statement calls or sets something, or that it hands to a call made for its effect."""
    if isinstance(node, Function | ast.ClassDef):
        yield from map(root_of, node.decorator_list)
        return
    if isinstance(node, ast.Call):
        yield root_of(node.func)
    elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
        yield root_of(node)
    elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        yield from map(root_of, node.value.args)
    for child in ast.iter_child_nodes(node):
        yield from names_changed(child)


def top_statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield what an import runs. The statements of a `with` block come one by one."""
    for statement in body:
        if isinstance(statement, ast.With):
            yield ast.With(statement.items, [])
            yield from top_statements(statement.body)
        elif isinstance(statement, ast.If) and ast.unparse(statement.test) == "__name__ == '__main__'":
            yield from top_statements(statement.orelse)
        elif not says_nothing(statement):
            yield statement


def definition_of(code: CodeType, tree: ast.AST) -> ast.AST | None:
    """Return the `def` or the `lambda` that was compiled into this."""
    near = list(_on_line(tree, code.co_firstlineno))
    if code.co_name != "<lambda>":
        return next((node for node in near[::-1] if isinstance(node, Function) and node.name == code.co_name), None)
    spans = [((line or 0, column or 0), (last or 0, end or 0)) for line, last, column, end in code.co_positions()]
    for node in reversed(near):  # the innermost first
        if isinstance(node, ast.Lambda):
            first, last = (node.body.lineno, node.body.col_offset), (node.body.end_lineno, node.body.end_col_offset)
            if any(first <= start < end <= last for start, end in spans):
                return node
    return next((node for node in near if isinstance(node, ast.Lambda)), None)


def _on_line(node: ast.AST, line: int) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        first = getattr((getattr(child, "decorator_list", None) or [child])[0], "lineno", 0)
        if first <= line <= getattr(child, "end_lineno", line):
            yield child
            yield from _on_line(child, line)


def global_names(code: CodeType) -> set[str]:
    own = set(code.co_names).difference(code.co_varnames, code.co_cellvars, code.co_freevars)
    return own.union(*(global_names(inner) for inner in code.co_consts if isinstance(inner, CodeType)))
