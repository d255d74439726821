"""Checks values against a DAG's `Param`s."""

import jsonschema

from scheduler.common.errors import Invalid
from scheduler.common.masking import Masker, secrets_in
from scheduler.core.model.spec import Json

_VALIDATOR = jsonschema.Draft202012Validator


def check(schema: Json, values: Json, what: str) -> None:
    validator = _VALIDATOR(schema, format_checker=_VALIDATOR.FORMAT_CHECKER)
    if error := jsonschema.exceptions.best_match(validator.iter_errors(values)):
        name = f"param {error.absolute_path[0]!r}: " if error.absolute_path else ""
        problem = Masker().knowing(secrets_in(values))(error.message)
        raise Invalid(f"{what} is not valid: {name}{problem[:500]}.")


def check_schema(schema: Json, what: str) -> None:
    try:
        _VALIDATOR.check_schema(schema)
    except jsonschema.SchemaError as error:
        raise Invalid(f"{what} is not a valid JSON schema: {error.message}.") from None
