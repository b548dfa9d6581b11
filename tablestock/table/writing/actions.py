"""What update actions will make of a row, worked out before they are sent."""

from collections.abc import Iterable
from decimal import Context, Decimal
from typing import Any

from pynamodb.expressions.operand import Path, Value, _Decrement, _IfNotExists, _Increment
from pynamodb.expressions.update import Action, AddAction, DeleteAction, SetAction

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields import number_text
from tablestock.table.schema.tables import Item

Stored = dict[str, Any]

# Python's usual 28 digits would round DynamoDB's 38.
_EXACT = Context(prec=100)


def applied(actions: Iterable[Action], item: Item) -> Item:
    """As in DynamoDB, every action sees the row as it was before any of them."""
    new = dict(item)
    for action in actions:
        name = _whole_attribute(action.values[0])
        try:
            value = _outcome(action, item.get(name), item)
        except KeyError:
            raise Invalid(f"The stored row has no value that fits the action {action}.") from None
        if value is None:
            new.pop(name, None)
        else:
            new[name] = value
    return new


def attribute_of(action: Action) -> str:
    """The stored name of the attribute that it changes, in whole or in part."""
    return str(action.values[0].path[0]).partition("[")[0]  # type: ignore[attr-defined]


def _whole_attribute(path: Any) -> str:
    name: str = path.path[0]
    if len(path.path) > 1 or name.endswith("]"):
        raise TypeError(f"Nothing can follow a change inside {name}. Pass its whole new value.")
    return name


def _outcome(action: Action, old: Stored | None, item: Item) -> Stored | None:
    if not isinstance(action, SetAction | AddAction | DeleteAction):
        return None
    given = _value(action.values[1], item)
    if isinstance(action, SetAction):
        return given
    ((kind, content),) = given.items()
    if kind == "N":
        return _sum(old or {"N": "0"}, given)
    before = set(old[kind] if old else ())
    members = before.union(content) if isinstance(action, AddAction) else before - set(content)
    return {kind: sorted(members)} if members else None


def _value(operand: Any, item: Item) -> Stored:
    if isinstance(operand, Value):
        return dict(operand.value)
    if isinstance(operand, Path):
        return item[_whole_attribute(operand)]
    left, right = operand.values
    if isinstance(operand, _IfNotExists):
        return item.get(_whole_attribute(left)) or _value(right, item)
    if isinstance(operand, _Increment | _Decrement):
        sign = 1 if isinstance(operand, _Increment) else -1
        return _sum(_value(left, item), _value(right, item), sign)
    return {"L": _value(left, item)["L"] + _value(right, item)["L"]}


def _sum(left: Stored, right: Stored, sign: int = 1) -> Stored:
    return {"N": number_text(_EXACT.fma(Decimal(right["N"]), sign, Decimal(left["N"])))}
