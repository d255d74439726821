"""Finds what in a DAG would go wrong unnoticed, above all in a backfill."""

import ast
import os
import re
import zipimport
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from jinja2 import meta, nodes

from scheduler.model.errors import suggest
from scheduler.model.instants import utcnow
from scheduler.model.spec import Json
from scheduler.parsing.edges import given_arguments, is_fixed
from scheduler.parsing.lint.used_code import Found, UsedCode
from scheduler.parsing.lint.warnings import warnings_for
from scheduler.rules.timetables.points import timetable
from scheduler.sdk.arguments import in_utc
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.definitions.schedules import schedule_of
from scheduler.sdk.execution.context import context_names
from scheduler.sdk.execution.templates import environment, precompile, template_file, texts_of
from scheduler.sdk.operators.other_dags import ExternalTaskMarker, ExternalTaskSensor, TriggerDagRunOperator

MOST_CATCHUP = 100
_CLOCK_CALLS = {"now", "utcnow", "today", "yesterday", "tomorrow", "days_ago"}
_CLOCK_IN_TEXT = re.compile(
    r"(?:\$\(|`)\s*(?:\w+=\S+\s+)*(?:[/\w]*/)?date\b(?P<flags>[^)`\n]*)[)`]?|\b(?:current_date|current_timestamp|sysdate)\b(?!\s*=[^=])"
    r"|(?<![$\w])[\w.]*?\b(?:now|utcnow|today|getdate|curdate)\(\s*\)|\b(?:date|datetime)\(\s*'now'",
    re.IGNORECASE,
)
_MAY_READ_CLOCK = re.compile(
    rb"now|today|yesterday|tomorrow|days_ago|current_|sysdate|getdate|curdate|strftime|[(`].*\bdate\b", re.I
)
_DS = re.compile(r"\{\{[^}]*?(?<![|\w])(?<!\| )ds(_nodash)?\b[^}]*\}\}")
_FINER = re.compile(r"\b(ts|ts_nodash\w*|data_interval_\w+|logical_date|execution_date|run_id)\b")
_UNQUOTED = re.compile(r"\{\{(?![^}]*\|\s*(?:quote|int|float)\s*-?\}\})[^}]*\b(?:dag_run\.conf|params)\b[^}]*\}\}")
_RAW_CONF = re.compile(r"^(\w+\[')?(params|dag_run\W+conf)\b.*")
_SILENCE = re.compile(r"minisched:\s*ignore(?:\[([\w, -]+)\])?")


class Finding(NamedTuple):
    file: str
    line: int
    rule: str
    message: str
    dag_ids: tuple[str, ...] = ()


class _Text(NamedTuple):
    file: str
    first: int
    last: int
    text: str


@cache
def _lines(file: str) -> list[str]:
    archive, separator, name = file.rpartition(".zip/")
    source = (
        zipimport.zipimporter(f"{archive}.zip").get_data(name)
        if separator and not os.path.exists(file)
        else Path(file).read_bytes()
    )
    return re.split(r"\r\n?|\n", source.decode("utf-8-sig", errors="replace"))


class Checks:
    def __init__(self, sources: Mapping[str, bytes], *, everything: bool) -> None:
        """Without `everything`, only reads of the wall clock are looked for."""
        self._sources, self._everything = sources, everything
        self._walk = cache(lambda roots: list(self._used_code.walk(roots)))  # DAGs made in a loop share their source

    @cached_property
    def _used_code(self) -> UsedCode:
        return UsedCode(self._sources)

    def run(self, dags: Collection[DAG]) -> list[Finding]:
        found: dict[Finding, list[str]] = {}
        parse = self._everything or any(map(_MAY_READ_CLOCK.search, self._sources.values()))
        for dag in dags:
            places = [(dag.fileloc, dag.line), *(task.declared_at for task in dag.tasks)]
            code = self._walk(self._used_code.statements_at(places)) if parse else []
            texts = [*_strings(code), *_template_files(dag)]
            findings = [*_clock_calls(code), *_clock_in_texts(texts)]
            if self._everything:
                findings += [*_coarse_date(dag, code, texts), *_unquoted(dag, code, texts), *_long_catchup(dag)]
                findings += [*_broken_templates(dag, texts), *_dag_warnings(dag)]
            for finding in findings:
                if (self._everything or finding.rule == "wall-clock") and not _silenced(finding):
                    found.setdefault(finding, []).append(dag.dag_id)
        return sorted(finding._replace(dag_ids=tuple(dict.fromkeys(ids))) for finding, ids in found.items())


def _silenced(finding: Finding) -> bool:
    """A comment counts on the finding's line, or alone on the line above."""
    above, own = ["", *_lines(finding.file)][finding.line - 1 : finding.line + 1]
    for line in (own, above if above.lstrip().startswith(("#", "--", "{#")) else ""):
        if (comment := _SILENCE.search(line)) and (not comment[1] or finding.rule in re.split("[, ]+", comment[1])):
            return True
    return False


