"""The rule `template`: a template that doesn't compile, or that uses a name which no context has."""

import re
from collections.abc import Iterator
from contextlib import suppress

from jinja2 import meta, nodes

from scheduler.common.errors import suggest
from scheduler.parsing.lint.texts import Text, arguments_of, lines_of
from scheduler.process.messages import Finding
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.mapping import MappedOperator
from scheduler.sdk.definitions.operator import BaseOperator
from scheduler.sdk.execution.context import context_names
from scheduler.sdk.execution.templates import environment, precompile, template_path, texts_of


def check(dag: DAG, texts: list[Text]) -> Iterator[Finding]:
    for task in dag.tasks:
        if not isinstance(task, MappedOperator):
            for problem in precompile(task):
                yield Finding(*task.declared_at, "template", problem)
        renders_in_its_own_way = task.operator_class.render_template_fields is not BaseOperator.render_template_fields
        if not dag.template_undefined and not renders_in_its_own_way:
            yield from _unknown_names(dag, task, texts)


def _unknown_names(dag: DAG, task: BaseOperator, texts: list[Text]) -> Iterator[Finding]:
    jinja = environment(task, dag)
    known = context_names(dag) | jinja.globals.keys()
    needed: set[str] = set()
    for source in set(texts_of(task)) - {arguments_of(task).get("map_index_template")}:  # The task adds names for that.
        with suppress(Exception):  # `precompile` has reported it.
            if path := template_path(task, dag, source):
                source = "\n".join(lines_of(path))
            needed |= _needed_names(jinja.parse(source))
    for name in needed - known:
        file, line = _first_use(name, texts) or task.declared_at
        message = f"the template uses {name!r}, which is not defined, so the task would fail.{suggest(name, known)}"
        yield Finding(file, line, "template", message)


def _needed_names(template: nodes.Template) -> set[str]:
    """Leave out the names that the template guards, as with `is defined` or `| default`."""
    guards: list[nodes.Test | nodes.Filter] = list(template.find_all(nodes.Test))
    guards += [node for node in template.find_all(nodes.Filter) if node.name in ("default", "d")]
    guarded = {guard.node.name for guard in guards if isinstance(guard.node, nodes.Name)}
    return meta.find_undeclared_variables(template) - guarded


def _first_use(name: str, texts: list[Text]) -> tuple[str, int] | None:
    in_a_tag = re.compile(rf"\{{[{{%][^}}]*\b{name}\b")
    for text in texts:
        for line, _ in text.matches(in_a_tag):
            return text.file, line
    return None
