"""A project's modules, as far as their text tells. One that only a task imports is never run to find that out."""

import ast
import glob
import importlib.util
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from importlib.machinery import PathFinder
from typing import Any

from scheduler.parsing.fingerprints.syntax import (
    Chain,
    Function,
    Import,
    names_bound,
    names_changed,
    statements_in,
    summary,
    top_statements,
)
from scheduler.parsing.used_files import UsedFiles

# Parsing is slow, so it is left out where a quick search shows that it would find nothing.
_IMPORTS_LATE = re.compile(rb"^[ \t]+(import|from)\s|[:;][ \t]*(import|from \S+ import)\s", re.MULTILINE)
IMPORTS_BY_NAME = re.compile(rb"import_module|__import__|import_string|resolve_name|run_module")
_MODULE_NAME = re.compile(r"([A-Za-z_][\w.]*)(:\w+|\{\w*\}|%s)?")
_MOST_HOPS = 10
OURS = "airflow", "scheduler"


class Module:
    def __init__(self, path: str, name: str, source: bytes, loaded: dict[str, Any] | None) -> None:
        self.path, self.name, self.source, self.loaded = path, name, source, loaded
        self.is_broken = False

    @cached_property
    def tree(self) -> ast.Module:
        try:
            return ast.parse(self.source)
        except (SyntaxError, ValueError):  # The task that imports it will fail.
            self.is_broken = True
            return ast.Module([], [])

    @cached_property
    def statements(self) -> list[ast.stmt]:
        return list(top_statements(self.tree.body))

    @cached_property
    def bindings(self) -> dict[str, list[ast.stmt]]:
        found = defaultdict(list)
        for statement in self.statements:
            for name in set(names_bound(statement)):
                found[name].append(statement)
        return dict(found)

    @cached_property
    def classes(self) -> list[ast.ClassDef]:
        return [node for node in statements_in(self.tree) if isinstance(node, ast.ClassDef)]

    @cached_property
    def top_imports(self) -> list[Import]:
        return [node for node in statements_in(self.tree, nested=False) if isinstance(node, Import)]

    @cached_property
    def imports(self) -> dict[str, list[Chain]]:
        return self.aliases(self.top_imports)

    @property
    def package(self) -> str:
        return self.name if self.path.endswith("/__init__.py") else self.name.rpartition(".")[0]

    def aliases(self, imports: Iterable[Import]) -> dict[str, list[Chain]]:
        """Return what each name that these imports bind stands for. `*` has the modules that give all theirs."""
        found = defaultdict(list)
        for node in imports:
            for alias in node.names:
                whole = self.target(node, alias)
                if alias.asname or isinstance(node, ast.ImportFrom):
                    found[alias.asname or alias.name].append(whole)
                else:
                    found[whole[0]].append(whole[:1])
        return dict(found)

    def target(self, node: Import, alias: ast.alias) -> Chain:
        name = alias.name
        if isinstance(node, ast.ImportFrom):
            own = self.name.split(".") + (["__init__"] if self.path.endswith("/__init__.py") else [])
            name = ".".join(filter(None, [*(own[: -node.level] if node.level else ()), node.module, name]))
        return tuple(name.removesuffix(".*").split("."))

    def may_have(self, name: str) -> bool:
        return name in self.bindings or name in self.imports or "*" in self.imports

    def makers_of(self, name: str) -> list[ast.stmt]:
        """Return the statements that bind a name, and those that may change the value that it has."""
        own = self.bindings.get(name, [])
        if all(isinstance(one, Function) for one in own):
            return own
        return [one for one in self.statements if one in own or name in self._touched[one]]

    @cached_property
    def _touched(self) -> dict[ast.stmt, set[str]]:
        """Return the names whose values each statement may change as it runs, also by the functions that it calls."""
        found = {statement: set(names_changed(statement)) for statement in self.statements}
        for names in found.values():
            for called in [one for name in names for one in self.bindings.get(name, ()) if isinstance(one, Function)]:
                if self.loaded is None:
                    names.update(chain[0] for chain in summary(called).chains)
                elif not called.decorator_list:
                    names.update(name for one in called.body for name in names_changed(one))
        return found


