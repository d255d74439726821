"""`.airflowignore`: patterns for the files under its folder that are not to be read."""

import re
from typing import NamedTuple

import regex  # type: ignore[import-untyped]

from scheduler.process.dag_files import MOST_BYTES, head_of, wide_encoding

# An anchor, an escape, an alternative, or a `.*` that is no usual glob for the names that begin with a dot.
_ONLY_IN_A_REGEX = re.compile(r"^\^|\$$|\\[.dw]|\||\.\+|^\.\*/?[\w(\[-]|\w[/_-]\.\*")
_IN_BRACKETS = re.compile(r"\[:\w+:\]|\\.|.")
_GLOB_PART = re.compile(r"\[[!^]?+\]?+(?:\[:\w+:\]|\\.|[^]\\])*+\]|\\.|(?<![^/])\*\*+(?:/|$)|.")
_MATCH_SECONDS = 0.25  # a pattern such as `(.|..)*x` can take years, and the scheduler would wait for it


class _Rule(NamedTuple):
    line: int
    pattern: regex.Pattern  # it is searched for in a path, and a folder's path ends in a slash
    ignores: bool


class Ignore:
    """Airflow 3 reads the lines as git does, and Airflow 2 as regular expressions. One that can only be that, is."""

    def __init__(self, path: str, *, regexp: bool) -> None:
        self.faults: dict[int, str] = {}  # by line
        self._rules: list[_Rule] = []
        content = head_of(path)
        if encoding := wide_encoding(content):
            self.faults[1] = f"the file is saved as {encoding.upper()}. Save it as UTF-8."
        if len(content) == MOST_BYTES:
            self.faults[1] = f"the file has over {MOST_BYTES >> 20} MiB, so it has no effect."
            return
        text = content.decode(encoding or "utf-8-sig", errors="replace")
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
            line = re.sub(r"(^|\s)#.*", "", line).lstrip()
            if pattern := line.rstrip():
                ends_in_escaped_space = line.startswith("\\ ", len(pattern) - 1)
                self._add(number, f"{pattern} " if ends_in_escaped_space else pattern, regexp)

    def _add(self, number: int, line: str, regexp: bool) -> None:
        ignores = regexp or not line.startswith("!")
        readings = [str if regexp else _from_glob]  # each makes a regular expression of it
        if not regexp and ignores and _ONLY_IN_A_REGEX.search(line):
            readings.append(str)
        causes = []
        for read in readings:
            try:
                self._rules.append(_Rule(number, regex.compile(read(line if ignores else line[1:])), ignores))
            except Exception as error:  # not only `regex.error`
                causes.append(getattr(error, "msg", error))
        if len(causes) == len(readings):
            self.faults[number] = f"`{line[:100]}` is no valid pattern, so it has no effect: {causes[0]}."
        elif "\N{REPLACEMENT CHARACTER}" in line:
            self.faults[number] = "the line is not in UTF-8. Save the file as that."

    def verdict(self, path: str) -> bool | None:
        """Say whether the last line that matches ignores the path, which is relative to this file's folder.

        A folder's path ends in a slash. A line that matches a folder says nothing about what is in it.
        """
        for rule in self._rules[::-1]:
            try:
                if any(rule.pattern.search(form, timeout=_MATCH_SECONDS) for form in {path, path.rstrip("/")}):
                    return rule.ignores
            except TimeoutError:
                self._rules.remove(rule)
                self.faults[rule.line] = "the pattern takes too long to match, so it has no effect. Simplify it."
        return None


def _from_glob(line: str) -> str:
    glob = line.removesuffix("/")
    start = "^" if "/" in glob else "(?:^|/)"
    parts = "".join(map(_translated, _GLOB_PART.findall(glob.removeprefix("/"))))
    end = "/$" if line.endswith("/") else "$"
    return f"{start}{parts}(?<=[^/]){end}"


def _translated(part: str) -> str:
    if part == "\\":
        raise ValueError("it ends in a backslash, and folders are parted by /")
    if part == "[":
        raise ValueError("a [ is never closed")
    if part.startswith("["):
        negation = "^" if part[1] in "!^" else ""
        items = _IN_BRACKETS.findall(part[2:-1] if negation else part[1:-1])
        kept = (item if item == "-" or item.startswith("[:") else re.escape(item[-1]) for item in items)
        return f"(?!/)[{negation}{''.join(kept)}]"
    if part.startswith("**"):
        return "(?:.*/)?" if part.endswith("/") else ".*"
    return {"?": "[^/]", "*": "[^/]*"}.get(part) or re.escape(part[-1])
