"""The comment `minisched: ignore`, or `minisched: ignore[rule, rule]`, which silences findings."""

import re

from scheduler.parsing.lint.texts import lines_of

_IGNORE = re.compile(r"minisched:\s*ignore(?:\[(?P<rules>[\w, -]+)\])?")


def is_silenced(file: str, line: int, rule: str) -> bool:
    """The comment counts on the finding's line, or alone on the line above."""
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
