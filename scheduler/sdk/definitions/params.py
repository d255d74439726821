"""Params: values that a run's conf can override, within a JSON schema."""

import copy
import json
import math
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from scheduler.common.errors import Invalid
from scheduler.core.model.spec import Json
from scheduler.sdk.definitions.outputs import RuntimeValue
from scheduler.sdk.execution.context import Context

_NONE: Any = object()


class Param:
    """A default, and the JSON schema keywords (`type`, `enum`, `minimum` and so on) that a value must meet."""

    def __init__(self, default: Any = _NONE, description: str | None = None, **keywords: Any) -> None:
        self.value = default
        self.description = description
        self.schema: Json = keywords.pop("schema", keywords)

    def resolve(self) -> Any:
        return None if self.value is _NONE else self.value


class Params(dict[str, Any]):
    """A DAG's or a task's params. Looking one up gives its value, also if it was declared as a `Param`."""

    def __getitem__(self, name: str) -> Any:
        item = super().__getitem__(name)
        return item.resolve() if isinstance(item, Param) else item

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def get_param(self, name: str) -> Param:
        item = super().__getitem__(name)
        return item if isinstance(item, Param) else Param(item)

    def dump(self) -> dict[str, Any]:
        return values(self)


class DagParam(RuntimeValue):
    """Stands for an argument of a `@dag` function."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __str__(self) -> str:
        return f"{{{{ params[{self._name!r}] }}}}"

    def resolve(self, context: Context) -> Any:
        return context["dag_run"].conf.get(self._name, values(context["dag"].params)[self._name])


def values(params: Mapping[str, Any]) -> dict[str, Any]:
    return {name: item.resolve() if isinstance(item, Param) else copy.copy(item) for name, item in params.items()}


def joint_schema(schemas: Iterable[Json | None]) -> Json | None:
    """Join the schemas of a DAG and of its tasks, so that conf has to meet each."""
    rules: dict[str, list[Json]] = {}
    required: dict[str, None] = {}
    for schema in filter(None, schemas):
        required |= dict.fromkeys(schema["required"])
        for name, rule in schema["properties"].items():
            if rule not in rules.setdefault(name, []):
                rules[name].append(rule)
    properties = {name: found[0] if len(found) == 1 else {"allOf": found} for name, found in rules.items()}
    return {"properties": properties, "required": list(required)} if rules else None


def _finite(constant: str) -> float:
    """JSON has no infinity, and as a bound the largest number does the same."""
    if constant == "NaN":
        raise Invalid("A Param has NaN in its schema, which no value can be compared with.")
    return math.copysign(sys.float_info.max, float(constant))


def conf_schema(params: Mapping[str, Any], owner: str, *, scheduled: bool) -> Json | None:
    """Return the schema that a run's conf must meet, having checked the defaults against it."""
    declared = {name: item for name, item in params.items() if isinstance(item, Param)}
    if not declared:
        return None
    from scheduler.common.params import check, check_schema

    texts = {name: json.dumps(param.schema, default=list) for name, param in declared.items()}
    schemas = {name: json.loads(text, parse_constant=_finite) for name, text in texts.items()}
    for name, schema in schemas.items():
        check_schema(schema, f"Param {name!r} of {owner}")
    # A default of None that the schema doesn't allow is a common way to say "must be given".
    given = {}
    required = []
    for name, param in declared.items():
        kinds = schemas[name].get("type", "null")
        if param.value is _NONE or (param.value is None and "null" not in kinds):
            required.append(name)
        elif param.value not in (math.inf, -math.inf):
            given[name] = param.value
    check({"properties": schemas}, given, f"A default of {owner}")
    if required and scheduled:
        raise Invalid(f"Param {required[0]!r} of {owner} has no default, and scheduled runs have no conf. Give it one.")
    return {"properties": schemas, "required": required}
