"""The expressions of one request."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from moto.dynamodb.exceptions import MockValidationException
from moto.dynamodb.parsing.reserved_keywords import ReservedKeywords

from tablestock.embedded.errors import BadRequest, StorageError
from tablestock.embedded.expressions import conditions, updates
from tablestock.embedded.items import StoredItem
from tablestock.embedded.values import canonical_map, utf8
from tablestock.embedded.wire import Json, malformed

MAX_EXPRESSION_BYTES = 4096

T = TypeVar("T")

# Now, rather than in some request of a process that has since given up its rights.
ReservedKeywords.get_reserved_keywords()


_PARAMETERS = (
    "ConditionExpression",
    "FilterExpression",
    "UpdateExpression",
    "ProjectionExpression",
    "KeyConditionExpression",
)


class _Parsed(NamedTuple):
    condition: conditions.ParsedCondition | None
    update: updates.Update | None
    projection: conditions.Projection | None
    key: conditions.KeyCondition | None


class Expressions:
    """Parses every expression in a request, and checks them against its placeholders."""

    def __init__(self, request: Json) -> None:
        names = _placeholders(request, "ExpressionAttributeNames")
        values = _placeholders(request, "ExpressionAttributeValues")
        texts = tuple(map(request.get, _PARAMETERS))
        if not set(map(type, names.values())) <= {str} or "" in names.values():
            raise malformed("ExpressionAttributeNames must map to names")
        parsed = _parse_all(texts, tuple(names.items()), tuple(values))
        self.condition, self.update, self.projection, self.key = parsed
        self.values = canonical_map(values)[0] if values else values

    def accepts(self, item: StoredItem | None) -> bool:
        """Whether the condition or filter, if there is one, holds."""
        return not self.condition or self.condition.holds(
            item.attributes if item else {}, self.values
        )

    def updated(self, attributes: Json) -> Json:
        if not self.update:
            return attributes
        return _ask_moto("UpdateExpression", self.update.apply, attributes, self.values)

    def projected(self, item: StoredItem) -> Json | bytes:
        return item.project(self.projection.paths if self.projection else None)


def _placeholders(request: Json, parameter: str) -> Json:
    given: Json = request.get(parameter, {})
    if not given and parameter in request:
        raise BadRequest(f"{parameter} must not be empty")
    return given


@lru_cache(conditions.CACHE_SIZE)
def _parse_all(
    texts: tuple[str | None, ...],
    names: conditions.Names,
    values: tuple[str, ...],
) -> _Parsed:
    """All that does not depend on the values, which is done once for each spelling."""
    given = dict(zip(_PARAMETERS, texts, strict=True))

    def parse(parameter: str, parser: Callable[..., T]) -> T | None:
        if (text := given[parameter]) is None:
            return None
        if not text.strip() or len(utf8(text)) > MAX_EXPRESSION_BYTES:
            raise BadRequest(f"Invalid {parameter}: it must hold 1 to {MAX_EXPRESSION_BYTES} bytes")
        return _ask_moto(parameter, parser, text, names)

    for kind, mark, keys in (("Names", "#", dict(names)), ("Values", ":", values)):
        if not all(key.startswith(mark) for key in keys):
            raise BadRequest(f"Each key of ExpressionAttribute{kind} must begin with {mark}")
    test = "ConditionExpression" if given["FilterExpression"] is None else "FilterExpression"
    parsed = _Parsed(
        parse(test, conditions.parse_condition),
        parse("UpdateExpression", updates.parse_update),
        parse("ProjectionExpression", conditions.parse_projection),
        parse("KeyConditionExpression", conditions.parse_key_condition),
    )
    used = {name for expression in parsed if expression for name in expression.placeholders}
    defined = {*dict(names), *values}
    if undefined := used - defined:
        raise BadRequest(f"The placeholder {min(undefined)} is not defined")
    if unused := defined - used:
        raise BadRequest(f"The placeholder {min(unused)} is unused in expressions")
    return parsed


def _ask_moto(subject: str, function: Callable[..., T], *args: Any) -> T:
    try:
        return function(*args)
    except BadRequest:
        raise
    except OSError as error:
        # Whatever moto failed to read, the request is not at fault.
        raise StorageError(
            f"The embedded engine could not read its own files. ({error})"
        ) from error
    except MockValidationException as error:
        raise BadRequest(error.exception_msg) from None
    except Exception as error:
        # moto reports the rest of bad input with whatever built-in error it runs into.
        raise BadRequest(f"Invalid {subject}: {error}") from error
