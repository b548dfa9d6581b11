"""One write to one item: the step that single writes, batches and transactions share."""

from typing import NamedTuple

from tablestock.embedded.errors import RequestError
from tablestock.embedded.expressions import Expressions
from tablestock.embedded.items import ItemKey, StoredItem
from tablestock.embedded.store import Store, StoredTable
from tablestock.embedded.wire import Json

CONDITIONAL = """ConditionExpression ExpressionAttributeNames ExpressionAttributeValues
    ReturnValuesOnConditionCheckFailure"""


class ConditionNotMet(RequestError):
    def __init__(self, **details: bytes) -> None:
        super().__init__(
            "ConditionalCheckFailedException", "The conditional request failed", **details
        )


class Change(NamedTuple):
    """What an action would do to its item. Nothing is written until `save`."""

    table: StoredTable
    old: StoredItem | None
    new: StoredItem | None

    def save(self, store: Store) -> None:
        if self.new is self.old:
            return
        if self.new:
            store.put(self.table, self.new)
        elif self.old:
            store.delete(self.table, self.old.key)


class ItemWrite:
    """A Put, Update, Delete or ConditionCheck, checked as far as it can be without the table."""

    def __init__(self, kind: str, request: Json) -> None:
        self.kind = kind
        self.table_name: str = request["TableName"]
        self.item = StoredItem.parse(request["Item"]) if kind == "Put" else None
        self.key = self.item.key if self.item else ItemKey.parse(request["Key"])
        self.expressions = Expressions(request)
        self._show_old = request.get("ReturnValuesOnConditionCheckFailure") == "ALL_OLD"

    def locate(self, store: Store) -> StoredTable:
        """Find the table, and refuse an item that its index could not hold."""
        table = store.table(self.table_name)
        if self.item:
            table.admit(self.item)
        return table

    def plan(self, store: Store, table: StoredTable) -> Change:
        old = store.get(table, self.key)
        if not self.expressions.accepts(old):
            raise ConditionNotMet(Item=old.body) if old and self._show_old else ConditionNotMet()
        if self.kind == "Update":
            attributes = self.expressions.updated(old.attributes if old else self.key.attributes())
            return Change(table, old, table.admit(StoredItem.parse(attributes)))
        return Change(table, old, old if self.kind == "ConditionCheck" else self.item)
