"""Follows a value to all the code and the constants that it reaches.

What has been loaded is taken as it is in memory, so that factories, closures and decorators need no rule of their own.
What only a task imports is taken from its text. A library's code counts by its name.
"""

import ast
import copyreg
import os
import re
import sys
import time
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from functools import cached_property, partial, singledispatchmethod
from pathlib import PurePath
from types import FunctionType, MappingProxyType, ModuleType, NoneType
from typing import Any, NamedTuple

from scheduler.common.code import digest
from scheduler.parsing.fingerprints.modules import IMPORTS_BY_NAME, Module, Modules
from scheduler.parsing.fingerprints.set_up import set_up_of
from scheduler.parsing.fingerprints.syntax import COLOURS, Chain, Summary, definition_of, global_names, summary
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.groups import TaskGroup
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution.xcom import DAG_MODULE_PREFIX

OUTPUT_OF = "output of "  # begins the word for a task that a value refers to
_PLAIN = NoneType, bool, int, float, complex, bytes
_WRAPPED = "__wrapped__", "__func__", "fget", "fset"
_WITH_PLAIN_STATE = {*sys.stdlib_module_names, "scheduler", "airflow", "pendulum", "dateutil"}
_OF_A_PROCESS = re.compile(rf"{DAG_MODULE_PREFIX}\w+|(?<=\w):\d{{14,15}}\b| at 0x[0-9a-f]+")  # The rest are addresses.
_BOOKKEEPING = re.compile(r"__\w+__|_\w*[^_]_|_abc_impl")  # what Python itself puts in a class
_COPIED = {"__doc__", "__type_params__"}  # by a decorator, from what it wraps
_REACH_ANY_NAME = {("globals",), ("eval",), ("exec",), ("sys", "modules")}


@dataclass(eq=False)
class Trace:
    """One value, function or statement. Traces may refer to each other in cycles, so each is filled in when needed."""

    fill: "Callable[[Trace], None] | None" = None
    said: list[str] = field(default_factory=list)
    refers_to: "list[Trace]" = field(default_factory=list)
    words: set[str] = field(default_factory=set)  # those of its texts that may mean something to the task's DAG


class Reach(NamedTuple):
    digest: str
    words: set[str]


