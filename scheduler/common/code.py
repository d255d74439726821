"""A version of a DAG file's code, and the names that a project's files have in any checkout."""

import hashlib
import os
import re
import sysconfig
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from scheduler.common.project import Project

READ_AT_LOAD = ""  # in place of a pattern, for the files that a DAG file opens as it is loaded
_DIGITS = 16
_NOT_THE_PROJECTS = f"{Path(__file__).parents[1]}/", f"{sysconfig.get_path('stdlib')}/"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:_DIGITS]


def file_digest(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGITS]


@dataclass(frozen=True)
class Manifest:
    """What a version consists of. Each file has its name and the digest of its content."""

    path: str  # of the DAG file
    pinned: dict[str, str] = field(default_factory=dict)  # These are stored, and runs load them from there.
    watched: dict[str, dict[str, str]] = field(default_factory=dict)  # These can't be. They are listed by pattern.
    loose_ends: tuple[str, ...] = ()  # the modules, names and files that its code asks for in vain
    fingerprints: str = ""  # a digest of those of all its tasks

    @cached_property
    def files(self) -> dict[str, str]:
        return {name: key for files in (*self.watched.values(), self.pinned) for name, key in files.items()}


@dataclass(frozen=True)
class Code:
    manifest: Manifest
    contents: dict[str, bytes] = field(default_factory=dict)  # of the pinned files, by name


class Places:
    """A file's name is its path from the DAG folder, or with `~/` from the project's folder.

    A file is the same by either side of a link to the DAG folder, which a deploy may swap.
    """

    def __init__(self, project: Project) -> None:
        dags = [str(project.dags_folder), os.path.realpath(project.dags_folder)]
        bases = [*((folder, "") for folder in dags), (str(project.code_home), "~/")]
        bases += [(parent, "../") for folder in dags if (parent := os.path.dirname(folder)) != "/"]
        self._bases = sorted(dict.fromkeys(bases), key=lambda base: -len(base[0]))
        self._prefixes = dict(reversed(self._bases))

    def name_of(self, path: str) -> str:
        for folder, prefix in self._bases:
            if path.startswith(f"{folder}/"):
                return prefix + path[len(folder) + 1 :]
        return path

    def paths_of(self, name: str) -> list[str]:
        prefix = next((prefix for prefix in ("~/", "../") if name.startswith(prefix)), "")
        return [os.path.join(folder, name.removeprefix(prefix)) for folder, its in self._bases if its == prefix]

    def in_project(self, path: str) -> bool:
        is_installed = "/site-packages/" in path or "/dist-packages/" in path or path.startswith(_NOT_THE_PROJECTS)
        return not is_installed and self.name_of(path) != path

    def neutral(self, text: str) -> str:
        """Return a text as it would be in any checkout."""
        if not any(folder in text for folder in self._prefixes):
            return text
        folders = "|".join(rf"{re.escape(folder)}(?![\w.-])" for folder, _ in self._bases)
        return re.sub(folders, lambda folder: "<project>" if self._prefixes[folder[0]] else "<dags>", text)
