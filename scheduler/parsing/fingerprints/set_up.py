"""The statements whose effect reaches code that doesn't name them: they set up a library, or fill a registry."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from scheduler.parsing.fingerprints.modules import OURS, Module, Modules
from scheduler.parsing.fingerprints.syntax import Function, chain_of, names_changed, root_of, statements_in, summary

_HARMLESS = *OURS, "logging", "warnings", "cosmos", "dagfactory"  # The last two only make tasks.
# Parsing is slow, so it is left out where a quick search shows that it would find nothing.
_MAY_SET_UP = re.compile(rb"^[ \t]*([a-z_][\w.]*[(\[]|\w+\.[\w.]+[ \t]*[=(\[]|@.*register)", re.MULTILINE)
_KEEPS_SUBCLASSES = re.compile(rb"__subclasses__|__init_subclass__|\(\s*(type|ABCMeta)\s*\):")


@cache
def set_up_of(modules: Modules, module: Module) -> list[ast.stmt]:
    if module.loaded is not None and not _MAY_SET_UP.search(module.source):
        return []
    return [statement for whole in module.statements for statement in _parts(modules, module, whole)]


def _parts(modules: Modules, module: Module, whole: ast.stmt) -> Iterator[ast.stmt]:
    """An `if` or a loop counts with its head, but not with the tasks that it makes."""
    parts = [whole] if isinstance(whole, Function | ast.ClassDef) else [whole, *statements_in(whole, nested=False)]
    if found := [one for one in parts if _sets_up(modules, module, one, ())]:
        yield from (ast.Expr(head) for one in parts if (head := getattr(one, "test", getattr(one, "iter", None))))
        yield from found


def _sets_up(modules: Modules, module: Module, statement: ast.AST, calling: tuple[ast.AST, ...]) -> bool:
    match statement:
        case ast.ClassDef() if statement.bases and module.loaded is None and modules.any_has(_KEEPS_SUBCLASSES):
            return not calling
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return not calling and any(_registers(modules, module, one) for one in statement.decorator_list)
        case ast.Expr(ast.Call(called)) if found := _function(modules, module, called):
            home, function = found
            makes_dags = function.decorator_list or any("DAG" in chain for chain in summary(function).chains)
            body = () if makes_dags or function in calling else statements_in(function, nested=False)
            return any(_sets_up(modules, home, one, (*calling, function)) for one in body)
        case ast.Expr(ast.Call(node)) | ast.Assign([ast.Attribute() | ast.Subscript() as node]):
            imports = module.imports | (module.aliases(summary(calling[-1]).imports) if calling else {})
            return any(target[0] not in _HARMLESS for target in imports.get(root_of(node), ()))
    return False


def _registers(modules: Modules, module: Module, decorator: ast.expr) -> bool:
    """What has been loaded shows in the project's own registries, but not in a library's."""
    node = decorator.func if isinstance(decorator, ast.Call) else decorator
    chain = chain_of(node)
    if not (found := modules.definition(module, chain)):
        return any("register" in name for name in chain)
    home, statement = found
    if not isinstance(statement, Function):
        return module.loaded is None and home is not module
    changed = {name for one in statements_in(statement) for name in names_changed(one)}
    values = (one for name in changed for one in home.bindings.get(name, ()) if not isinstance(one, Function))
    return module.loaded is None and home is not module and (any(values) or bool(changed & home.imports.keys()))


def _function(modules: Modules, module: Module, node: ast.expr) -> tuple[Module, Function] | None:
    found = modules.definition(module, chain_of(node))
    return (found[0], found[1]) if found and isinstance(found[1], Function) else None