class Modules:
    def __init__(self, files: UsedFiles) -> None:
        self._files = files
        self._by_path: dict[str, Module] = {}
        self._by_name: dict[str, Module | None] = {}
        self._roots = [root for root in map(os.path.abspath, sys.path) if files.in_project(f"{root}/.")]
        self.loose_ends: set[str] = set()
        self._imports_by_name = False

    def at(self, path: str, name: str = "") -> Module:
        if path not in self._by_path:
            imported = self._files.module_names.get(path)
            loaded = getattr(sys.modules.get(imported or ""), "__dict__", None)
            self._by_path[path] = Module(path, imported or name, self._files.read(path), loaded)
        return self._by_path[path]

    def of_file(self, path: object) -> Module | None:
        is_ours = isinstance(path, str) and self._files.in_project(path) and self._exists(path)
        return self.at(str(path)) if is_ours and str(path).endswith(".py") else None

    def _exists(self, path: str) -> bool:
        return path in self._files.contents or os.path.isfile(path)

    def named(self, name: str) -> Module | None:
        if name not in self._by_name:
            stems = [] if self._is_installed(name.partition(".")[0]) else self._stems(name)
            paths = (path for stem in stems for path in (f"{stem}/__init__.py", f"{stem}.py") if self._exists(path))
            self._by_name[name] = next((self.at(path, name) for path in paths), None)
        return self._by_name[name]

    def _stems(self, name: str) -> list[str]:
        return [os.path.join(root, *name.split(".")) for root in self._roots]

    def _is_installed(self, top: str) -> bool:
        spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else PathFinder.find_spec(top)
        if spec and spec.origin:
            return not self._files.in_project(os.path.abspath(spec.origin))
        return top in OURS or top in sys.stdlib_module_names

    def split(self, chain: Chain) -> tuple[Module | None, Chain]:
        """Return the innermost module that a dotted name leads to, and the rest of the name."""
        for length in range(len(chain), 0, -1):
            if module := self.named(".".join(chain[:length])):
                package = self.named(".".join(chain[: length - 1])) if length > 1 else None
                hides_it = package and chain[:length] + chain[length - 1 : length] in package.imports.get(
                    chain[length - 1], ()
                )
                return (module, chain[length - 1 :]) if hides_it else (module, chain[length:])
        return None, chain

    def named_by(self, text: str) -> list[Module]:
        """Return the modules that a text may name or begin the name of, if any code imports by names."""
        if not (self._imports_by_name and (match := _MODULE_NAME.fullmatch(text))):
            return []
        package, _, start = match[1].rpartition(".")
        found = [self.split(tuple(match[1].rstrip(".").split(".")))[0]]
        found += self.inside(package, start) if not (start and self.named(match[1])) else ()
        return [module for module in found if module and module.path != self._files.dag_file]

    def inside(self, package: str, start: str = "") -> list[Module]:
        """Return the modules and packages in a package, or those whose names begin so."""
        names = set()
        for folder in self._stems(package) if package else ():
            self._files.watch(folder)
            names |= {os.path.splitext(path)[0] for path in glob.glob(f"{start}*", root_dir=folder)} - {"__init__"}
        return [module for name in sorted(names) if (module := self.named(f"{package}.{name}"))]

    def imported_by(self, module: Module, imports: Iterable[Import]) -> list[Module]:
        """Return the modules that these imports run, with their packages."""
        targets = {module.target(node, alias) for node in imports for alias in node.names}
        names = {".".join(target[: length + 1]) for target in targets for length in range(len(target))}
        return [found for name in sorted(names) if (found := self.named(name))]

    def loaded(self) -> list[Module]:
        return [self.at(path) for path in sorted(self._files.module_names)]

    def opened_during(self, module: Module, statement: ast.stmt) -> list[str]:
        """Return the digests of the files that a statement read as its module was loaded."""
        lines = range(getattr(statement, "lineno", 1), (statement.end_lineno or 0) + 1)
        found = self._files.opened_at.get(module.path, ())
        return sorted(
            {self._files.opened[path] for line, path in found if line in lines and path in self._files.opened}
        )

    def any_has(self, pattern: re.Pattern[bytes]) -> bool:
        return any(pattern.search(module.source) for module in self._by_path.values())

    def definition(self, module: Module, chain: Chain) -> tuple[Module, ast.stmt] | None:
        """Return the project's statement that gives the start of a dotted name its value."""
        for _ in range(_MOST_HOPS):
            if chain and chain[0] in module.bindings:
                return module, module.bindings[chain[0]][-1]
            if not (targets := chain and module.imports.get(chain[0])):
                break
            found, chain = self.split(targets[-1] + chain[1:])
            if not found:
                break
            module = found
        return None

    def take_late_imports(self) -> None:
        """Read each module that those which were read may import, through any depth."""
        done: set[str] = set()
        while todo := {path for path in self._files.sources if path.endswith(".py")} - done:
            done |= todo
            for module in map(self.at, sorted(todo)):
                self._imports_by_name |= bool(IMPORTS_BY_NAME.search(module.source))
                if module.loaded is None or _IMPORTS_LATE.search(module.source):
                    self._take_imports(module)

    def _take_imports(self, module: Module) -> None:
        for node in (one for one in statements_in(module.tree) if isinstance(one, Import)):
            for target in (module.target(node, alias) for alias in node.names):
                if self._is_installed(target[0]):
                    continue
                if b"sys.path" in module.source and not self.split(target)[0]:
                    self._add_roots_of(target[0])
                names = [".".join(target[: length + 1]) for length in range(len(target))]
                found = list(map(self.named, names))
                if not found[-1]:
                    self._files.watch_for_module(names[len(list(filter(None, found)))], self._roots)
                if not any(found) and not importlib.util.find_spec(target[0]):
                    self.loose_ends.add(names[-1])
        if module.is_broken:
            self.loose_ends.add(module.name)

    def _add_roots_of(self, top: str) -> None:
        """A task may add a folder to `sys.path` before it imports."""
        folder = glob.escape(self._files.roots[0])
        for ending in (f"/{top}.py", f"/{top}/__init__.py"):
            self._roots += (
                path.removesuffix(ending) for path in sorted(glob.glob(f"{folder}/**{ending}", recursive=True))
            )
        self._by_name = {name: module for name, module in self._by_name.items() if module}
