"""Query and Scan. A page reads only its own rows, whatever the size of the table."""

import zlib
from collections.abc import Iterator
from contextlib import closing

from tablestock.embedded.capacity import Meter
from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest
from tablestock.embedded.expressions import Expressions
from tablestock.embedded.items import StoredItem
from tablestock.embedded.keys import END, Order, Schema, Span
from tablestock.embedded.wire import Json, Shape

MAX_PAGE_BYTES = 2**20
MAX_SEGMENTS = 1_000_000

_PAGING = """IndexName Select Limit ConsistentRead ExclusiveStartKey ReturnConsumedCapacity
    FilterExpression ProjectionExpression ExpressionAttributeNames ExpressionAttributeValues"""
_QUERY = Shape.of("TableName KeyConditionExpression", f"{_PAGING} ScanIndexForward")
_SCAN = Shape.of("TableName", f"{_PAGING} Segment TotalSegments")


def query(body: object, access: Access) -> Json:
    return _page(_QUERY.check(body), access)


def scan(body: object, access: Access) -> Json:
    request = _SCAN.check(body)
    if ("Segment" in request) != ("TotalSegments" in request):
        raise BadRequest("Segment and TotalSegments must be given together")
    if not 0 <= request.get("Segment", 0) < request.get("TotalSegments", 1) <= MAX_SEGMENTS:
        raise BadRequest(f"Segment counts from 0 to below TotalSegments, at most {MAX_SEGMENTS}")
    return _page(request, access)


def _page(request: Json, access: Access) -> Json:
    expressions, consistent = Expressions(request), request.get("ConsistentRead", False)
    if request.get("Limit", 1) < 1:
        raise BadRequest("Limit must be at least 1")
    with access.read() as store:
        table = store.table(request["TableName"])
        order = _order(request, table.schema)
        fetching = _needs_whole_items(request, expressions, order)
        span = _resumed(request, order, _span(expressions, order))
        rows = store.walk(table, order, span, forward=request.get("ScanIndexForward", True))
        with closing(rows):
            scanned, size, stopped = _fill(_in_segment(rows, request), order, request.get("Limit"))

    items = [item for item in scanned if expressions.accepts(item)]
    reply: Json = {"Count": len(items), "ScannedCount": len(scanned)}
    select = request.get("Select")
    if select != "COUNT":
        if order.projected and not expressions.projection and select != "ALL_ATTRIBUTES":
            items = [order.view(item) for item in items]
        reply["Items"] = [expressions.projected(item) for item in items]
    if stopped:
        last = scanned[-1].attributes
        reply["LastEvaluatedKey"] = {key.name: last[key.name] for key in order.attributes}
    meter = Meter(request)
    meter.read(table.name, size, consistent=consistent, index=order if order.index else None)
    for item in scanned if fetching else ():
        meter.read(table.name, item.size, consistent=consistent)
    return reply | meter.for_one_table()


def _order(request: Json, schema: Schema) -> Order:
    if "IndexName" not in request:
        return schema.key
    index = schema.indexes.get(request["IndexName"])
    if not index:
        raise BadRequest(f"The table does not have the specified index: {request['IndexName']}")
    if request.get("ConsistentRead") and not index.local:
        raise BadRequest("Consistent reads are not supported on global secondary indexes")
    return index


def _needs_whole_items(request: Json, expressions: Expressions, order: Order) -> bool:
    """Whether the request asks an index for more than it holds, as only a local one allows."""
    select = request.get("Select")
    if select and (select == "SPECIFIC_ATTRIBUTES") != bool(expressions.projection):
        raise BadRequest("A ProjectionExpression goes with Select SPECIFIC_ATTRIBUTES, and only so")
    if select == "ALL_PROJECTED_ATTRIBUTES" and not order.index:
        raise BadRequest("ALL_PROJECTED_ATTRIBUTES can be used only with an IndexName")
    if order.projected is None:
        return False
    filtered, asked = (
        {str(path[0]) for path in part.paths} - order.projected if part else set[str]()
        for part in (expressions.condition, expressions.projection)
    )
    if select == "ALL_ATTRIBUTES":
        asked.add(select)
    if refused := filtered if order.local else filtered | asked:
        raise BadRequest(f"The index {order.index} does not project {', '.join(sorted(refused))}")
    return bool(asked)


def _span(expressions: Expressions, order: Order) -> Span:
    """What the key condition selects: equal values from the left, then one range at most."""
    if not expressions.key:
        return Span()
    terms, keys = expressions.key.terms, [key.name for key in order.partition + order.sort]
    for path in expressions.condition.paths if expressions.condition else ():
        if path[0] in keys:
            raise BadRequest(f"A FilterExpression cannot contain the key attribute {path[0]}")
    used = keys[: max(len(terms), len(order.partition))]
    for name in used:
        if name not in terms:
            raise BadRequest(f"Query condition missed key schema element: {name}")
    exact = used if len(used) == len(order.partition) else used[:-1]
    if len(used) < len(terms) or any(terms[name].operator != "=" for name in exact):
        raise BadRequest("Query key condition not supported")
    values, last = expressions.values, terms[used[-1]]
    equal = [values[terms[name].operands[0]] for name in used[:-1]]
    return order.span(equal, last.operator, [values[name] for name in last.operands])


def _resumed(request: Json, order: Order, span: Span) -> Span:
    """The starting key is a position, not a row: the item that it came from may be gone."""
    if "ExclusiveStartKey" not in request:
        return span
    try:
        start = order.parse(request["ExclusiveStartKey"])
    except BadRequest as error:
        raise BadRequest(f"The provided starting key is invalid: {error}") from None
    if not span.low <= start < span.high:
        raise BadRequest("The provided starting key is outside the bounds of the query")
    if request.get("ScanIndexForward", True):
        return Span(start + b"\0", span.high)
    return Span(span.low, start)


def _in_segment(items: Iterator[StoredItem], request: Json) -> Iterator[StoredItem]:
    if "Segment" not in request:
        return items
    segment, total = request["Segment"], request["TotalSegments"]
    return (item for item in items if zlib.crc32(item.key.partition(END)[0]) % total == segment)


def _fill(
    items: Iterator[StoredItem], order: Order, limit: int | None
) -> tuple[list[StoredItem], int, bool]:
    """One page, its size, and whether a limit ended it. As on DynamoDB, the next may be empty."""
    page: list[StoredItem] = []
    total, partial = 0, order.projected
    for item in items:
        size = order.view(item).size if partial else item.size
        if total + size > MAX_PAGE_BYTES:
            return page, total, True
        total += size
        page.append(item)
        if len(page) == limit:
            return page, total, True
    return page, total, False
