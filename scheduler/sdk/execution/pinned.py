"""Imports a project's modules from a version's stored files, under their real paths.

Another interpreter loads this too, so it needs no more than an older Python has.
"""

from __future__ import annotations

import importlib.util
import io
import linecache
import os
import sys
import zipimport
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType


class PinnedFinder:
    def __init__(self, contents: dict[str, bytes], in_project: Callable[[str], bool]) -> None:
        """`contents` is by path. A module that it lacks is read from the disk."""
        self.contents = contents
        self.in_project = in_project
        self.module_names: dict[str, str] = {}  # by path, of those that were imported

    def install(self) -> None:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)

    def read(self, path: str) -> bytes:
        if path in self.contents:
            return self.contents[path]
        with open(path, "rb") as file:
            return file.read()

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        on_disk = PathFinder.find_spec(name, path)
        origin = on_disk and on_disk.origin and os.path.abspath(on_disk.origin)
        if origin and not (origin.endswith(".py") and self.in_project(origin)):
            return on_disk
        if origin not in self.contents:
            stems = [os.path.abspath(os.path.join(folder, name.rpartition(".")[2])) for folder in path or sys.path]
            files = (file for stem in stems for file in (f"{stem}/__init__.py", f"{stem}.py"))
            origin = next(filter(self.contents.__contains__, files), origin)
            if not (origin or on_disk):
                return self._namespace(name, stems)
        if not origin:
            return on_disk
        spec = self.spec(name, origin)
        if on_disk and isinstance(on_disk.loader, zipimport.zipimporter):  # which knows the archive's other files
            vars(spec.loader).update({key: getattr(on_disk.loader, key) for key in ("get_data", "get_resource_reader")})
        return spec

    def _namespace(self, name: str, stems: list[str]) -> ModuleSpec | None:
        spec = ModuleSpec(name, None)
        spec.submodule_search_locations = [s for s in stems if any(file.startswith(f"{s}/") for file in self.contents)]
        return spec if spec.submodule_search_locations else None

    def spec(self, name: str, path: str) -> ModuleSpec:
        self.module_names[path] = name
        spec = importlib.util.spec_from_file_location(name, path, loader=_Loader(name, path, self.read))
        assert spec
        return spec


class _Loader(SourceFileLoader):
    """It always compiles, since cached bytecode misses an edit of the same size within the same second."""

    def __init__(self, name: str, path: str, read: Callable[[str], bytes]) -> None:
        super().__init__(name, path)
        self._read = read

    def get_code(self, fullname: str) -> CodeType:
        source = self._read(self.path)
        code = compile(source, self.path, "exec", dont_inherit=True)
        # Tracebacks and virtualenv tasks then go by the source that was loaded, whatever becomes of the file.
        lines = io.StringIO(importlib.util.decode_source(source)).readlines()
        linecache.cache[self.path] = len(source), None, lines, self.path
        return code