def _strings(code: list[Found]) -> Iterator[_Text]:
    for file, node, _, _ in code:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield _Text(file, node.lineno, node.end_lineno or node.lineno, node.value)


def _template_files(dag: DAG) -> Iterator[_Text]:
    paths = set()
    for task in dag.tasks:
        for text in texts_of(task) if task.template_ext else ():
            with suppress(Exception):  # `precompile` reports it
                if (template := template_file(task, dag, text)) and template.filename:
                    paths.add(os.path.abspath(template.filename))
    for path in filter(os.path.isfile, sorted(paths)):
        yield _Text(path, 1, len(_lines(path)), "\n".join(_lines(path)))


def _matches(pattern: re.Pattern[str], text: _Text) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield each match that is not commented out, with the line on which it is written."""
    lines, after = _lines(text.file), text.first
    for match in pattern.finditer(text.text):
        written = (number for number in range(after, text.last + 1) if match[0].split("\n")[0] in lines[number - 1])
        line = next(written, text.first)
        after = min(line + 1, text.last) if match[0] not in text.text[match.end() :].partition("\n")[0] else line
        if not text.text[: match.start()].rpartition("\n")[2].lstrip().startswith(("#", "-- ")):
            yield line, match


def _wall_clock(file: str, line: int, what: str) -> Finding:
    advice = "Use the run's window, such as data_interval_start."
    return Finding(
        file,
        line,
        "wall-clock",
        f"`{what}` reads the wall clock, so a backfill fills old dates with today's data. {advice}",
    )


def _clock_in_texts(texts: list[_Text]) -> Iterator[Finding]:
    for text in texts:
        for line, match in _matches(_CLOCK_IN_TEXT, text):
            if (flags := match["flags"]) is not None:
                from_a_value = re.search(r"(-d|--date|-r|-f)\b.*(\{\{|\$|\d{4}-\d\d|$(?<=[ =\"']))", flags)
                if from_a_value or not re.search(r"%-?[FYymdDejbBaAuwUV]|-I|--iso|--rfc", flags):
                    continue  # it formats a given date, or gives no date at all, as `date +%s` in timing a step
            yield _wall_clock(text.file, line, match[0].strip("`"))


def _is_clock(node: ast.AST) -> bool:
    function = node.func if isinstance(node, ast.Call) else None
    name = function.attr if isinstance(function, ast.Attribute) else getattr(function, "id", None)
    bare_strftime = isinstance(node, ast.Call) and len(node.args) == 1 and ast.unparse(node.func) == "time.strftime"
    return name in _CLOCK_CALLS or bare_strftime


@cache
def _timings(statement: ast.stmt) -> set[ast.AST]:
    """Return the readings of the clock that are subtracted from one another."""
    readings: dict[str, list[ast.AST]] = {}
    for node in ast.walk(statement):
        if isinstance(node, ast.Assign) and _is_clock(node.value):
            readings.setdefault(ast.unparse(node.targets[0]), []).append(node.value)
    found: set[ast.AST] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            sides = [
                [side] if _is_clock(side) else readings.get(ast.unparse(side), []) for side in (node.left, node.right)
            ]
            found.update(*sides if all(sides) else ())
    return found


def _clock_calls(code: list[Found]) -> Iterator[Finding]:
    for file, node, statement, under in code:
        if isinstance(node, ast.Call) and _is_clock(node):
            if under == "start_date":
                message = f"`{ast.unparse(node)}` makes start_date move with the clock. Write a fixed date."
                yield Finding(file, node.lineno, "moving-start", message)
            elif under != "end_date" and node not in _timings(statement):
                yield _wall_clock(file, node.lineno, ast.unparse(node))


def _coarse_date(dag: DAG, code: list[Found], texts: list[_Text]) -> Iterator[Finding]:
    uses = [(text.file, line) for text in texts for line, _ in _matches(_DS, text)]
    parameters = [(found.file, found.node) for found in code if isinstance(found.node, ast.arg)]
    uses += [(file, node.lineno) for file, node in parameters if node.arg in ("ds", "ds_nodash")]
    words = " ".join([*(text.text for text in texts), *(node.arg for _, node in parameters)])
    if not (uses and (schedule := schedule_of(dag)).repeats) or _FINER.search(words):
        return
    points = list(islice(timetable(schedule).forward(utcnow()), 400))
    if any(a.astimezone(dag.timezone).date() == b.astimezone(dag.timezone).date() for a, b in pairwise(points)):
        why = "the DAG runs several times a day. Use data_interval_start and data_interval_end, or ts."
    elif any(a.date() == b.date() for a, b in pairwise(points)):
        why = f"in {schedule.zone} two runs get the same UTC date when the clocks change. Use local_ds."
    else:
        return
    yield Finding(*min(uses), "coarse-date", f"`ds` is the only date used, but {why}")


def _unquoted(dag: DAG, code: list[Found], texts: list[_Text]) -> Iterator[Finding]:
    commands, in_commands, found = [], set[tuple[str, int | None]](), []
    for task in dag.tasks:
        given = task.templated_values()[0] if isinstance(task, MappedOperator) else vars(task)
        commands.append(str(given.get("bash_command", "")))
        if task.task_type == "_BashTask":
            commands += map(str, (body := given["python_callable"].__code__).co_consts)
            in_commands |= {(body.co_filename, line) for *_, line in body.co_lines()}
    for text in texts:
        if any(text.text in command or text.file.endswith(os.sep + command) for command in commands if command):
            found += [(text.file, line, match[0], "Add `| quote`") for line, match in _matches(_UNQUOTED, text)]
    for file, node, _, _ in code:
        if isinstance(node, ast.FormattedValue) and (file, node.lineno) in in_commands:
            found += [(file, node.lineno, m[0], "Use shlex.quote") for m in _RAW_CONF.finditer(ast.unparse(node.value))]
    for file, line, value, fix in found:
        message = f"`{value}` goes into a shell command as it is, so conf can break or hijack it. {fix}."
        yield Finding(file, line, "unquoted", message)


def _broken_templates(dag: DAG, texts: list[_Text]) -> Iterator[Finding]:
    for task in dag.tasks:
        for problem in () if isinstance(task, MappedOperator) else precompile(task):
            yield Finding(*task.declared_at, "template", problem)
        for name, known in _unknown_names(dag, task):
            in_a_tag = re.compile(rf"\{{[{{%][^}}]*\b{name}\b")
            places = ((text.file, line) for text in texts for line, _ in _matches(in_a_tag, text))
            message = f"the template uses {name!r}, which is not defined, so the task would fail.{suggest(name, known)}"
            yield Finding(*next(places, task.declared_at), "template", message)


def _unknown_names(dag: DAG, task: BaseOperator) -> Iterator[tuple[str, set[str]]]:
    """Yield each name in the task's templates that no context has, with those that it does have."""
    if dag.template_undefined or task.operator_class.render_template_fields is not BaseOperator.render_template_fields:
        return
    jinja = environment(task, dag)
    known = context_names(dag) | jinja.globals.keys()
    for text in texts_of(task):
        with suppress(Exception):  # `precompile` reports it
            from_file = template_file(task, dag, text)
            tree = jinja.parse("\n".join(_lines(from_file.filename)) if from_file and from_file.filename else text)
            guards = [
                *tree.find_all(nodes.Test),
                *(f for f in tree.find_all(nodes.Filter) if f.name in ("default", "d")),
            ]
            guarded = {guard.node.name for guard in guards if isinstance(guard.node, nodes.Name)}
            yield from ((name, known) for name in sorted(meta.find_undeclared_variables(tree) - known - guarded))


