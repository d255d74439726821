"""The rule `unquoted`: a value from a run's conf goes into a shell command as it is."""

import ast
import os
import re
from collections.abc import Iterator
from types import CodeType

from scheduler.parsing.lint.texts import Text, arguments_of
from scheduler.parsing.lint.used_code import UsedNode
from scheduler.process.messages import Finding
from scheduler.sdk.definitions.dag import DAG

_CONF_IN_TEMPLATE = re.compile(
    r"\{\{(?![^}]*\|\s*(?:quote|int|float)\s*-?\}\})[^}]*\b(?:dag_run\.conf|params)\b[^}]*\}\}"
)
_CONF_IN_PYTHON = re.compile(r"^(\w+\[')?(params|dag_run\W+conf)\b.*")


def check(dag: DAG, code: list[UsedNode], texts: list[Text]) -> Iterator[Finding]:
    # These are the functions under `@task.bash`, which return a command.
    bash_tasks = (task for task in dag.tasks if task.task_type == "_BashTask")
    functions: list[CodeType] = [arguments_of(task)["python_callable"].__code__ for task in bash_tasks]
    commands = [str(arguments_of(task).get("bash_command", "")) for task in dag.tasks]
    commands += [str(constant) for function in functions for constant in function.co_consts]
    yield from _in_templates(texts, [command for command in commands if command])
    yield from _in_f_strings(code, functions)


def _in_templates(texts: list[Text], commands: list[str]) -> Iterator[Finding]:
    for text in texts:
        is_in_a_command = any(text.content in command for command in commands)
        is_a_script = any(text.file.endswith(os.sep + command) for command in commands)
        if is_in_a_command or is_a_script:
            for line, match in text.matches(_CONF_IN_TEMPLATE):
                yield _finding(text.file, line, match[0], "Add `| quote`")


def _in_f_strings(code: list[UsedNode], functions: list[CodeType]) -> Iterator[Finding]:
    lines = {(function.co_filename, line) for function in functions for _, _, line in function.co_lines()}
    for used in code:
        node = used.node
        if isinstance(node, ast.FormattedValue) and (used.file, node.lineno) in lines:
            for match in _CONF_IN_PYTHON.finditer(ast.unparse(node.value)):
                yield _finding(used.file, node.lineno, match[0], "Use shlex.quote")


def _finding(file: str, line: int, value: str, fix: str) -> Finding:
    message = f"`{value}` goes into a shell command as it is, so conf can break or hijack it. {fix}."
    return Finding(file, line, "unquoted", message)
