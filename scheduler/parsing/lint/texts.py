"""The texts that a DAG uses, and where in its files they stand: string literals and template files."""

import ast
import os
import re
import zipimport
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from scheduler.parsing.lint.used_code import UsedNode
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution.templates import template_path, texts_of

_IGNORE = re.compile(r"minisched:\s*ignore(?:\[(?P<rules>[\w, -]+)\])?")


class Text(NamedTuple):
    file: str
    first_line: int
    last_line: int
    content: str

    def matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield each match that is not commented out, with the line on which it is written."""
        search_from = self.first_line
        for match in pattern.finditer(self.content):
            line = self._line_with(match[0], search_from)
            before_on_line = self.content[: match.start()].rpartition("\n")[2]
            after_on_line = self.content[match.end() :].partition("\n")[0]
            comes_again_on_line = match[0] in after_on_line
            search_from = line if comes_again_on_line else min(line + 1, self.last_line)
            if not before_on_line.lstrip().startswith(("#", "-- ")):
                yield line, match

    def _line_with(self, words: str, search_from: int) -> int:
        """Search the file itself, since escapes and joined literals give a string other lines than its source has."""
        lines = lines_of(self.file)
        beginning = words.partition("\n")[0]
        for number in range(search_from, self.last_line + 1):
            if beginning in lines[number - 1]:
                return number
        return self.first_line


@cache
def lines_of(file: str) -> list[str]:
    archive, in_archive, name = file.rpartition(".zip/")
    if in_archive and not os.path.exists(file):
        source = zipimport.zipimporter(f"{archive}.zip").get_data(name)
    else:
        source = Path(file).read_bytes()
    return re.split(r"\r\n?|\n", source.decode("utf-8-sig", errors="replace"))


def string_literals(code: list[UsedNode]) -> Iterator[Text]:
    for used in code:
        node = used.node
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield Text(used.file, node.lineno, node.end_lineno or node.lineno, node.value)


def template_files(dag: DAG) -> Iterator[Text]:
    paths = set()
    for task in dag.tasks:
        if not task.template_ext:
            continue
        for text in texts_of(task):
            with suppress(Exception):  # The rule for broken templates reports it.
                if path := template_path(task, dag, text):
                    paths.add(os.path.abspath(path))
    for path in sorted(paths):
        if os.path.isfile(path):
            lines = lines_of(path)
            yield Text(path, 1, len(lines), "\n".join(lines))


def arguments_of(task: BaseOperator) -> dict[str, Any]:
    """Return what the task was given, by name. For a mapped task, that is what all its copies share."""
    if isinstance(task, MappedOperator):
        return dict(task.templated_values()[0])
    return vars(task)


def is_fixed(value: object) -> TypeGuard[str]:
    """Say whether this is a name that is known now, and not a template or another task's output."""
    return isinstance(value, str) and "{" not in value


def is_silenced(file: str, line: int, rule: str) -> bool:
    """The comment `minisched: ignore[rule, rule]` counts on the finding's line, or alone on the line above."""
    lines = lines_of(file)
    if _ignores(lines[line - 1], rule):
        return True
    above = lines[line - 2] if line > 1 else ""
    return above.lstrip().startswith(("#", "--", "{#")) and _ignores(above, rule)


def _ignores(text: str, rule: str) -> bool:
    comment = _IGNORE.search(text)
    if not comment:
        return False
    return not comment["rules"] or rule in re.split("[, ]+", comment["rules"])
