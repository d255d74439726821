"""Params: values that a run's conf can override, within a JSON schema."""

import copy
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from scheduler.authoring.outputs import Later
from scheduler.model.errors import Invalid
from scheduler.model.spec import Json

if TYPE_CHECKING:
    from scheduler.authoring.dag import DAG
    from scheduler.authoring.operator import BaseOperator, Context

_NONE: Any = object()


class Param:
    """A default, and the JSON schema keywords (`type`, `enum`, `minimum` and so on) that a value must meet."""

    def __init__(self, default: Any = _NONE, description: str | None = None, **keywords: Any) -> None:
        self.value, self.description = default, description
        self.schema: Json = keywords.pop("schema", keywords)

    def resolve(self) -> Any:
        return None if self.value is _NONE else self.value


class DagParam(Later):
    """Stands for an argument of a `@dag` function."""

    def __init__(self, dag: "DAG", name: str, default: Any) -> None:
        self._name, dag.params[name] = name, default

    @property
    def roots(self) -> list["BaseOperator"]:
        return []

    def __str__(self) -> str:
        return f"{{{{ params[{self._name!r}] }}}}"

    def resolve(self, context: "Context") -> Any:
        return context["params"][self._name]


def values(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: item.resolve() if isinstance(item, Param) else copy.copy(item) for name, item in params.items()}


def conf_schema(params: Mapping[str, Any], owner: str, *, scheduled: bool) -> Json | None:
    """Return the schema that a run's conf must meet, having checked the defaults against it."""
    declared = {name: item for name, item in params.items() if isinstance(item, Param)}
    if not declared:
        return None
    from scheduler.rules.params import check, check_schema

    schemas = {name: json.loads(json.dumps(param.schema, default=list)) for name, param in declared.items()}
    for name, schema in schemas.items():
        check_schema(schema, f"Param {name!r} of {owner}")
    # A default of None that the schema doesn't allow is a common way to say "must be given".
    given, required = {}, []
    for name, param in declared.items():
        kinds = schemas[name].get("type", "null")
        if param.value is _NONE or (param.value is None and "null" not in kinds):
            required.append(name)
        else:
            given[name] = param.value
    check({"properties": schemas}, given, f"A default of {owner}")
    if required and scheduled:
        raise Invalid(f"Param {required[0]!r} of {owner} has no default, and scheduled runs have no conf. Give it one.")
    return {"properties": schemas, "required": required}
