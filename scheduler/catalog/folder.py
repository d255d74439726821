"""Finds the DAG files in a folder. Whatever is wrong in it is a fault of one path, and is never raised."""

import os
import stat
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from scheduler.common.project import Project
from scheduler.common.records import DagFile
from scheduler.process.dag_files import head_of, looks_like_dag_file, top_modules_in_zip
from scheduler.process.stamps import SETTINGS, settings_stamp, stamp, unchanged

if TYPE_CHECKING:
    from scheduler.catalog.ignore import Ignore

ROOT = "."  # the path of a fault of the DAG folder itself
_IGNORE_FILE = ".airflowignore"
_PASSED_OVER = "__pycache__", "lost+found"
_PATH_BYTES = 1024  # a path is a key, and Postgres refuses a long one
_MOST_VISITS = 100  # to one folder. Folders that link to each other have ever more paths.
_MOST_LINES = 10  # that are named, of one ignore file


class _Place(NamedTuple):
    prefix: str  # the folder's relative path, with a slash at its end unless it is the root
    above: frozenset[tuple[int, int]]
    ignores: "tuple[tuple[str, Ignore], ...]"  # each with its own prefix, the nearest first


class Folder:
    def __init__(self, project: Project) -> None:
        self.root, self._settings = str(project.dags_folder), settings_stamp(project)
        self._regexp = project.settings.dag_ignore_file_syntax == "regexp"
        self._verdicts: dict[str, tuple[str, bool]] = {}
        self._ignores: dict[str, tuple[str, Ignore]] = {}
        self.faults: dict[str, str] = {}  # by path, the import errors that the last scan found without a reader

    def scan(self, known: Collection[str]) -> set[str]:
        """Return the relative paths of the DAG files. One that is `known` stays a DAG file whatever it holds."""
        self.faults = {}
        found = {path for path in self._walk() if path in known or self._looks_like_one(path)}
        for path in [path for path in found if not path.isprintable()]:
            self._fault(path, "its name has a character that can't be printed, or isn't in UTF-8. Rename it.")
            found.remove(path)
        return found

    def is_current(self, file: DagFile) -> bool:
        here = f"{self.root}/{file.path}" in file.stamps  # the project may have been copied or moved
        return here and file.stamps.get(SETTINGS) == self._settings and unchanged(file.stamps)

    # How the last scan differs from what is stored

    def changed(self, stored: Mapping[str, DagFile], present: set[str]) -> set[str]:
        return {path for path in present if path not in stored or not self.is_current(stored[path])}

    def vanished(self, stored: Mapping[str, DagFile], present: set[str]) -> list[str]:
        seen = present | self.faults.keys()
        return [path for path, file in stored.items() if file.stamps and path not in seen]

    def new_faults(self, stored: Mapping[str, DagFile]) -> dict[str, str]:
        return {path: error for path, error in self.faults.items() if path not in stored or stored[path].error != error}

    def _fault(self, path: str, cause: str) -> None:
        self.faults[_key(path)] = _printable(f"{path or self.root}: {cause}")

    def _walk(self) -> Iterator[str]:
        above = set()
        for parent in Path(os.path.realpath(self.root)).parents:
            with suppress(OSError):
                above.add(_identity(parent))
        places, visits = [_Place("", frozenset(above), ())], Counter[tuple[int, int]]()
        while places:
            place = places.pop()
            path = place.prefix.removesuffix("/")
            try:
                if (here := _identity(f"{self.root}/{path}")) in place.above:
                    continue  # a link back up
                visits[here] += 1
                if visits[here] <= _MOST_VISITS:
                    yield from self._look_in(place._replace(above=place.above | {here}), places)
                elif visits[here] == _MOST_VISITS + 1:
                    self._fault(path, f"links lead to this folder by over {_MOST_VISITS} paths. Remove some.")
            except OSError as error:
                if not (path and isinstance(error, FileNotFoundError)):  # or else it has only just been removed
                    self._fault(path, f"the folder can't be read: {error.strerror}.")

    def _look_in(self, place: _Place, places: list[_Place]) -> Iterator[str]:
        """Yield the files that may be DAG files, and add the folders to `places`."""
        with os.scandir(f"{self.root}/{place.prefix}") as listing:
            entries = {entry.name: entry for entry in listing}
        if "pyvenv.cfg" in entries:
            if not place.prefix:
                self._fault("", "the folder is a virtual environment, so nothing in it is read. Set dags_folder.")
            return
        if _IGNORE_FILE in entries and self._is_file(path := place.prefix + _IGNORE_FILE):
            try:
                place = place._replace(ignores=((place.prefix, self._ignore(path)), *place.ignores))
            except OSError as error:
                self._fault(path, f"it can't be read, so it has no effect: {error.strerror}.")
        for name, entry in sorted(entries.items()):
            if name.startswith(".") or name in _PASSED_OVER:
                continue
            path, is_folder = place.prefix + name, _is_folder(entry)
            may_hold_dags = is_folder or name.endswith((".py", ".zip"))
            if not may_hold_dags or _is_ignored(f"{path}/" if is_folder else path, place):
                continue
            if len(os.fsencode(path)) > _PATH_BYTES:
                self._fault(f"{path[:200]}...", f"the path is longer than {_PATH_BYTES:,} bytes. Shorten it.")
            elif is_folder:
                places.append(place._replace(prefix=f"{path}/"))
            elif self._is_file(path):
                yield path
        for prefix, ignore in place.ignores:  # last, since a line may fail only as it is matched
            if lines := sorted(ignore.faults.items())[:_MOST_LINES]:
                path = prefix + _IGNORE_FILE
                self.faults[_key(path)] = "\n".join(_printable(f"{path}:{line}: {cause}") for line, cause in lines)

    def _is_file(self, path: str) -> bool:
        full = f"{self.root}/{path}"
        try:
            if stat.S_ISREG(os.stat(full).st_mode):
                return True
            self._fault(path, "it is not a regular file, so it is not read.")  # opening a pipe could take for ever
        except FileNotFoundError:
            if os.path.islink(full):
                self._fault(path, "it is a link to a file that isn't there.")
        except OSError as error:
            self._fault(path, f"it can't be read: {error.strerror}.")
        return False

    def _ignore(self, path: str) -> "Ignore":
        from scheduler.catalog.ignore import Ignore

        full = f"{self.root}/{path}"
        seen = stamp(full)
        if self._ignores.get(path, (None,))[0] != seen:
            self._ignores[path] = seen, Ignore(full, regexp=self._regexp)
        return self._ignores[path][1]

    def _looks_like_one(self, path: str) -> bool:
        full = f"{self.root}/{path}"
        seen = stamp(full)
        if self._verdicts.get(path, (None,))[0] != seen:
            try:
                verdict = (
                    bool(top_modules_in_zip(full)) if path.endswith(".zip") else looks_like_dag_file(head_of(full))
                )
            except Exception:  # a damaged archive raises all kinds
                verdict = True  # reading it will say why
            self._verdicts[path] = seen, verdict
        return self._verdicts[path][1]


def _identity(folder: str | Path) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_dev, status.st_ino


def _is_folder(entry: os.DirEntry[str]) -> bool:
    with suppress(OSError):  # as for a link to itself
        return entry.is_dir()
    return False


def _is_ignored(path: str, place: _Place) -> bool:
    verdicts = (ignore.verdict(path.removeprefix(prefix)) for prefix, ignore in place.ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _key(path: str) -> str:
    return _printable(path)[:_PATH_BYTES] or ROOT


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
