"""Keeps text that came from outside the DAG file from being rendered as a template.

A command that a `@task.bash` function returns, or a field that a mapped operator builds, is rendered after conf, XComs
or variables may have been pasted into it. So the task's outside text is noted as it comes in. If none of it looks like
Jinja, the whole is the author's template. Otherwise each tag has to be traced to one side, or the task fails.
"""

import json
import re
import secrets
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

from scheduler.sdk.exceptions import FailTask
from scheduler.sdk.execution import frames, xcom

received: list[Any] = []  # the values that have come in during this attempt

_OPENER = re.compile(r"\{[{%#]")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}|\{[{%#]", re.DOTALL)


def shield(text: str, values: Iterable[Any], author: Any) -> tuple[str, dict[str, str]]:
    """Put a placeholder for each piece of `values` in the text that Jinja would act on, and return what they stand for.

    `author` is the code and the values that the DAG file gave the task.
    """
    if not _OPENER.search(text):
        return text, {}
    suspects = {piece for piece in _texts_in(values) if _could_open_a_tag(piece, text)}
    if not suspects:
        return text, {}
    written = _written_in(author)
    placeholders: dict[str, str] = {}
    for form in sorted({form for piece in suspects for form in _quoted_forms(piece)}, key=len, reverse=True):
        if form in text:
            if any(form in literal for literal in written):
                raise _ambiguous(form)
            placeholder = secrets.token_hex(16)
            placeholders[placeholder] = form
            text = text.replace(form, placeholder)
    for tag in _TAG.findall(text):
        if any(tag in piece for piece in suspects) or not any(tag in literal for literal in written):
            raise _ambiguous(tag)
    return text, placeholders


def _ambiguous(piece: str) -> FailTask:
    return FailTask(
        f"it can't be told whether {piece!r:.60} is the DAG file's template or text from conf, an XCom or a variable, "
        "so nothing was run. Pass that value through `env`, or paste it in unchanged."
    )


def _could_open_a_tag(piece: str, text: str) -> bool:
    if _OPENER.search(piece):
        return True
    # A brace at either end makes a tag together with what stands beside it.
    at_end = piece.endswith("{") and any(piece + sign in text for sign in "{%#")
    at_start = piece.startswith(("{", "%", "#")) and "{" + piece in text
    return at_end or at_start


def _quoted_forms(piece: str) -> set[str]:
    """Return the text as it is, and as it stands between the quotes of the shell, Python and JSON."""
    forms = {piece, repr(piece)[1:-1], json.dumps(piece)[1:-1]}
    return forms | {form.replace("'", "'\"'\"'") for form in forms}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from _texts_in([*value.keys(), *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _texts_in(item)
    elif is_dataclass(value):
        yield from _texts_in(getattr(value, "__dict__", {}))
    elif (form := xcom.form_of(value)) in xcom.FRAMES:
        yield from _texts_in(frames.as_lists(form, value))


def _written_in(author: Any) -> set[str]:
    """Return the texts in these values, in the code among them, and in what that code refers to by name."""
    found: set[str] = set()
    seen: dict[int, Any] = {}
    todo = [author]
    while todo:
        item = todo.pop()
        if isinstance(item, str):
            found.add(item)
        elif id(item) not in seen:
            seen[id(item)] = item
            todo += _parts_of(item)
    return found


def _parts_of(item: Any) -> list[Any]:
    if isinstance(item, Mapping):
        return list(item.values())
    if isinstance(item, list | tuple | set | frozenset):
        return list(item)
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, MethodType | staticmethod | classmethod):
        return [item.__func__]
    if isinstance(item, CodeType):
        return list(item.co_consts)
    if isinstance(item, type) and _is_the_users(item.__module__):
        return [*vars(item).values(), *item.__bases__]
    if isinstance(item, FunctionType) and _is_the_users(item.__module__):
        parts = [item.__code__, item.__defaults__, item.__kwdefaults__]
        parts += (item.__globals__.get(name) for name in _names_in(item.__code__))
        for cell in item.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                parts.append(cell.cell_contents)
        return parts
    return [item.__wrapped__] if isinstance(item, FunctionType) and hasattr(item, "__wrapped__") else []


def _is_the_users(module: str | None) -> bool:
    package = (module or "").partition(".")[0]
    return package != "scheduler" and package not in sys.stdlib_module_names


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
