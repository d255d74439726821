"""Renders a task's templated fields, and fills in the outputs of other tasks."""

import inspect
import operator
import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import cache, lru_cache, partial
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2.nativetypes import NativeEnvironment

from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution import outside_text
from scheduler.sdk.execution.context import DATE_FORMATS, Context
from scheduler.sdk.execution.instances import PAST_NAMES

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG
    from scheduler.sdk.definitions.operator import BaseOperator


class Resolvable:
    """Stands in a templated field for a value that is known only when the task runs."""

    def resolve(self, context: Context) -> Any:
        raise NotImplementedError


def _on_dates(format_: Callable[[datetime], str]) -> Callable[[datetime | None], str | None]:
    return lambda value: None if value is None else format_(value)


def template_folders(dag: "DAG") -> list[str]:
    return [dag.folder, *(os.path.join(base, path) for path in dag.template_searchpath for base in (dag.folder, ""))]


class _LazyNames(jinja2.runtime.Context):
    """Lets a template name the values that a task's context looks up only when asked."""

    def resolve_or_missing(self, key: str) -> Any:
        if key in PAST_NAMES and key not in self.vars and (ti := self.parent.get("ti")):
            return ti.past_values()[key]
        return super().resolve_or_missing(key)


def environment(task: "BaseOperator", dag: "DAG") -> jinja2.Environment:
    native = task.render_template_as_native_obj
    return _environment(dag, bool(dag.render_template_as_native_obj if native is None else native))


@cache
def _environment(dag: "DAG", native: bool) -> jinja2.Environment:
    options: dict[str, Any] = {
        "loader": jinja2.FileSystemLoader(template_folders(dag), encoding="utf-8-sig"),
        "extensions": ["jinja2.ext.do"],
    }
    kind = NativeEnvironment if native else jinja2.Environment
    options["undefined"] = dag.template_undefined or jinja2.StrictUndefined
    environment = kind(**options | dag.jinja_environment_kwargs)
    environment.context_class = _LazyNames
    environment.filters |= {name: _on_dates(format_) for name, format_ in DATE_FORMATS.items()}
    environment.filters |= {"quote": lambda value: shlex.quote(str(value))} | dag.user_defined_filters
    environment.globals |= dag.user_defined_macros
    return environment


@lru_cache(maxsize=4096)
def _compiled(environment: jinja2.Environment, text: str) -> jinja2.Template:
    return environment.from_string(text)


def template_file(task: "BaseOperator", dag: "DAG", text: str) -> jinja2.Template | None:
    """Return the template that a field's text names, if it names one."""
    if not text.endswith(tuple(task.template_ext)):
        return None
    try:
        return environment(task, dag).get_template(text)
    except jinja2.TemplateNotFound:
        # `bash run.sh` and `/opt/run.sh` end like a template file's name, and are commands if there is no such file.
        if len(text.split()) == 1 and not text.startswith(("/", "{")):
            raise
    return None


def _template(task: "BaseOperator", dag: "DAG", text: str) -> jinja2.Template | None:
    if from_file := template_file(task, dag, text):
        return from_file
    may_have_tags = "{" in text or dag.jinja_environment_kwargs  # which can choose other delimiters
    return _compiled(environment(task, dag), text) if may_have_tags else None


def texts_of(task: "BaseOperator") -> Iterator[str]:
    """Yield each text in the task's templated fields."""
    todo = [task.templated_values()]
    while todo:
        if isinstance(value := todo.pop(), list | tuple | dict):
            todo += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str):
            yield value


def precompile(task: "BaseOperator") -> list[str]:
    """Compile a task's templates, so that the processes forked from here needn't. Return what is wrong with them."""
    problems = []
    for text in texts_of(task):
        try:
            if task.dag:
                _template(task, task.dag, text)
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

    def __init__(self, task: "BaseOperator", context: Context, outside: Sequence[Any]) -> None:
        """`outside` holds the values from conf, XComs or variables that may have been pasted into the texts."""
        self._task = task
        self._context = context
        self._outside = outside
        self._dag = context["dag"]
        self._seen = {id(value) for value in task.values_from_tasks}

    def render_fields(self, owner: Any = None) -> None:
        owner = owner or self._task
        for name in owner.template_fields:
            value = getattr(owner, name)
            try:
                if _takes_context(value):
                    value = value(context=self._context, jinja_env=environment(self._task, self._dag))
                else:
                    value = self.render(value)
            except jinja2.TemplateError as error:
                raise TaskError(_explained(error, name)) from None
            setattr(owner, name, value)

    def render(self, value: Any) -> Any:
        if id(value) in self._seen:
            return value
        if isinstance(value, str):
            return self._text(value)
        if isinstance(value, Resolvable):
            return value.resolve(self._context)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return type(value)(*map(self.render, value))
        if isinstance(value, list | tuple | set):
            items = list(map(self.render, value))
            if all(map(operator.is_, items, value)):
                return value  # so that a subclass with nothing to render stays what it is
            return next(kind for kind in (list, tuple, set) if isinstance(value, kind))(items)
        if isinstance(value, dict):
            return {key: self.render(item) for key, item in value.items()}
        if _has_template_fields(value):
            self._seen.add(id(value))
            self.render_fields(value)
        return value

    def _text(self, text: str) -> Any:
        placeholders: dict[str, str] = {}
        if self._outside:
            text, placeholders = outside_text.shield(text, self._outside, self._task.written_in_file())
        template = _template(self._task, self._dag, text)
        rendered = template.render(self._context) if template else text
        if isinstance(rendered, jinja2.Undefined):
            return str(rendered)  # a native template hands back what it couldn't find; this raises
        for placeholder, original in placeholders.items():
            rendered = str(rendered).replace(placeholder, original)
        return rendered


def _has_template_fields(value: Any) -> bool:
    is_task = hasattr(type(value), "render_template_fields")  # another task renders its own fields
    if is_task or isinstance(value, type):
        return False
    return hasattr(type(value), "template_fields") or "template_fields" in getattr(value, "__dict__", ())


def _takes_context(value: Any) -> bool:
    """Say whether a field's value is a function that is to be called for the value."""
    if not isinstance(value, FunctionType | MethodType | partial):
        return False
    return {"context", "jinja_env"} <= inspect.signature(value).parameters.keys()
