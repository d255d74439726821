"""A DAG's Jinja environment, and the template that a piece of text is or names."""

import os
import shlex
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
from jinja2.nativetypes import NativeEnvironment

from scheduler.sdk import host
from scheduler.sdk.execution.context import DATE_FORMATS
from scheduler.sdk.execution.instances import PAST_NAMES

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG
    from scheduler.sdk.definitions.operator import BaseOperator
    from scheduler.sdk.execution.rendering import Templater


def _on_dates(format_: Callable[[datetime], str]) -> Callable[[datetime | None], str | None]:
    return lambda value: None if value is None else format_(value)


def folders(dag: "DAG") -> list[str]:
    return [dag.folder, *(os.path.join(base, path) for path in dag.template_searchpath for base in (dag.folder, ""))]


class _Loader(jinja2.FileSystemLoader):
    """Takes a template from the run's version, if that has it."""

    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, Callable[[], bool]]:
        pieces = jinja2.loaders.split_template_path(template)
        paths = [os.path.abspath(os.path.join(folder, *pieces)) for folder in self.searchpath]
        if not (
            path := next(filter(host.pinned().__contains__, paths), None) or next(filter(os.path.isfile, paths), None)
        ):
            raise jinja2.TemplateNotFound(template)
        content = host.files.read(path) if host.files else Path(path).read_bytes()
        return content.decode("utf-8-sig"), path, lambda: host.files is not None


def source_of(environment: jinja2.Environment, name: str) -> tuple[str, str | None, object]:
    """Return a template file's text and its path."""
    return (environment.loader or jinja2.BaseLoader()).get_source(environment, name)


class _LazyNames(jinja2.runtime.Context):
    """Lets a template name the values that a task's context looks up only when asked."""

    def resolve_or_missing(self, key: str) -> Any:
        if key in PAST_NAMES and key not in self.vars and (ti := self.parent.get("ti")):
            return ti.past_values()[key]
        return super().resolve_or_missing(key)


def environment(owner: "Templater | DAG", dag: "DAG | None") -> jinja2.Environment:
    native = owner.render_template_as_native_obj
    if native is None and dag:
        native = dag.render_template_as_native_obj
    return _environment(dag, bool(native))


@cache
def _environment(dag: "DAG | None", native: bool) -> jinja2.Environment:
    """In a unit test, a task may be in no DAG."""
    options: dict[str, Any] = {
        "loader": _Loader(folders(dag) if dag else "."),
        "extensions": ["jinja2.ext.do"],
        "undefined": (dag and dag.template_undefined) or jinja2.StrictUndefined,
    }
    kind = NativeEnvironment if native else jinja2.Environment
    environment = kind(**options | (dag.jinja_environment_kwargs if dag else {}))
    environment.context_class = _LazyNames
    environment.filters |= {name: _on_dates(format_) for name, format_ in DATE_FORMATS.items()}
    environment.filters["quote"] = lambda value: shlex.quote(str(value))
    if dag:
        environment.filters |= dag.user_defined_filters
        environment.globals |= dag.user_defined_macros
    return environment


def prepare_jinja() -> None:
    """Jinja builds its lexer for the first template. A fork server does that once, for all its children."""
    _environment(None, native=False).from_string("{{ 0 }}")


@lru_cache(maxsize=4096)
def compiled(environment: jinja2.Environment, text: str) -> jinja2.Template:
    return environment.from_string(text)


def template_path(owner: "Templater", dag: "DAG | None", text: str) -> str | None:
    """Return the path of the template file that a field's text names, if it names one."""
    template = _from_file(owner, environment(owner, dag), text)
    return template.filename if template else None


def _from_file(owner: "Templater", environment: jinja2.Environment, text: str) -> jinja2.Template | None:
    if not text.endswith(tuple(owner.template_ext)):
        return None
    try:
        return environment.get_template(text)
    except jinja2.TemplateNotFound:
        # `bash run.sh` and `/opt/run.sh` end like a template file's name, and are commands if there is no such file.
        if len(text.split()) == 1 and not text.startswith(("/", "{")):
            raise
    return None


def template_for(
    owner: "Templater", dag: "DAG | None", environment: jinja2.Environment, text: str
) -> jinja2.Template | None:
    if from_file := _from_file(owner, environment, text):
        return from_file
    may_have_tags = "{" in text or (dag and dag.jinja_environment_kwargs)  # which can choose other delimiters
    return compiled(environment, text) if may_have_tags else None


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
    for text in ["", *texts_of(task)]:  # An attempt needs the environment, even if the task has no text.
        try:
            if task.dag:
                template_for(task, task.dag, environment(task, task.dag), text)
        except Exception as error:  # the attempt meets the same one
            problems.append(explained(error, f"task {task.task_id!r}"))
    return list(dict.fromkeys(problems))


def explained(error: Exception, where: str) -> str:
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
