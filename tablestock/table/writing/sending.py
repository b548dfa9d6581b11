"""Sending the rows of one write, so that none is stored twice or without the others."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import Action, AddAction, DeleteAction, RemoveAction, SetAction

from tablestock.table.errors import Refused, TooLarge
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema.entities import WRITE_ID, placeholders
from tablestock.table.schema.fields import number_text
from tablestock.table.schema.keys import Changes
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport.connection import current_table

MAX_WRITES = 100

Kind = Literal["Put", "Update", "Delete", "ConditionCheck"]
Checks = Sequence[Callable[[], object]]
_CLAUSES = {SetAction: "SET", RemoveAction: "REMOVE", AddAction: "ADD", DeleteAction: "DELETE"}


@dataclass(slots=True)
class Request:
    """What is asked of one row."""

    kind: Kind
    address: Address
    # Only an index entry goes without: the condition on its entity's row stands for it.
    condition: Condition | None = None
    item: Item = field(default_factory=dict)
    actions: Sequence[Action] = ()
    # What an update stores besides its actions, and what it adds to numbers.
    changes: Changes = field(default_factory=dict)
    adds: dict[str, int | Decimal] = field(default_factory=dict)
    # Given the row as it is stored: the refusal, or `None` if another try can succeed.
    refused: Callable[[Item | None], Refused | None] | None = None
    # It leaves the write's ID on the row, so that it can recognise itself.
    signed: bool = False
    # Alone it needs no request token, which only a transaction has, at double the cost.
    plain: bool = False
    # What a plain update also needs once an earlier try may have landed.
    again: Condition | None = None

    def body(self, write_id: str = "", also: Condition | None = None) -> dict[str, Any]:
        table = self.address.table
        body: dict[str, Any] = {"TableName": current_table().name_of(table)}
        if self.kind == "Put":
            if self.signed:
                self.item[WRITE_ID] = {"S": write_id}
            body["Item"] = self.item
        else:
            body["Key"] = table.key_item(self.address)
        names: dict[str, str] = {}
        values: dict[str, Any] = {}
        if self.kind == "Update":
            body["UpdateExpression"] = self._update(write_id, names, values)
        if self.condition is not None:
            body["ConditionExpression"] = _text(also & self.condition, names, values)
            body["ReturnValuesOnConditionCheckFailure"] = "ALL_OLD"
        if names:
            body["ExpressionAttributeNames"] = {alias: name for name, alias in names.items()}
        if values:
            body["ExpressionAttributeValues"] = values
        return body

    def _update(self, write_id: str, names: dict[str, str], values: dict[str, Any]) -> str:
        clauses: dict[str, list[str]] = {clause: [] for clause in _CLAUSES.values()}
        for action in self.actions:
            clauses[_CLAUSES[type(action)]].append(action.serialize(names, values))
        signature: Changes = {WRITE_ID: {"S": write_id}} if self.signed else {}
        for alias, value in placeholders(self.changes | signature, names, values):
            clauses["SET" if value else "REMOVE"].append(f"{alias} = {value}" if value else alias)
        amounts: Changes = {name: {"N": number_text(it)} for name, it in self.adds.items()}
        clauses["ADD"] += map(" ".join, placeholders(amounts, names, values))
        return " ".join(
            f"{clause} {', '.join(parts)}" for clause, parts in clauses.items() if parts
        )


def _text(part: Any, names: dict[str, str], values: dict[str, Any]) -> str:
    """As `part.serialize`, which takes twice as long over the plain names that most paths are."""
    kind = type(part)
    if kind is Path and len(path := part.values[0]) == 1 and path[0].isidentifier():
        return names.setdefault(path[0], f"#{len(names)}")
    if kind.serialize is Condition.serialize:
        texts = [_text(each, names, values) for each in part.values]
        return str(part.format_string.format(*texts, operator=part.operator))
    return str(part.serialize(names, values))


def send(requests: Sequence[Request], *, wait: bool = True, checks: Checks = ()) -> Item | None:
    """Carry out all of them, or raise `ConditionFailed`. A plain update returns the new row."""
    if len(requests) > MAX_WRITES:
        raise TooLarge(f"A transaction touches at most {MAX_WRITES} rows, not {len(requests)}.")
    table = current_table()
    write_id = secrets.token_hex(12)
    plain = len(requests) == 1 and requests[0].plain
    try:
        if plain:
            return _send_plain(requests[0], write_id, wait, checks)
        items = [{request.kind: request.body(write_id)} for request in requests]
        table.call(
            "TransactWriteItems",
            wait=wait,
            checks=checks,
            TransactItems=items,
            ClientRequestToken=write_id,
        )
    except ConditionFailed as failed:
        if failed.in_doubt and _was_carried_out(requests, failed, write_id):
            return failed.rows.get(0)
        if failed.in_doubt and plain:
            # Ours may have landed and been written over since; calling it a conflict could lie.
            raise table.unavailable("the reply to a write was lost") from failed
        raise
    return None


def _send_plain(request: Request, write_id: str, wait: bool, checks: Checks) -> Item | None:
    table = current_table()
    body = request.body(write_id)
    resend = None if request.again is None else request.body(write_id, request.again)
    if request.kind == "Update":
        body["ReturnValues"] = "ALL_NEW"
    reply = table.call(f"{request.kind}Item", wait=wait, resend=resend, checks=checks, **body)
    row: Item | None = reply.get("Attributes")
    return row


def _was_carried_out(requests: Sequence[Request], failed: ConditionFailed, write_id: str) -> bool:
    if any(row and row.get(WRITE_ID) == {"S": write_id} for row in failed.rows.values()):
        return True
    # A delete leaves no mark, but if every row is gone it no longer matters who did it.
    checked = [request for request in requests if request.condition is not None]
    all_gone = len(failed.rows) == len(checked) and not any(failed.rows.values())
    return all_gone and all(request.kind == "Delete" for request in requests)