class Tracer:
    def __init__(self, modules: Modules, on_text: Callable[[Trace, str], str], began: float) -> None:
        """`on_text` is shown each text, adds what that names to the trace, and returns it as it is to count."""
        self._modules = modules
        self._on_text = on_text
        self._began = began  # when the file began to load
        self._traces: dict[Hashable, tuple[Trace, object]] = {}  # The filler keeps the value, and so its id, alive.
        self._reaches: dict[Trace, Reach] = {}

    def reach(self, trace: Trace) -> Reach:
        """Sum up a trace with all that it refers to. Tasks share those, so each is summed up once."""
        for other in trace.refers_to:
            self._reaches[other] = self._reaches.get(other) or _sum_up(other)
        parts = [self._reaches[other] for other in trace.refers_to]
        return Reach(
            _digest([*trace.said, *(part.digest for part in parts)]), trace.words.union(*(p.words for p in parts))
        )

    def refer(self, trace: Trace, key: Hashable, fill: Callable[[Trace], None]) -> None:
        trace.said.append("*")
        trace.refers_to.append(self._traces.setdefault(key, (Trace(fill), fill))[0])

    # Values

    def add(self, trace: Trace, value: Any) -> None:
        kind = type(value)  # `isinstance` would ask for `__class__`, which makes a lazy proxy do its work.
        if kind in _PLAIN:
            trace.said.append(hex(value) if kind is int else repr(value))
        elif kind is str or issubclass(kind, PurePath):
            trace.said.append(repr(self._on_text(trace, _OF_A_PROCESS.sub("", str(value)))))
        elif kind is tuple:
            self._add_all(trace, value)
        elif issubclass(kind, datetime):
            trace.said.append("now" if _came_from_now(value, self._began) else f"{value} {value.tzname()}")
        elif issubclass(kind, BaseOperator) and "task_id" in vars(value):
            trace.said.append(OUTPUT_OF + value.task_id)
            trace.words.add(OUTPUT_OF + value.task_id)
        elif issubclass(kind, DAG | TaskGroup):
            trace.said.append(kind.__name__)
        else:
            self.refer(trace, id(value), partial(self._fill, value))

    def _add_all(self, trace: Trace, values: Iterable[Any]) -> None:
        trace.said.append("(")
        for value in values:
            self.add(trace, value)
        trace.said.append(")")

    def _fill(self, value: Any, trace: Trace) -> None:
        kind = type(value)
        if kind is FunctionType:
            self._fill_function(value, trace)
        elif issubclass(kind, type):
            self._fill_class(value, trace)
        elif issubclass(kind, ModuleType):
            module = self._modules.of_file(vars(value).get("__file__"))
            self._add_name(trace, module, ()) if module else trace.said.append(value.__name__)
            for inner in self._modules.inside(value.__name__) if vars(value).get("__file__", "") is None else ():
                self.add_module(trace, inner)  # Its package has no file.
        elif kind is dict and "__builtins__" in value:  # A library holds on to a module's names.
            trace.said.append("globals")
        elif kind in (dict, MappingProxyType, type(os.environ)):
            self._add_all(trace, _without_environment(value))
        elif kind is list:
            self._add_all(trace, value)
        elif kind in (set, frozenset):
            items = {Trace(): item for item in value}
            for own, item in items.items():
                self.add(own, (item, getattr(item, "__name__", None)) if callable(item) else item)
            trace.refers_to += sorted(items, key=lambda own: own.said)
        elif issubclass(kind, Enum):
            self._add_all(trace, (kind, value.name, value.value))
        elif kind in (cached_property, singledispatchmethod):
            self.add(trace, value.func)
        else:
            self._add_all(trace, (kind, *self._state_of(value)))

    def _state_of(self, value: Any) -> list[Any]:
        """Return what would be pickled of an object. That of a library's wrapper is just what it wraps."""
        with suppress(Exception):
            if not self._module_of(type(value)):
                own = [name for name in _WRAPPED if name in dir(value)]
                if own and not hasattr(value, "__self__"):
                    return [getattr(value, name) for name in own]
            reduce = copyreg.dispatch_table.get(type(value))
            reduced = reduce(value) if reduce else value.__reduce_ex__(2)
            if isinstance(reduced, str):
                return [getattr(value, "__module__", None), reduced]
            return [*reduced[1:3], *(list(items) for items in reduced[3:5] if items)]
        with suppress(Exception):
            return [vars(value)]
        return []

    def _module_of(self, kind: type) -> Module | None:
        return self._modules.of_file(getattr(sys.modules.get(kind.__module__), "__dict__", {}).get("__file__"))

    def _fill_function(self, function: FunctionType, trace: Trace) -> None:
        code = function.__code__
        module = self._modules.of_file(code.co_filename)
        if module and (node := definition_of(code, module.tree)):
            self._add_code(trace, module, node, function.__globals__, global_names(code))
            self._add_all(trace, (function.__defaults__, function.__kwdefaults__))
        elif code.co_filename.startswith("<") and not code.co_filename.startswith("<frozen"):  # made by `exec`
            self._add_all(trace, (code.co_code, code.co_names, [one for one in code.co_consts if one is not None]))
        else:
            trace.said.append(f"{str(function.__globals__.get('__name__')).partition('.')[0]} {code.co_qualname}")
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It is empty.
                self.add(trace, cell.cell_contents)
        self._add_all(trace, _without_environment(vars(function)))

    def _fill_class(self, kind: type, trace: Trace) -> None:
        if not (module := self._module_of(kind)):
            trace.said.append(f"{_OF_A_PROCESS.sub('', kind.__module__).partition('.')[0]} {kind.__qualname__}")
            return
        for node in (node for node in module.classes if node.name == kind.__name__):
            self._add_code(trace, module, node, module.loaded or {})
        members = {
            name: value
            for name, value in vars(kind).items()
            if type(value) is FunctionType
            or not (name in COLOURS or _BOOKKEEPING.fullmatch(name) or self._is_opaque(value))
        }
        self._add_all(trace, (kind.__name__, kind.__bases__, *sorted(members.items())))

    # Code

    def _add_code(
        self,
        trace: Trace,
        module: Module,
        node: ast.AST,
        loaded: Mapping[str, Any] | None,
        used: set[str] | None = None,
    ) -> None:
        """`loaded` has the values of its global names, if it has been run. `used` has those names, if known."""
        found = summary(node, is_loaded=loaded is not None)
        trace.said.append(found.digest)
        imported = module.aliases(found.imports)
        for text in found.texts:
            self._on_text(trace, text)
        for chain in found.chains:
            trace.words.update(chain[1:] or chain)
            for target in imported.get(chain[0], ()):
                self._add_import(trace, target + chain[1:])
            if used is None or chain[0] in used:
                self._add_global(trace, module, chain, loaded or module.loaded)
        self._add_unnamed(trace, module, node, found)
        self.add_set_up(trace, [module, *self._modules.imported_by(module, found.imports)])

    def _add_unnamed(self, trace: Trace, module: Module, node: ast.AST, found: Summary) -> None:
        """Add what the code reaches by a name that it computes, or that it has in a text."""
        pattern = r"\w+" if isinstance(node, ast.ClassDef) else r"(?<=@)\w+"  # an annotation, or a query of pandas
        for name in (name for text in found.texts for name in re.findall(pattern, text)):
            if name in module.bindings or name in module.imports:
                self._add_global(trace, module, (name,), module.loaded)
        if not _REACH_ANY_NAME.isdisjoint(found.chains):
            self.add_module(trace, module)
        is_relative = {("__name__",), ("__package__",), ("__path__",)} & found.chains.keys() or "." in found.texts
        if is_relative and IMPORTS_BY_NAME.search(module.source):
            for other in self._modules.inside(module.package):
                self.add_module(trace, other)

    def add_set_up(self, trace: Trace, modules: Iterable[Module]) -> None:
        def fill(module: Module, own: Trace) -> None:
            self._fill_statements(module, set_up_of(self._modules, module), own)

        for module in self._with_their_imports(modules):
            if set_up_of(self._modules, module):
                self.refer(trace, module, partial(fill, module))

    def _with_their_imports(self, modules: Iterable[Module]) -> list[Module]:
        found = list(dict.fromkeys(modules))
        for module in found:
            imported = self._modules.imported_by(module, module.top_imports) if module.loaded is None else ()
            found += [other for other in imported if other not in found]
        return found

    def _fill_statements(self, module: Module, statements: list[ast.stmt], trace: Trace) -> None:
        for statement in statements:
            self._add_code(trace, module, statement, None)
            trace.said += self._modules.opened_during(module, statement)

    def _add_import(self, trace: Trace, chain: Chain) -> None:
        module, rest = self._modules.split(chain)
        self._add_name(trace, module, rest) if module else trace.said.append(".".join(chain))

    def add_module(self, trace: Trace, module: Module) -> None:
        self._add_name(trace, module, ())

    def _add_name(self, trace: Trace, module: Module, chain: Chain) -> None:
        """Add what another module takes from this one. With no name, that may be anything."""

        def fill(own: Trace) -> None:
            if not chain:
                for name in sorted(module.bindings.keys() | module.imports.keys() - {"*"}):
                    self._add_global(own, module, (name,), module.loaded)
                for target in module.imports.get("*", ()):
                    self._add_import(own, target)
                for other in self._modules.inside(module.name):
                    self.add_module(own, other)
            elif not self._add_global(own, module, chain, module.loaded):
                self._modules.loose_ends.add(f"{module.name}.{chain[0]}")
            if module.is_broken:
                own.said.append(digest(module.source))

        self.refer(trace, (module, chain), fill)

    def _add_global(self, trace: Trace, module: Module, chain: Chain, loaded: Mapping[str, Any] | None) -> bool:
        """Say whether the module has that name."""
        name, rest = chain[0], chain[1:]
        if loaded is not None and name in loaded and name != "__doc__":
            value = loaded[name]
            if issubclass(type(value), ModuleType):
                if rest and value.__name__ not in sys.modules:  # It was loaded by its path.
                    self.add(trace, vars(value).get(rest[0]))
                elif rest:
                    self._add_import(trace, (*value.__name__.split("."), *rest))
                else:
                    self.add(trace, value)
                return True
            if rest[:1] == ("__doc__",):
                self.add(trace, value.__doc__)
            if rest[:1] == ("__subclasses__",) and issubclass(type(value), type):
                self._add_all(trace, type.__subclasses__(value))
            if not (self._is_opaque(value) and (name in module.bindings or name in module.imports)):
                self.add(trace, value)
                return True
        elif loaded is not None:
            return "__getattr__" in loaded and self._add_global(trace, module, ("__getattr__",), loaded)
        if name in module.bindings:
            self.refer(trace, (module, name), partial(self._fill_statements, module, module.makers_of(name)))
        targets = [target + rest for target in module.imports.get(name, ())]
        is_own = bool(targets) or name in module.bindings
        for target in module.imports.get("*", ()):  # One may replace what the module has of its own.
            if (other := self._modules.split(target)[0]) and (not is_own or other.may_have(name)):
                targets.append(target + chain)
        for target in targets:
            self._add_import(trace, target)
        return bool(targets) or name in module.bindings or name.startswith("__")

    def _is_opaque(self, value: object) -> bool:
        """A library's object, such as a client, may differ in each process. The statement that made it doesn't."""
        kind = type(value)
        is_plain = str(kind.__module__).partition(".")[0] in _WITH_PLAIN_STATE or issubclass(kind, type | BaseOperator)
        return not (is_plain or self._module_of(kind))


