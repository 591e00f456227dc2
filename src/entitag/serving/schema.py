"""The API's OpenAPI document, and the parsing of requests that must fit its schemas."""

import json
import math
from collections.abc import Mapping
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import yaml

from entitag.errors import InputError, import_extra

type Json = dict[str, Any]

_NUMBERS = {"limit": int, "threshold": float}


@cache
def openapi_document() -> Json:
    """The content of `openapi.yaml`, with the installed version of entitag."""
    document = yaml.safe_load(files(__package__).joinpath("openapi.yaml").read_text(encoding="utf-8"))
    document["info"]["version"] = version("entitag")
    return document


def parse_fields(fields: Mapping[str, str], schema: str) -> Json:
    """Convert the numbers of a form or a query string, and check it against the named schema."""
    values: Json = dict(fields)
    for name in values.keys() & _NUMBERS:
        try:
            if not math.isfinite(number := _NUMBERS[name](values[name])):
                raise ValueError
        except ValueError, OverflowError:
            raise InputError(f"{name} must be a{' whole' if name == 'limit' else ''} number.") from None
        values[name] = number
    return _checked(values, schema)


def parse_json(body: bytes, schema: str) -> Any:
    """Parse a request's body, and check it against the named schema."""
    try:
        # JSON can hold half of a surrogate pair, which no model or file takes. It becomes a question mark.
        value = json.loads(json.dumps(json.loads(body), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"The body is not valid JSON ({type(error).__name__}: {str(error)[:100]})."
        ) from None
    return _checked(value, schema)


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
    components = openapi_document()["components"]
    return import_extra("jsonschema", "serve").Draft202012Validator(
        components["schemas"][schema] | {"components": components}
    )
