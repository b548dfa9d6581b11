"""TransactWriteItems: every action or none, and once only for each token."""

import hashlib
from collections.abc import Iterable

import orjson

from tablestock.embedded.capacity import Meter
from tablestock.embedded.database import Access
from tablestock.embedded.errors import BadRequest, RequestError
from tablestock.embedded.items import StoredItem
from tablestock.embedded.operations.actions import (
    CONDITIONAL,
    Change,
    ConditionNotMet,
    ItemWrite,
    Target,
)
from tablestock.embedded.store import Store
from tablestock.embedded.values import utf8
from tablestock.embedded.wire import Json, Shape, check_count, only_member

MAX_ACTIONS = 100
MAX_BYTES = 4 * 2**20
MAX_TOKEN_LENGTH = 36

_REQUEST = Shape.of(
    "TransactItems", "ClientRequestToken ReturnConsumedCapacity ReturnItemCollectionMetrics"
)
_ACTIONS = {
    "Put": Shape.of("TableName Item", CONDITIONAL),
    "Update": Shape.of("TableName Key UpdateExpression", CONDITIONAL),
    "Delete": Shape.of("TableName Key", CONDITIONAL),
    "ConditionCheck": Shape.of("TableName Key ConditionExpression", CONDITIONAL),
}


def transact_write_items(body: object, access: Access) -> Json:
    request = _REQUEST.check(body)
    check_count("The actions", len(request["TransactItems"]), MAX_ACTIONS)
    members = [only_member(action, *_ACTIONS) for action in request["TransactItems"]]
    actions = [ItemWrite(kind, _ACTIONS[kind].check(member)) for kind, member in members]
    check_size(action.item for action in actions)
    token, digest = _token(request)

    meter = Meter(request, transactional=True)
    with access.write() as store:
        targets = [action.locate(store) for action in actions]
        check_distinct(targets)
        if token and (earlier := store.token_digest(token)):
            if earlier != digest:
                raise RequestError(
                    "IdempotentParameterMismatchException",
                    "The ClientRequestToken was already used with other parameters",
                )
            return _replay(targets, store, meter)
        changes = _plan(actions, targets, store)
        check_size(change.new for change in changes if change.new is not change.old)
        for change in changes:
            change.save(store, meter)
        if token:
            store.remember_token(token, digest)
    return meter.for_each_table()


def check_distinct(targets: list[Target]) -> None:
    if len(set(targets)) < len(targets):
        raise BadRequest("Transaction request cannot include multiple operations on one item")


def check_size(items: Iterable[StoredItem | None]) -> None:
    if sum(item.size for item in items if item) > MAX_BYTES:
        raise BadRequest("The items of a transaction cannot be larger than 4 MB in all")


def _token(request: Json) -> tuple[bytes, bytes]:
    """The request's token and the digest of its actions; both empty if it has none."""
    token = request.get("ClientRequestToken")
    if token is None:
        return b"", b""
    check_count("The characters of ClientRequestToken", len(token), MAX_TOKEN_LENGTH)
    actions = orjson.dumps(request["TransactItems"], option=orjson.OPT_SORT_KEYS)
    return utf8(token), hashlib.sha256(actions).digest()


def _plan(actions: list[ItemWrite], targets: list[Target], store: Store) -> list[Change]:
    """Try every action, even after one fails: the caller is owed a reason for each."""
    changes = []
    reasons: list[Json] = []
    for action, target in zip(actions, targets, strict=True):
        try:
            changes.append(action.plan(store, target))
            reasons.append({"Code": "None"})
        except ConditionNotMet as error:
            reason = {"Code": "ConditionalCheckFailed", "Message": error.message}
            reasons.append(reason | error.details)
        except BadRequest as error:
            reasons.append({"Code": "ValidationError", "Message": error.message})
    if len(changes) < len(actions):
        codes = ", ".join(reason["Code"] for reason in reasons)
        raise RequestError(
            "TransactionCanceledException",
            # Clients read the codes out of this sentence, so it is DynamoDB's to the letter.
            "Transaction cancelled, please refer cancellation reasons for specific reasons "
            f"[{codes}]",
            CancellationReasons=reasons,
        )
    return changes


def _replay(targets: list[Target], store: Store, meter: Meter) -> Json:
    """A repeated transaction writes nothing, and is charged for reading its items."""
    for target in targets:
        item = store.get(*target)
        meter.read(target.table.name, item.size if item else 0, consistent=True)
    return meter.for_each_table()
