"""JSON bodies, within limits."""

import json
from collections.abc import Mapping
from typing import IO, Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from tablestock.rest.errors import Problem
from tablestock.table.schema.fields.numbers import decimal_of

LARGEST_BODY = 2**20
# DynamoDB's 32 levels, and room for what is around an attribute.
DEEPEST = 40
_TOO_DEEP = f"The JSON is nested more than {DEEPEST} deep."


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read(LARGEST_BODY + 1)
        if len(body) > LARGEST_BODY:
            raise Problem(413, "The body is over 1 MB, which is too large.")
        try:
            data = json.loads(body, parse_float=decimal_of, parse_constant=decimal_of)
            # It refuses half of a surrogate pair, which could be neither stored nor sent back.
            json.dumps(data, ensure_ascii=False, default=str).encode()
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        _check_depth(data)
        return data


def _check_depth(data: Any) -> None:
    level = [data]
    for _ in range(DEEPEST):
        members = (it.values() if isinstance(it, dict) else it for it in level)
        level = [it for each in members for it in each if isinstance(it, dict | list)]
    if level:
        raise ParseError(_TOO_DEEP)