def _without_environment(mapping: Mapping[Any, Any]) -> Iterable[tuple[Any, Any]]:
    """A copy of the environment differs in each process, so only what was added to it counts."""
    is_copy = len(mapping) >= len(os.environ) > 0 and all(name in mapping for name in os.environ)
    return [pair for pair in mapping.items() if not (is_copy and pair in os.environ.items()) and pair[0] not in _COPIED]


def _digest(said: Iterable[object]) -> str:
    return digest("\n".join(map(str, said)).encode(errors="backslashreplace"))


def _sum_up(first: Trace) -> Reach:
    order, numbers = [first], {first: 0}
    said: list[object] = []
    for trace in order:
        if fill := trace.fill:
            trace.fill = None
            fill(trace)
        for other in trace.refers_to:
            if numbers.setdefault(other, len(order)) == len(order):
                order.append(other)
        said += *trace.said, [numbers[other] for other in trace.refers_to]
    return Reach(_digest(said), set().union(*(trace.words for trace in order)))


def _came_from_now(value: datetime, began: float) -> bool:
    """Odd microseconds show that. Whole milliseconds may have been typed, unless the second hand stood there too."""
    if value.microsecond in (0, 999_000, 999_999):
        return False
    second = value.second + value.microsecond / 1e6
    return value.microsecond % 1000 != 0 or (second - began) % 60 <= time.time() - began
