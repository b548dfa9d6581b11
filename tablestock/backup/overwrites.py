"""What may replace a stored row, and on what condition."""

from decimal import Decimal
from functools import reduce
from operator import and_

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path

from tablestock.table.schema.entities import Entity, recognise
from tablestock.table.schema.fields.documents import canonical
from tablestock.table.schema.tables import INDEX, Item
from tablestock.table.writing.deletes import DELETES
from tablestock.table.writing.writes import VERSION


def differences(item: Item, stored: Item) -> set[str]:
    names = {
        name
        for name in item.keys() | stored.keys()
        if name not in item
        or name not in stored
        or canonical(item[name]) != canonical(stored[name])
    }
    if not (names and recognise(stored)):
        return names
    # An upgrade may have listed the row since it was restored.
    listed = {INDEX} - item.keys()
    return {name for name in names - listed if name != VERSION and not name.startswith("ts_")}


def guarded_names(stored: Item) -> set[str]:
    """The attributes that only the application's own operations may change."""
    if (entity := recognise(stored)) is None:
        return set()
    attributes = entity.get_attributes()
    guarded = {name for name, each in attributes.items() if getattr(each, "guarded", False)}
    names = {attributes[name].attr_name for name in guarded}
    if entity.key.grouped_by in guarded:
        names.add(INDEX)
    return names | {Entity.life.attr_name, Entity.deleting.attr_name, DELETES}


def replacement(item: Item, stored: Item) -> Item | None:
    """The file's item with the guarded attributes as stored, or `None` if that changes nothing."""
    guarded = guarded_names(stored)
    merged = {name: value for name, value in item.items() if name not in guarded}
    merged |= {name: stored[name] for name in guarded & stored.keys()}
    if not differences(merged, stored) - {VERSION}:
        return None
    if guarded or "N" in stored.get(VERSION, {}):
        # Always onwards, so that a form which is open on the old row notices.
        merged[VERSION] = {"N": str(max(_version(stored) + 1, _version(item)))}
    return merged


def _version(item: Item) -> int:
    return int(Decimal(item.get(VERSION, {}).get("N", 0)))


def as_read(stored: Item) -> Condition:
    """That the row is still as it was read, in all that a replacement carries over."""
    # Not the version alone, since other programs write without moving it.
    return reduce(
        and_,
        (
            Path([name]) == stored[name] if name in stored else Path([name]).does_not_exist()
            for name in sorted({"PK", VERSION, *guarded_names(stored)})
        ),
    )
