"""Query and Scan. A page reads only its own rows, whatever the size of the table."""

import zlib
from collections.abc import Iterator
from contextlib import closing

from tablestock.embedded.capacity import Meter
from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest
from tablestock.embedded.expressions import Expressions, check_select
from tablestock.embedded.items import INDEX, StoredItem, key_part
from tablestock.embedded.store import Span
from tablestock.embedded.wire import Json, Shape

MAX_PAGE_BYTES = 2**20
MAX_SEGMENTS = 1_000_000

_PAGING = """IndexName Select Limit ConsistentRead ExclusiveStartKey ReturnConsumedCapacity
    FilterExpression ProjectionExpression ExpressionAttributeNames ExpressionAttributeValues"""
_QUERY = Shape.of("TableName KeyConditionExpression", f"{_PAGING} ScanIndexForward")
_SCAN = Shape.of("TableName", f"{_PAGING} Segment TotalSegments")

# Appending the first gives the very next key. The second is above every key: UTF-8 has no 0xFF.
_NEXT, _TOP = b"\x00", b"\xff"


def query(body: object, access: Access) -> Json:
    request = _QUERY.check(body)
    partition_key = _order(request)[0]
    expressions = Expressions(request, partition_key)
    for path in expressions.condition.paths if expressions.condition else ():
        if path[0] in (partition_key, "SK"):
            raise BadRequest(f"A FilterExpression cannot contain the key attribute {path[0]}")
    return _page(request, expressions, _span(expressions, partition_key), access)


def scan(body: object, access: Access) -> Json:
    request = _SCAN.check(body)
    if ("Segment" in request) != ("TotalSegments" in request):
        raise BadRequest("Segment and TotalSegments must be given together")
    if not 0 <= request.get("Segment", 0) < request.get("TotalSegments", 1) <= MAX_SEGMENTS:
        raise BadRequest(f"Segment counts from 0 to below TotalSegments, at most {MAX_SEGMENTS}")
    return _page(request, Expressions(request), None, access)


def _order(request: Json) -> tuple[str, ...]:
    """The attributes that order the items. Index keys repeat, so PK breaks their ties."""
    return (INDEX, "SK", "PK") if "IndexName" in request else ("PK", "SK")


def _span(expressions: Expressions, partition_key: str) -> Span:
    key = expressions.key
    assert key is not None
    partition = key_part(partition_key, expressions.values[key.partition])
    if not key.operator:
        return Span(partition, b"", _TOP)
    operands = [key_part("SK", expressions.values[name]) for name in key.operands]
    first, last = operands[0], operands[-1]
    if first > last:
        raise BadRequest("The BETWEEN operator needs its lower bound first")
    bounds = {
        "=": (first, first + _NEXT),
        "<": (b"", first),
        "<=": (b"", first + _NEXT),
        ">": (first + _NEXT, _TOP),
        ">=": (first, _TOP),
        "BETWEEN": (first, last + _NEXT),
        "BEGINS_WITH": (first, first + _TOP),
    }
    if key.operator not in bounds:
        raise BadRequest(f"A KeyConditionExpression cannot use the operator {key.operator}")
    return Span(partition, *bounds[key.operator])


def _start(request: Json, span: Span | None) -> tuple[bytes, ...] | None:
    """A position, not a row: the item that it was taken from may be gone."""
    if "ExclusiveStartKey" not in request:
        return None
    key, order = request["ExclusiveStartKey"], _order(request)
    if key.keys() != set(order):
        raise BadRequest("The provided starting key is invalid: it does not match the schema")
    start = tuple(key_part(name, key[name]) for name in order)
    if span and not (start[0] == span.partition and span.low <= start[1] < span.high):
        raise BadRequest("The provided starting key is outside the bounds of the query")
    return start


def _page(request: Json, expressions: Expressions, span: Span | None, access: Access) -> Json:
    check_select(request)
    by_index, consistent = "IndexName" in request, request.get("ConsistentRead", False)
    if by_index and consistent:
        raise BadRequest("Consistent reads are not supported on global secondary indexes")
    if request.get("Limit", 1) < 1:
        raise BadRequest("Limit must be at least 1")
    after, forward = _start(request, span), request.get("ScanIndexForward", True)
    with access.read() as store:
        table = store.table(request["TableName"])
        if by_index and not (table.indexed and request["IndexName"] == INDEX):
            raise BadRequest(f"The table does not have the specified index: {request['IndexName']}")
        rows = store.walk(table, by_index=by_index, span=span, after=after, forward=forward)
        with closing(rows):
            scanned, stopped = _fill(_in_segment(rows, request), request.get("Limit"))

    items = [item for item in scanned if expressions.accepts(item)]
    reply: Json = {"Count": len(items), "ScannedCount": len(scanned)}
    if request.get("Select") != "COUNT":
        reply["Items"] = [expressions.projected(item) for item in items]
    if stopped:
        reply["LastEvaluatedKey"] = {name: scanned[-1].attributes[name] for name in _order(request)}
    meter = Meter(request)
    size = sum(item.size for item in scanned)
    meter.read(table.name, size, consistent=consistent, by_index=by_index)
    return reply | meter.for_one_table()


def _in_segment(items: Iterator[StoredItem], request: Json) -> Iterator[StoredItem]:
    if "Segment" not in request:
        return items
    segment, total = request["Segment"], request["TotalSegments"]
    return (item for item in items if zlib.crc32(item.key.pk) % total == segment)


def _fill(items: Iterator[StoredItem], limit: int | None) -> tuple[list[StoredItem], bool]:
    """One page, and whether a limit ended it. As on DynamoDB, the next may then be empty."""
    page: list[StoredItem] = []
    room = MAX_PAGE_BYTES
    for item in items:
        room -= item.size
        if room < 0:
            return page, True
        page.append(item)
        if len(page) == limit:
            return page, True
    return page, False
