"""One write to one item: the step that single writes, batches and transactions share."""

from typing import NamedTuple

from tablestock.embedded.capacity import Meter
from tablestock.embedded.errors import BadRequest, RequestError
from tablestock.embedded.expressions import Expressions
from tablestock.embedded.items import StoredItem
from tablestock.embedded.store import Store, StoredTable
from tablestock.embedded.wire import Json

CONDITIONAL = """ConditionExpression ExpressionAttributeNames ExpressionAttributeValues
    ReturnValuesOnConditionCheckFailure"""


class ConditionNotMet(RequestError):
    def __init__(self, **details: bytes) -> None:
        super().__init__(
            "ConditionalCheckFailedException", "The conditional request failed", **details
        )


class Target(NamedTuple):
    table: StoredTable
    key: bytes

    @classmethod
    def of(cls, store: Store, table_name: str, key: object) -> "Target":
        table = store.table(table_name)
        return cls(table, table.schema.key.parse(key))


class Change(NamedTuple):
    """What an action would do to its item. Nothing is written until `save`."""

    table: StoredTable
    old: StoredItem | None
    new: StoredItem | None

    def save(self, store: Store, meter: Meter) -> None:
        moves = () if self.new is self.old else store.replace(self.table, self.old, self.new)
        meter.write(self.table.name, self.old, self.new, moves)


class ItemWrite:
    """A Put, Update, Delete or ConditionCheck, checked as far as it can be without the table."""

    def __init__(self, kind: str, request: Json) -> None:
        self.kind = kind
        self.table_name: str = request["TableName"]
        self.item = StoredItem.parse(request["Item"]) if kind == "Put" else None
        self._key: Json = request.get("Key", {})
        self.expressions = Expressions(request)
        self._show_old = request.get("ReturnValuesOnConditionCheckFailure") == "ALL_OLD"

    def locate(self, store: Store) -> Target:
        """Find the table, and refuse what does not fit its keys."""
        table = store.table(self.table_name)
        if self.item:
            return Target(table, table.schema.admit(self.item).key)
        update, key = self.expressions.update, table.schema.key
        for target in update.targets if update else ():
            if target[0] in key.names:
                raise BadRequest(
                    f"Cannot update attribute {target[0]}. This attribute is part of the key"
                )
        return Target(table, key.parse(self._key))

    def plan(self, store: Store, target: Target) -> Change:
        table, old = target.table, store.get(*target)
        if not self.expressions.accepts(old):
            raise ConditionNotMet(Item=old.body) if old and self._show_old else ConditionNotMet()
        if self.kind == "Update":
            attributes = self.expressions.updated(old.attributes if old else self._key)
            return Change(table, old, table.schema.admit(StoredItem.parse(attributes), old))
        return Change(table, old, old if self.kind == "ConditionCheck" else self.item)
