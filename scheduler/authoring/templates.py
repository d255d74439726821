"""Renders a task's templated fields, and fills in the outputs of other tasks."""

import os
import shlex
from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache
from typing import Any

import jinja2
from jinja2.nativetypes import NativeEnvironment

from scheduler.authoring.dag import DAG
from scheduler.authoring.exceptions import TaskError
from scheduler.authoring.operator import BaseOperator, Context
from scheduler.authoring.outputs import Later

DATE_FORMATS: dict[str, Callable[[datetime], str]] = {
    "ds": lambda at: at.strftime("%Y-%m-%d"),
    "ds_nodash": lambda at: at.strftime("%Y%m%d"),
    "ts": lambda at: at.isoformat(),
    "ts_nodash": lambda at: at.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda at: at.isoformat().replace("-", "").replace(":", ""),
}


def _on_dates(format_: Callable[[datetime], str]) -> Callable[[datetime | None], str | None]:
    return lambda value: None if value is None else format_(value)


def template_folders(dag: DAG) -> list[str]:
    return [dag.folder, *(os.path.join(base, path) for path in dag.template_searchpath for base in (dag.folder, ""))]


@cache
def _environment(dag: DAG) -> jinja2.Environment:
    options: dict[str, Any] = {
        "loader": jinja2.FileSystemLoader(template_folders(dag), encoding="utf-8-sig"),
        "extensions": ["jinja2.ext.do"],
    }
    kind = NativeEnvironment if dag.render_template_as_native_obj else jinja2.Environment
    options["undefined"] = dag.template_undefined or jinja2.StrictUndefined
    environment = kind(**options | dag.jinja_environment_kwargs)
    environment.filters |= {name: _on_dates(format_) for name, format_ in DATE_FORMATS.items()}
    environment.filters |= {"quote": lambda value: shlex.quote(str(value))} | dag.user_defined_filters
    environment.globals |= dag.user_defined_macros
    return environment


@lru_cache(maxsize=4096)
def _compiled(dag: DAG, text: str) -> jinja2.Template:
    return _environment(dag).from_string(text)


def _template(task: BaseOperator, dag: DAG, text: str) -> jinja2.Template | None:
    # `bash run.sh` and `/opt/run.sh` end like a template file's name, but can only be commands.
    if text.endswith(tuple(task.template_ext)) and len(text.split()) == 1 and not text.startswith(("/", "{")):
        return _environment(dag).get_template(text)
    return _compiled(dag, text) if "{" in text or dag.jinja_environment_kwargs else None


def precompile(task: BaseOperator) -> list[str]:
    """Compile a task's templates, so that the processes forked from here needn't. Return what is wrong with them."""
    todo, problems = [task.inputs()], []
    while todo and task.dag:
        if isinstance(value := todo.pop(), list | tuple | dict):
            todo += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str):
            try:
                _template(task, task.dag, value)
            except Exception as error:  # the attempt meets the same one
                problems.append(_explained(error, f"task {task.task_id!r}"))
    return problems


def _explained(error: Exception, where: str) -> str:
    if isinstance(error, jinja2.TemplateNotFound):
        return (
            f"{where} names the template file {error.name!r}, which is neither beside the DAG file nor in its "
            "template_searchpath. If it is no template, end it with a space."
        )
    if isinstance(error, jinja2.TemplateSyntaxError):
        return (
            f"the template in {where} is broken in its line {error.lineno}: {str(error.message).rstrip('.')}. "
            "Put braces that aren't Jinja's between {% raw %} and {% endraw %}."
        )
    return f"the template in {where} can't be rendered: {error}"


class Renderer:
    """Renders each piece of text once. What a template or another task gave is never rendered again."""

    def __init__(self, task: BaseOperator, context: Context) -> None:
        self._task, self._context, self._dag = task, context, context["dag"]
        self._seen = {id(value) for value in context["ti"].final_values}

    def render_fields(self, owner: Any = None) -> None:
        owner = owner or self._task
        for name in owner.template_fields:
            try:
                setattr(owner, name, self.render(getattr(owner, name)))
            except jinja2.TemplateError as error:
                raise TaskError(_explained(error, name)) from None

    def render(self, value: Any) -> Any:
        if id(value) in self._seen:
            return value
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Later):
            return value.resolve(self._context)
        if type(value) in (list, tuple, set):
            return type(value)(map(self.render, value))
        if isinstance(value, dict):
            return {key: self.render(item) for key, item in value.items()}
        if hasattr(type(value), "template_fields") and not isinstance(value, BaseOperator):
            self._seen.add(id(value))
            self.render_fields(value)
        return value

    def _text(self, text: str) -> Any:
        if not (template := _template(self._task, self._dag, text)):
            return text
        rendered = template.render(self._context)
        if isinstance(rendered, jinja2.Undefined):
            return str(rendered)  # a native template hands back what it couldn't find; this raises
        return rendered
