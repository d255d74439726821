"""Renders a task's templated fields."""

import shlex
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from typing import Any

import jinja2

from scheduler.authoring.exceptions import TaskError
from scheduler.authoring.operator import BaseOperator, Context


def _on_dates(format_: Callable[[datetime], str]) -> Callable[[datetime | None], str | None]:
    return lambda value: None if value is None else format_(value)


DATE_FORMATS: dict[str, Callable[[datetime], str]] = {
    "ds": lambda at: at.strftime("%Y-%m-%d"),
    "ds_nodash": lambda at: at.strftime("%Y%m%d"),
    "ts": lambda at: at.isoformat(),
    "ts_nodash": lambda at: at.strftime("%Y%m%dT%H%M%S"),
    "ts_nodash_with_tz": lambda at: at.isoformat().replace("-", "").replace(":", ""),
}

_JINJA = jinja2.Environment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"], keep_trailing_newline=True)
_JINJA.filters |= {name: _on_dates(format_) for name, format_ in DATE_FORMATS.items()}
_JINJA.filters["quote"] = lambda value: shlex.quote(str(value))
_compile = lru_cache(maxsize=4096)(_JINJA.from_string)


def render_fields(task: BaseOperator, context: Context) -> None:
    for name in task.template_fields:
        try:
            setattr(task, name, render(getattr(task, name), context))
        except jinja2.TemplateError as error:
            raise TaskError(f"the template in {name} can't be rendered: {error}") from None


def render(value: Any, context: Context) -> Any:
    """Render each piece of text inside the value, once. What a template gives is never rendered again."""
    if isinstance(value, str):
        return _compile(value).render(context) if "{" in value else value
    if type(value) in (list, tuple, set):
        return type(value)(render(item, context) for item in value)
    if isinstance(value, dict):
        return {key: render(item, context) for key, item in value.items()}
    return value
