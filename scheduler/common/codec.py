"""The one place where dataclasses become JSON and come back, between processes and between versions.

Decoding checks each field's type. It passes over fields that it doesn't know, so a newer side may add one, as long as
the new field has a default. Encoding leaves defaults out, so such a field changes no stored spec's hash.
"""

from dataclasses import fields, is_dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from scheduler.core.model.spec import DagSpec, Json

T = TypeVar("T")
_SCALARS = str, int, float


def encode(value: Any) -> Json:
    """Turn a dataclass into JSON."""
    body = {}
    for name, default in _defaults(value.__class__):
        item = getattr(value, name)
        if item != default:
            body[name] = item if isinstance(item, _SCALARS) else _encode_field(item)
    if isinstance(value, DagSpec):
        body["tasks"] = [encode(task) for task in value.tasks.values()]  # a list, to keep their order
    return body


@cache
def _defaults(kind: Any) -> list[tuple[str, Any]]:
    return [(field.name, field.default) for field in fields(kind)]


def _encode_field(item: Any) -> Any:
    if isinstance(item, datetime):
        return item.isoformat()
    if isinstance(item, Path):
        return str(item)
    if isinstance(item, list | tuple):
        return [_encode_field(member) for member in item]
    return encode(item) if is_dataclass(item) else item


def decode(kind: type[T], body: Any) -> T:
    """Turn JSON into a value of this type, or raise `ValueError`."""
    if kind is DagSpec:
        body = body | {"tasks": {task["task_id"]: task for task in body["tasks"]}}
    try:
        return msgspec.convert(body, kind, dec_hook=lambda wanted, item: Path(item) if wanted is Path else item)
    except msgspec.ValidationError as error:
        raise ValueError(f"this is no {getattr(kind, '__name__', kind)}: {error}") from None
