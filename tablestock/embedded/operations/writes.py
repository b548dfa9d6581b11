"""Single writes and batches."""

from tablestock.embedded.capacity import Meter
from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest
from tablestock.embedded.operations.actions import CONDITIONAL, Change, ItemWrite
from tablestock.embedded.wire import Json, Shape, check_count, malformed, only_member

MAX_BATCH_WRITES = 25

_REPORTS = "ReturnConsumedCapacity ReturnItemCollectionMetrics"
_PUT = Shape.of("TableName Item", f"{CONDITIONAL} {_REPORTS} ReturnValues")
_DELETE = Shape.of("TableName Key", f"{CONDITIONAL} {_REPORTS} ReturnValues")
_UPDATE = _DELETE.plus("UpdateExpression")
_BATCH = Shape.of("RequestItems", _REPORTS)
_BATCHED = {"PutRequest": ("Put", Shape.of("Item")), "DeleteRequest": ("Delete", Shape.of("Key"))}


def put_item(body: object, access: Access) -> Json:
    return _write("Put", _PUT.check(body), access)


def update_item(body: object, access: Access) -> Json:
    return _write("Update", _UPDATE.check(body), access)


def delete_item(body: object, access: Access) -> Json:
    return _write("Delete", _DELETE.check(body), access)


def _write(kind: str, request: Json, access: Access) -> Json:
    wanted = request.get("ReturnValues", "NONE")
    if kind != "Update" and wanted not in ("NONE", "ALL_OLD"):
        raise BadRequest("ReturnValues can only be ALL_OLD or NONE")
    action = ItemWrite(kind, request)
    meter = Meter(request)
    with access.write() as store:
        change = action.plan(store, action.locate(store))
        change.save(store, meter)
    return _returned(wanted, action, change) | meter.for_one_table()


def _returned(wanted: str, action: ItemWrite, change: Change) -> Json:
    item = change.old if wanted.endswith("OLD") else change.new
    if wanted == "NONE" or not item:
        return {}
    update = action.expressions.update
    updated = update.targets if update else ()
    attributes = item.project(updated if wanted.startswith("UPDATED") else None)
    return {"Attributes": attributes} if attributes else {}


def batch_write_item(body: object, access: Access) -> Json:
    request = _BATCH.check(body)
    entries = []
    for name, writes in request["RequestItems"].items():
        if not isinstance(writes, list):
            raise malformed("RequestItems must map each table to a list")
        check_count("The writes of a batch", len(writes), MAX_BATCH_WRITES)
        entries += [(name, *only_member(write, *_BATCHED)) for write in writes]
    check_count("The writes of a batch", len(entries), MAX_BATCH_WRITES)
    actions = []
    for name, member, write in entries:
        kind, shape = _BATCHED[member]
        actions.append(ItemWrite(kind, shape.check(write) | {"TableName": name}))

    meter = Meter(request)
    with access.write() as store:
        targets = [action.locate(store) for action in actions]
        if len(set(targets)) < len(targets):
            raise BadRequest("Provided list of item keys contains duplicates")
        for action, target in zip(actions, targets, strict=True):
            action.plan(store, target).save(store, meter)
    return {"UnprocessedItems": {}} | meter.for_each_table()
