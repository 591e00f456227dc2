"""Checking requests against the API's own description."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import yaml

from entitag.errors import InputError, import_extra

_NUMBERS = {"limit": int, "threshold": float}


@cache
def description() -> dict[str, Any]:
    """The OpenAPI document."""
    document = yaml.safe_load(files(__package__).joinpath("openapi.yaml").read_text(encoding="utf-8"))
    document["info"]["version"] = version("entitag")
    return document


def from_fields(fields: Mapping[str, str], schema: str) -> dict[str, Any]:
    """A form or a query, with its numbers read, if it fits the named schema."""
    values: dict[str, Any] = dict(fields)
    for name in values.keys() & _NUMBERS:
        try:
            if not math.isfinite(number := _NUMBERS[name](values[name])):
                raise ValueError
        except ValueError, OverflowError:
            raise InputError(f"{name} must be a{' whole' if name == 'limit' else ''} number.") from None
        values[name] = number
    return _checked(values, schema)


def from_json(body: bytes, schema: str) -> Any:
    """A body, if it fits the named schema. Half of a surrogate pair becomes a question mark."""
    try:
        whole = json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace")
        return _checked(json.loads(whole), schema)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The body is not valid JSON ({type(error).__name__}: {str(error)[:100]})."
        ) from None


def _checked(value: Any, schema: str) -> Any:
    for error in _validator(schema).iter_errors(value):
        # The library's own message quotes the value, which may be a whole text.
        cause = (
            error.message
            if error.validator == "required"
            else f"breaks the rule {error.validator}: {error.validator_value}"
        )
        raise InputError(f"{error.json_path.removeprefix('$').lstrip('.') or 'The request'}: {cause}.")
    return value


@cache
def _validator(schema: str) -> Any:
    components = description()["components"]
    return import_extra("jsonschema", "serve").Draft202012Validator(
        components["schemas"][schema] | {"components": components}
    )
