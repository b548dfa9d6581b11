"""The row that records which declarations the stored rows are complete for."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from pynamodb.expressions.operand import Path

from tablestock.table.errors import NeedsUpgrade
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema import tables
from tablestock.table.schema.entities import Entity, Item, entity_types, key_item
from tablestock.table.schema.indexes import Index, declared
from tablestock.table.schema.keys import DERIVED, Address, ChildKey
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.transport.connection import current_table
from tablestock.table.upgrading.steps import Step, steps
from tablestock.table.writing.sending import Request, send

ADDRESS = Address(DERIVED, "COMPLETE")
_MARKS = "marks"

# The fingerprint of each declaration, by its tag.
Marks = Mapping[str, str]

_remembered: WeakKeyDictionary[object, Marks] = WeakKeyDictionary()


def _mark(part: Index | Step | type[Entity]) -> tuple[str, str]:
    if isinstance(part, Index):
        return part.tag, part.fingerprint
    if isinstance(part, Step):
        return part.tag, "done"
    key = part.key
    if isinstance(key, ChildKey):
        return key.tag, f"grouped by {key.grouped_by} in {key.shards}" if key.grouped_by else ""
    return key.tag, "listed" if key.listed else ""


def wanted() -> dict[str, str]:
    indexes = [index for entity_type in entity_types for index in declared(entity_type)]
    parts: list[Index | Step | type[Entity]] = [*entity_types, *indexes, *steps.values()]
    return dict(map(_mark, parts))


def _parse(row: Item | None) -> Marks:
    return dict(json.loads(row[_MARKS]["S"])) if row else {}


def _holds(test: Callable[[Marks], bool]) -> bool:
    """A yes is remembered, so that pages do not pay for asking."""
    table = current_table()
    if table not in _remembered or not test(_remembered[table]):
        _remembered[table] = _parse(rows.get(ADDRESS))
    return test(_remembered[table])


def is_upgraded(*parts: Index | Step) -> bool:
    """Whether the stored rows are complete for these indexes and steps, or else for all."""
    needed = dict(map(_mark, parts)) or wanted()
    return _holds(lambda marks: all(marks.get(tag, "") == mark for tag, mark in needed.items()))


def require(index: Index) -> None:
    if not is_upgraded(index):
        raise NeedsUpgrade(f"The index {index} is not built yet. Run the command upgrade_table.")


def require_groups(entity_type: type[Entity]) -> None:
    tag, mark = _mark(entity_type)
    # A table with no record is taken to be as it is declared.
    if not _holds(lambda marks: marks.get(tag, mark) == mark):
        raise NeedsUpgrade(
            f"The stored rows of {entity_type.__name__} are grouped in another way than it "
            "declares. Run the command upgrade_table."
        )


@contextmanager
def writing(types: Collection[type[Entity]]) -> Iterator[None]:
    """Goes around each write of entities."""
    yield


def stored() -> Marks:
    return _parse(rows.get(ADDRESS))


def record(change: Callable[[Marks], Marks]) -> None:
    def attempt() -> None:
        row = rows.get(ADDRESS)
        marks = change(_parse(row))
        if marks != _parse(row):
            same = Path([_MARKS]) == row[_MARKS] if row else Entity.pk.does_not_exist()
            send([Request("Put", ADDRESS, same, _row(marks))])
        _remembered[current_table()] = marks

    retrying(attempt, "the record of upgrades", on=ConditionFailed)


def _row(marks: Marks) -> Item:
    return key_item(ADDRESS) | {_MARKS: {"S": json.dumps(marks, sort_keys=True)}}


# A table that we create has no rows to upgrade.
tables.when_created.append(lambda: record(lambda _: wanted()))
