"""The rules `wall-clock` and `moving-start`: code that reads the time of day where it needs a fixed date."""

import ast
import re
from collections.abc import Iterator
from functools import cache

from scheduler.parsing.lint.texts import Text
from scheduler.parsing.lint.used_code import UsedNode
from scheduler.process.messages import Finding
from scheduler.sdk.definitions.dag import DAG

_CLOCK_FUNCTIONS = {"now", "utcnow", "today", "yesterday", "tomorrow", "days_ago"}
_CLOCK_IN_TEXT = re.compile(
    r"""
      (?:\$\(|`) \s* (?:\w+=\S+\s+)* (?:[/\w]*/)? date\b (?P<flags>[^)`\n]*) [)`]?  # $(date +%F) in a shell
    | \b(?:current_date|current_timestamp|sysdate)\b (?!\s*=[^=])                   # SQL, unless it is assigned to
    | (?<![$\w]) [\w.]*? \b(?:now|utcnow|today|getdate|curdate)\(\s*\)              # a call in SQL or a template
    | \b(?:date|datetime)\(\s*'now'                                                 # SQLite
    """,
    re.IGNORECASE | re.VERBOSE,
)
_FORMATS_A_GIVEN_DATE = re.compile(r"(-d|--date|-r|-f)\b.*(\{\{|\$|\d{4}-\d\d|$(?<=[ =\"']))")
_PRINTS_A_DATE = re.compile(r"%-?[FYymdDejbBaAuwUV]|-I|--iso|--rfc")  # as `date +%s` in timing a step does not
_ANY_SIGN = re.compile(
    rb"now|today|yesterday|tomorrow|days_ago|current_|sysdate|getdate|curdate|strftime|[(`].*\bdate\b", re.IGNORECASE
)


def may_be_read_in(source: bytes) -> bool:
    return bool(_ANY_SIGN.search(source))


def check(code: list[UsedNode], texts: list[Text]) -> Iterator[Finding]:
    for used in code:
        call = used.node
        if not isinstance(call, ast.Call) or not _reads_clock(call):
            continue
        if used.goes_into not in ("start_date", "end_date") and call not in _timings(used.statement):
            yield _finding(used.file, call.lineno, ast.unparse(call))
    for text in texts:
        for line, match in text.matches(_CLOCK_IN_TEXT):
            date_flags = match["flags"]
            if date_flags is None or _prints_todays_date(date_flags):
                yield _finding(text.file, line, match[0].strip("`"))


def check_start_date(dag: DAG, code: list[UsedNode]) -> Iterator[Finding]:
    is_shown = False
    for used in code:
        if used.goes_into == "start_date" and isinstance(used.node, ast.Call) and _reads_clock(used.node):
            is_shown = True
            message = f"`{ast.unparse(used.node)}` makes start_date move with the clock. Write a fixed date."
            yield Finding(used.file, used.node.lineno, "moving-start", message)
    if not is_shown and dag.first_date and dag.first_date.microsecond:  # which is how the scheduler tells
        yield Finding(dag.fileloc, dag.line, "moving-start", "its start_date moves with the clock. Write a fixed date.")


def _finding(file: str, line: int, expression: str) -> Finding:
    fact = f"`{expression}` reads the wall clock, so a backfill fills old dates with today's data."
    message = f"{fact} Use the run's window, such as data_interval_start."
    return Finding(file, line, "wall-clock", message)


def _prints_todays_date(date_flags: str) -> bool:
    return bool(_PRINTS_A_DATE.search(date_flags)) and not _FORMATS_A_GIVEN_DATE.search(date_flags)


def _reads_clock(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if name in _CLOCK_FUNCTIONS:
            return True
        case ast.Call(args=[_]):  # With a second argument, it formats a given time.
            return ast.unparse(node.func) == "time.strftime"
    return False


@cache
def _timings(statement: ast.stmt) -> set[ast.AST]:
    """Return the readings of the clock that are subtracted from one another, and so only measure a duration."""
    by_variable: dict[str, list[ast.AST]] = {}
    for node in ast.walk(statement):
        if isinstance(node, ast.Assign) and _reads_clock(node.value):
            by_variable.setdefault(ast.unparse(node.targets[0]), []).append(node.value)

    def readings_in(operand: ast.expr) -> list[ast.AST]:
        return [operand] if _reads_clock(operand) else by_variable.get(ast.unparse(operand), [])

    timings: set[ast.AST] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            left = readings_in(node.left)
            right = readings_in(node.right)
            if left and right:
                timings.update(left, right)
    return timings
