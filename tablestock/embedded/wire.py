"""DynamoDB's JSON protocol: decoding requests, checking their shape, encoding replies."""

from dataclasses import dataclass
from typing import Any

import orjson

from tablestock.embedded.errors import BadRequest, RequestError, Unsupported

Json = dict[str, Any]

MAX_REQUEST_BYTES = 16 * 2**20

# A parameter has one type wherever it occurs.
_TYPES: dict[str, type] = {
    name: kind
    for kind, names in {
        str: """TableName IndexName ClientRequestToken ExclusiveStartTableName AttributeName
            ConditionExpression UpdateExpression KeyConditionExpression FilterExpression
            ProjectionExpression ReturnValues ReturnValuesOnConditionCheckFailure Select
            ReturnConsumedCapacity ReturnItemCollectionMetrics BillingMode TableClass
            AttributeType KeyType ProjectionType""",
        dict: """Key Item ExclusiveStartKey RequestItems ExpressionAttributeNames
            ExpressionAttributeValues TimeToLiveSpecification ProvisionedThroughput
            StreamSpecification Projection SSESpecification OnDemandThroughput WarmThroughput""",
        list: """Keys TransactItems KeySchema AttributeDefinitions GlobalSecondaryIndexes Tags
            LocalSecondaryIndexes GlobalSecondaryIndexUpdates NonKeyAttributes""",
        bool: "ConsistentRead ScanIndexForward Enabled DeletionProtectionEnabled",
        int: "Limit Segment TotalSegments ReadCapacityUnits WriteCapacityUnits",
    }.items()
    for name in names.split()
}
_CHOICES = {
    "AttributeType": ("S", "N", "B"),
    "BillingMode": ("PROVISIONED", "PAY_PER_REQUEST"),
    "KeyType": ("HASH", "RANGE"),
    "ProjectionType": ("ALL", "KEYS_ONLY", "INCLUDE"),
    "ReturnConsumedCapacity": ("NONE", "TOTAL", "INDEXES"),
    "ReturnItemCollectionMetrics": ("NONE", "SIZE"),
    "ReturnValues": ("NONE", "ALL_OLD", "ALL_NEW", "UPDATED_OLD", "UPDATED_NEW"),
    "ReturnValuesOnConditionCheckFailure": ("NONE", "ALL_OLD"),
    "Select": ("ALL_ATTRIBUTES", "ALL_PROJECTED_ATTRIBUTES", "SPECIFIC_ATTRIBUTES", "COUNT"),
}


@dataclass(frozen=True)
class Shape:
    """The parameters of a request, or of a part of one.

    One that is not listed is refused: ignoring a legacy `Expected`, say, would drop a condition.
    """

    required: frozenset[str]
    allowed: frozenset[str]

    @classmethod
    def of(cls, required: str, optional: str = "") -> "Shape":
        return cls(frozenset(required.split()), frozenset(f"{required} {optional}".split()))

    def plus(self, optional: str) -> "Shape":
        return Shape(self.required, self.allowed.union(optional.split()))

    def check(self, request: object) -> Json:
        if not isinstance(request, dict):
            raise malformed("Expected a JSON object")
        for name, value in request.items():
            if name not in self.allowed:
                raise Unsupported(f"the parameter {name} here")
            if type(value) is not _TYPES[name]:
                raise malformed(f"The parameter {name} has the wrong type")
            if name in _CHOICES and value not in _CHOICES[name]:
                raise BadRequest(f"{name} must be one of {', '.join(_CHOICES[name])}")
        if missing := self.required.difference(request):
            raise BadRequest(f"The parameter {min(missing)} is required")
        return request


def only_member(union: object, *kinds: str) -> tuple[str, Any]:
    """Unwrap a one-of object such as `{"Put": {...}}`."""
    if isinstance(union, dict) and len(union) == 1:
        ((kind, member),) = union.items()
        if kind in kinds:
            return kind, member
    raise BadRequest(f"Each action must hold exactly one of {', '.join(kinds)}")


def check_count(what: str, count: int, most: int) -> None:
    if not 1 <= count <= most:
        raise BadRequest(f"{what} must number between 1 and {most}, not {count}")


def malformed(message: str) -> RequestError:
    return RequestError("SerializationException", message)


def decode(body: bytes) -> object:
    if len(body) > MAX_REQUEST_BYTES:
        raise BadRequest("A request cannot be larger than 16 MB")
    try:
        return orjson.loads(body)
    except orjson.JSONDecodeError:
        raise malformed("The request is not valid JSON, in valid Unicode") from None


def encode(reply: object) -> bytes:
    """JSON in which `bytes` are JSON already, so that stored items go out unparsed."""
    return orjson.dumps(reply, default=orjson.Fragment)
