"""Reads the attributes that DAGs and tasks have in common, and checks them."""

from collections.abc import Callable
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.sdk import arguments
from scheduler.sdk.assets import as_list
from scheduler.sdk.definitions.dag import DAG
from scheduler.sdk.definitions.operator import BaseOperator


def callbacks(owner: DAG | BaseOperator, event: str) -> list[Callable[..., Any]]:
    name = f"on_{event}_callback"
    given = getattr(owner, name, None)
    found = as_list(given)
    if not all(map(callable, found)):
        raise Invalid(f"{name} is {given!r}. It takes a function, or a list of them.")
    return found


def seconds(owner: DAG | BaseOperator, name: str) -> float | None:
    value = getattr(owner, name)
    return arguments.duration(name, value).total_seconds() if value else None
