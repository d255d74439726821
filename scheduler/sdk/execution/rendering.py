"""Renders templated fields, and fills in the outputs of other tasks."""

import inspect
import operator
from collections.abc import Iterable, Sequence
from functools import partial
from types import FunctionType, MethodType
from typing import TYPE_CHECKING, Any

import jinja2

from scheduler.sdk.exceptions import TaskError
from scheduler.sdk.execution import outside_text, templates
from scheduler.sdk.execution.context import Context

if TYPE_CHECKING:
    from scheduler.sdk.definitions.dag import DAG


class Resolvable:
    """Stands in a templated field for a value that is known only when the task runs."""

    def resolve(self, context: Context) -> Any:
        raise NotImplementedError


class _FileText(str):
    """The text of a template file, which is its author's whatever else the task was given."""


class _Progress(set[int]):
    """The ids of the objects that are not to be rendered again. Airflow's methods pass this on as `seen_oids`."""

    def __init__(self, seen: Iterable[int], outside: Sequence[Any]) -> None:
        super().__init__(seen)
        self.outside = outside  # values from conf, XComs or variables that may have been pasted into the texts


class Templater:
    """Renders each piece of text once. What a template or another task gave is never rendered again.

    The methods have Airflow's names and arguments, the private ones too, since providers call and override them.
    """

    template_fields: Sequence[str] = ()
    template_ext: Sequence[str] = ()  # a field whose text ends in one of these names a template file
    values_from_tasks: Sequence[Any] = ()  # on the copy of a mapped task, those of its arguments that tasks gave
    render_template_as_native_obj: bool | None = None
    _dag: "DAG | None" = None

    def written_in_file(self) -> Any:
        """Return the code and the values that the DAG file gave this, in which its own templates stand."""
        return type(self)

    def get_template_env(self, dag: "DAG | None" = None) -> jinja2.Environment:
        return templates.environment(self, dag or self._dag)

    def render_template_fields(self, context: Context, jinja_env: jinja2.Environment | None = None) -> None:
        self._do_render_template_fields(self, self.template_fields, context, self._env(context, jinja_env), set())

    def render_template(
        self,
        content: Any,
        context: Context,
        jinja_env: jinja2.Environment | None = None,
        seen_oids: set[int] | None = None,
    ) -> Any:
        progress = self._progress(seen_oids, outside_text.received)
        return self._rendered(content, context, self._env(context, jinja_env), progress)

    def resolve_template_files(self) -> None:
        """Put the text of each template file, still unrendered, in place of its name."""

        def resolved(value: Any) -> Any:
            if not isinstance(value, str) or any(value is given for given in self.values_from_tasks):
                return value
            if not templates.template_path(self, self._dag, value):
                return value
            return _FileText(
                templates.source_of(templates.environment(self, self._dag), value)[0].replace("\r\n", "\n")
            )

        for name in self.template_fields:
            value = getattr(self, name)
            is_own_list = type(value) is list and not any(value is given for given in self.values_from_tasks)
            try:
                setattr(self, name, list(map(resolved, value)) if is_own_list else resolved(value))
            except jinja2.TemplateError as error:
                raise TaskError(templates.explained(error, name)) from None

    def _do_render_template_fields(
        self,
        parent: Any,
        template_fields: Iterable[str],
        context: Context,
        jinja_env: jinja2.Environment,
        seen_oids: set[int],
    ) -> None:
        progress = self._progress(seen_oids, self.values_from_tasks)
        for name in template_fields:
            value = getattr(parent, name)
            try:
                if _takes_context(value):
                    rendered = value(context=context, jinja_env=jinja_env)
                else:
                    rendered = self._rendered(value, context, jinja_env, progress)
            except jinja2.TemplateError as error:
                raise TaskError(templates.explained(error, name)) from None
            if rendered is not value:
                setattr(parent, name, rendered)

    def _render_nested_template_fields(
        self, value: Any, context: Context, jinja_env: jinja2.Environment, seen_oids: set[int]
    ) -> None:
        if _has_template_fields(value):
            seen_oids.add(id(value))
            self._do_render_template_fields(value, value.template_fields, context, jinja_env, seen_oids)

    def _env(self, context: Context, given: jinja2.Environment | None) -> jinja2.Environment:
        return given or templates.environment(self, self._dag or context.get("dag"))

    def _progress(self, seen: set[int] | None, outside: Sequence[Any]) -> _Progress:
        if isinstance(seen, _Progress):
            return seen
        return _Progress([*(seen or ()), *map(id, self.values_from_tasks)], outside)

    def _rendered(self, value: Any, context: Context, environment: jinja2.Environment, progress: _Progress) -> Any:
        def render(item: Any) -> Any:
            return self._rendered(item, context, environment, progress)

        if id(value) in progress:
            return value
        if isinstance(value, str):
            return self._rendered_text(value, context, environment, progress.outside)
        if isinstance(value, Resolvable):
            return value.resolve(context)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return type(value)(*map(render, value))
        if isinstance(value, list | tuple | set):
            items = list(map(render, value))
            if all(map(operator.is_, items, value)):
                return value  # so that a subclass with nothing to render stays what it is
            return next(kind for kind in (list, tuple, set) if isinstance(value, kind))(items)
        if isinstance(value, dict):
            rendered = {key: render(item) for key, item in value.items()}
            is_same = all(map(operator.is_, rendered.values(), value.values()))
            return value if is_same and type(value) is not dict else rendered
        self._render_nested_template_fields(value, context, environment, progress)
        return value

    def _rendered_text(
        self, text: str, context: Context, environment: jinja2.Environment, outside: Sequence[Any]
    ) -> Any:
        placeholders: dict[str, str] = {}
        template: jinja2.Template | None
        if isinstance(text, _FileText):
            template = templates.compiled(environment, text)
        else:
            if outside:
                text, placeholders = outside_text.shield(text, outside, self.written_in_file())
            template = templates.template_for(self, self._dag or context.get("dag"), environment, text)
        rendered = template.render(context) if template else text
        if isinstance(rendered, jinja2.Undefined):
            return str(rendered)  # a native template hands back what it couldn't find; this raises
        for placeholder, original in placeholders.items():
            rendered = str(rendered).replace(placeholder, original)
        return rendered


def _has_template_fields(value: Any) -> bool:
    is_task = isinstance(value, Templater) and hasattr(value, "task_id")  # another task renders its own fields
    if is_task or isinstance(value, type):
        return False
    return hasattr(type(value), "template_fields") or "template_fields" in getattr(value, "__dict__", ())


def _takes_context(value: Any) -> bool:
    """Say whether a field's value is a function that is to be called for the value."""
    if not isinstance(value, FunctionType | MethodType | partial):
        return False
    return {"context", "jinja_env"} <= inspect.signature(value).parameters.keys()
