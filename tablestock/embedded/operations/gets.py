"""Reading items by key. Every read is consistent; asking for less only costs less."""

from tablestock.embedded.capacity import Meter
from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest
from tablestock.embedded.expressions import Expressions
from tablestock.embedded.operations.actions import Target
from tablestock.embedded.operations.transactions import MAX_ACTIONS, check_distinct, check_size
from tablestock.embedded.wire import Json, Shape, check_count, only_member

MAX_BATCH_KEYS = 100
MAX_BATCH_BYTES = 16 * 2**20

_PROJECTING = "ProjectionExpression ExpressionAttributeNames"
_GET = Shape.of("TableName Key", _PROJECTING)
_GET_ITEM = _GET.plus("ConsistentRead ReturnConsumedCapacity")
_BATCH = Shape.of("RequestItems", "ReturnConsumedCapacity")
_BATCH_PART = Shape.of("Keys", f"{_PROJECTING} ConsistentRead")
_TRANSACTION = Shape.of("TransactItems", "ReturnConsumedCapacity")


def get_item(body: object, access: Access) -> Json:
    request = _GET_ITEM.check(body)
    name, expressions = request["TableName"], Expressions(request)
    with access.read() as store:
        item = store.get(*Target.of(store, name, request["Key"]))
    meter = Meter(request)
    meter.read(name, item.size if item else 0, consistent=request.get("ConsistentRead", False))
    return ({"Item": expressions.projected(item)} if item else {}) | meter.for_one_table()


def batch_get_item(body: object, access: Access) -> Json:
    request = _BATCH.check(body)
    parts = {name: _BATCH_PART.check(part) for name, part in request["RequestItems"].items()}
    check_count("The keys", sum(len(part["Keys"]) for part in parts.values()), MAX_BATCH_KEYS)
    meter, room = Meter(request), MAX_BATCH_BYTES
    found: Json = {name: [] for name in parts}
    unprocessed: Json = {}
    with access.read() as store:
        for name, part in parts.items():
            keys, expressions = part["Keys"], Expressions(part)
            check_count("The keys", len(keys), MAX_BATCH_KEYS)
            table = store.table(name)
            positions = [table.schema.key.parse(key) for key in keys]
            if len(set(positions)) < len(keys):
                raise BadRequest("Provided list of item keys contains duplicates")
            for key, position in zip(keys, positions, strict=True):
                item = store.get(table, position)
                size = item.size if item else 0
                if size > room:
                    rest = unprocessed.setdefault(name, part | {"Keys": []})
                    rest["Keys"].append(key)
                    continue
                room -= size
                meter.read(name, size, consistent=part.get("ConsistentRead", False))
                if item:
                    found[name].append(expressions.projected(item))
    return {"Responses": found, "UnprocessedKeys": unprocessed} | meter.for_each_table()


def transact_get_items(body: object, access: Access) -> Json:
    request = _TRANSACTION.check(body)
    check_count("The actions", len(request["TransactItems"]), MAX_ACTIONS)
    gets = [_GET.check(only_member(action, "Get")[1]) for action in request["TransactItems"]]
    with access.read() as store:
        targets = [Target.of(store, get["TableName"], get["Key"]) for get in gets]
        check_distinct(targets)
        items = [store.get(*target) for target in targets]
    check_size(items)
    meter, responses = Meter(request, transactional=True), []
    for get, item in zip(gets, items, strict=True):
        expressions = Expressions(get)
        meter.read(get["TableName"], item.size if item else 0, consistent=True)
        responses.append({"Item": expressions.projected(item)} if item else {})
    return {"Responses": responses} | meter.for_each_table()
