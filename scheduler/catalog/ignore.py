"""`.airflowignore`: patterns for the files under its folder that are not to be read."""

import re
from contextlib import suppress
from pathlib import Path

# An anchor, an escape, an alternative, or a `.*` where a glob would mean a name that begins with a dot.
_ONLY_IN_A_REGEX = re.compile(r"^\^|\$$|\\[.dw]|\||\.\+|(^|[/_-])\.\*")


class Ignore:
    """Airflow 3 reads the lines as git does, and Airflow 2 as regular expressions. One that can only be that, is."""

    def __init__(self, path: str, prefix: str, *, regexp: bool) -> None:
        import pathspec

        self._prefix = prefix
        self._regexes: list[re.Pattern[str]] = []
        globs = []
        with suppress(OSError):
            for line in Path(path).read_text(encoding="utf-8-sig", errors="replace").splitlines():
                if not (line := re.sub(r"(^|\s)#.*", "", line).strip()):
                    continue
                with suppress(re.error):
                    if regexp or _ONLY_IN_A_REGEX.search(line):
                        self._regexes.append(re.compile(line))
                if not regexp:
                    globs.append(line)
        self._globs = pathspec.GitIgnoreSpec.from_lines(globs)

    def matches(self, path: str) -> bool:
        """`path` is relative to the DAG folder, and ends in a slash if it is a folder."""
        path = path.removeprefix(self._prefix)
        return self._globs.match_file(path) or any(regex.search(path) for regex in self._regexes)
