"""What Amazon DynamoDB does and local engines never do.

A fault is a function from a `Call` to its reply, and `Wire.inject` says which calls get one.
`Wire.lagging` gives the lagging index and stale reads.
"""

import json
import zlib

from botocore.exceptions import ConnectionClosedError, ReadTimeoutError

from tests.support.faulty_wire import TRANSACTION, URL

WRITES = {"PutItem", "UpdateItem", "DeleteItem", TRANSACTION}
_NOWHERE = {"S": "\x01"}


def error(code, status=400, **more):
    return status, {"__type": f"com.amazonaws.dynamodb.v20120810#{code}", "message": code, **more}


def _cancelled(call, code):
    # The last part of an order is a product, which is what could be mistaken for "sold out".
    reasons = [{"Code": "None"} for _ in call.request["TransactItems"][1:]] + [{"Code": code}]
    return error("TransactionCanceledException", CancellationReasons=reasons)


def strikes(*operations):
    """Limits a fault to the operations that can suffer it."""

    def mark(fault):
        fault.operations = operations
        return fault

    return mark


@strikes(*WRITES)
def conflict(call):
    if call.operation == TRANSACTION:
        return _cancelled(call, "TransactionConflict")
    return error("TransactionConflictException")


def throttled(call):
    if call.operation == TRANSACTION:
        return _cancelled(call, "ThrottlingError")
    return error("ThrottlingException")


def over_capacity(call):
    if call.operation == TRANSACTION:
        return _cancelled(call, "ProvisionedThroughputExceeded")
    return error("ProvisionedThroughputExceededException")


@strikes(TRANSACTION)
def in_progress(call):
    call.wire.in_flight.append(call)
    return error("TransactionInProgressException")


def server_error(call):
    return error("InternalServerError", 500)


@strikes(*WRITES)
def server_error_after_commit(call):
    call.carry_out()
    return server_error(call)


def lost_reply(call):
    call.carry_out()
    raise ConnectionClosedError(endpoint_url=URL)


def damaged_reply(call):
    """One digit changes on the way, so the reply is still JSON."""
    status, reply = call.carry_out()
    sound = json.dumps(reply).encode()
    damaged = sound.replace(b"9", b"1") if b"9" in sound else sound + b" "
    return status, damaged, {"x-amz-crc32": str(zlib.crc32(sound))}


def empty_reply(call):
    return 200, b"", {}


def timeout(call):
    call.wire.clock.now += call.patience
    raise ReadTimeoutError(endpoint_url=URL)


@strikes("BatchGetItem")
def unprocessed(call):
    ((table, request),) = call.request["RequestItems"].items()
    done, left = request["Keys"][:-1], request["Keys"][-1:]
    reply = {"Responses": {table: []}}
    if done:
        _, reply = call.carry_out(RequestItems={table: request | {"Keys": done}})
    return 200, reply | {"UnprocessedKeys": {table: request | {"Keys": left}}}


@strikes("Query", "Scan")
def empty_page(call):
    cursor = call.request.get("ExclusiveStartKey")
    if not cursor:
        # A key that sorts ahead of every row that the request could return.
        values = call.request.get("ExpressionAttributeValues", {})
        cursor = {"PK": _NOWHERE, "SK": values.get(":sk", _NOWHERE)}
        if not call.request.get("ScanIndexForward", True):
            cursor["SK"] = {"S": values.get(":sk", {"S": ""})["S"] + "\U0010ffff"}
        if values:
            cursor[call.request.get("IndexName", "PK")] = values[":hash"]
        call.wire.false_cursors.append(cursor)
    return 200, {"Items": [], "Count": 0, "LastEvaluatedKey": cursor}


FAULTS = [
    conflict,
    throttled,
    over_capacity,
    in_progress,
    server_error,
    server_error_after_commit,
    lost_reply,
    damaged_reply,
    empty_reply,
    timeout,
    unprocessed,
    empty_page,
]


def can_strike(fault, call):
    return call.operation in getattr(fault, "operations", [call.operation])


def always(fault, *operations):
    def choose(call):
        wanted = not operations or call.operation in operations
        return fault if wanted and can_strike(fault, call) else None

    return choose


def first_tries(fault, limit=None):
    """Every call suffers the fault once and then gets through."""
    struck = []

    def choose(call):
        retrying = struck and struck[-1] is call.wire.calls[-2]
        if not retrying and can_strike(fault, call) and len(struck) != limit:
            struck.append(call)
            return fault
        return None

    return choose


def meanwhile(fault, action):
    """The first write suffers `fault`, and `action` happens before it is tried again."""
    stages = iter(["fault", "action"])

    def choose(call):
        stage = next(stages, None) if call.operation in WRITES else None
        if stage == "action":
            action()
        return fault if stage == "fault" else None

    return choose
