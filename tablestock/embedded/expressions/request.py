"""The expressions of one request, and moto's checks of its other parameters."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

from moto.dynamodb.exceptions import MockValidationException
from moto.dynamodb.parsing.reserved_keywords import ReservedKeywords
from moto.dynamodb.responses import DynamoHandler, validate_select

from tablestock.embedded.errors import BadRequest, StorageError
from tablestock.embedded.expressions import conditions, updates
from tablestock.embedded.items import StoredItem
from tablestock.embedded.values import canonical_map, utf8
from tablestock.embedded.wire import Json, malformed

MAX_EXPRESSION_BYTES = 4096

T = TypeVar("T")

# Now, rather than in some request of a process that has since given up its rights.
ReservedKeywords.get_reserved_keywords()


class Expressions:
    """Parses every expression in a request, and checks them against its placeholders."""

    def __init__(self, request: Json, partition_key: str = "PK") -> None:
        self._request = request
        names = _placeholders(request, "ExpressionAttributeNames")
        if not all(isinstance(name, str) and name for name in names.values()):
            raise malformed("ExpressionAttributeNames must map to names")
        self._names = tuple(names.items())
        self.values, _ = canonical_map(_placeholders(request, "ExpressionAttributeValues"))

        test = "FilterExpression" if "FilterExpression" in request else "ConditionExpression"
        self.condition = self._parse(test, conditions.parse_condition)
        self.update = self._parse("UpdateExpression", updates.parse_update)
        self.projection = self._parse("ProjectionExpression", conditions.parse_projection)
        self.key = self._parse(
            "KeyConditionExpression", conditions.parse_key_condition, partition_key
        )

        used: set[str] = set()
        for expression in (self.condition, self.update, self.projection, self.key):
            if expression:
                used |= expression.placeholders
        given = names.keys() | self.values.keys()
        if undefined := used - given:
            raise BadRequest(f"The placeholder {min(undefined)} is not defined")
        if unused := given - used:
            raise BadRequest(f"The placeholder {min(unused)} is unused in expressions")

    def _parse(self, parameter: str, parser: Callable[..., T], *more: str) -> T | None:
        text = self._request.get(parameter)
        if text is None:
            return None
        if not text.strip() or len(utf8(text)) > MAX_EXPRESSION_BYTES:
            raise BadRequest(f"Invalid {parameter}: it must hold 1 to {MAX_EXPRESSION_BYTES} bytes")
        return _ask_moto(parameter, parser, text, self._names, *more)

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


def check_select(request: Json) -> None:
    # Only an index that projects less than everything would make moto look further.
    table: Any = SimpleNamespace(global_indexes=[])
    _ask_moto(
        "Select",
        validate_select,
        operation="Query",
        select=request.get("Select"),
        projection_expression=request.get("ProjectionExpression"),
        attributes_to_get=None,
        table=table,
        index_name=request.get("IndexName"),
    )


def check_table(request: Json) -> None:
    """Check that a CreateTable request agrees with itself."""
    _ask_moto(
        "table definition",
        DynamoHandler()._validate_table_creation,
        billing_mode=request.get("BillingMode", "PROVISIONED"),
        throughput=request.get("ProvisionedThroughput"),
        key_schema=request["KeySchema"],
        global_indexes=request.get("GlobalSecondaryIndexes"),
        local_secondary_indexes=None,
        attr=request["AttributeDefinitions"],
        warm_throughput=None,
    )


def _placeholders(request: Json, parameter: str) -> Json:
    given: Json = request.get(parameter, {})
    if not given and parameter in request:
        raise BadRequest(f"{parameter} must not be empty")
    mark = "#" if parameter.endswith("Names") else ":"
    if not all(name.startswith(mark) for name in given):
        raise BadRequest(f"Each key of {parameter} must begin with {mark}")
    return given


def _ask_moto(subject: str, function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    try:
        return function(*args, **kwargs)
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