def _dag_warnings(dag: DAG) -> Iterator[Finding]:
    for rule, message, task in warnings_for(dag, schedule_of(dag)):
        if rule:
            yield Finding(*(task.declared_at if task else (dag.fileloc, dag.line)), rule, message)


def references(dags: Iterable[DAG]) -> Iterator[Json]:
    """Yield the other DAGs, and tasks in them, that tasks name. Only all files together show whether they exist."""
    for task in (task for dag in dags for task in dag.tasks):
        given = given_arguments(task)
        if not issubclass(task.operator_class, ExternalTaskSensor | ExternalTaskMarker | TriggerDagRunOperator):
            continue
        dag_id, task_ids = given.get("external_dag_id") or given.get("trigger_dag_id"), given.get("external_task_ids")
        finding = Finding(*task.declared_at, "unknown-dag", "")
        if is_fixed(dag_id) and not _silenced(finding):
            names = list(filter(is_fixed, task_ids)) if isinstance(task_ids, list) else []
            yield {
                "file": finding.file,
                "line": finding.line,
                "task_id": task.task_id,
                "dag_id": dag_id,
                "tasks": names,
            }


def _long_catchup(dag: DAG) -> Iterator[Finding]:
    if dag.catchup and (start := dag.first_date) and (schedule := schedule_of(dag)).repeats:
        points, now = timetable(schedule), utcnow()
        first = max(in_utc(start), now - dag.catchup_window) if dag.catchup_window else in_utc(start)
        last = min(points.last_closed(now).start, in_utc(dag.end_date or now))
        if (count := points.count(first, last, 10**6)) > MOST_CATCHUP:
            runs = f"{count:,}" if count <= 10**6 else "over a million"
            advice = "Move start_date, set catchup_window, or turn catchup off and backfill."
            yield Finding(
                dag.fileloc, dag.line, "long-catchup", f"catchup would start {runs} runs in a new database. {advice}"
            )
