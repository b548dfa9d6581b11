"""The table's record, and what a process may read and write by it.

Several versions of the code can share a table, so a process believes its copy only for seconds.
"""

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import cast
from weakref import WeakKeyDictionary, WeakSet

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path

from tablestock.table.errors import Misconfigured, NeedsUpgrade, Unavailable
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema import tables
from tablestock.table.schema.entities import (
    LIFE,
    WRITE_ID,
    Entity,
    entity_types,
    kept_types,
    key_item,
)
from tablestock.table.schema.indexes import Index, Unique, declared, of_kind, pointing_at
from tablestock.table.schema.indexes.index import partition
from tablestock.table.schema.indexes.kinds import referrers_group
from tablestock.table.schema.keys import DERIVED, ChildKey
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport import retries, rows, usage
from tablestock.table.transport.conflicts import retrying
from tablestock.table.transport.connection import before_reading, current_table
from tablestock.table.upgrading.marks import (
    MARKS,
    STATE,
    Record,
    mark_of,
    marks_of,
    unkept,
    wanted,
    wanted_targets,
)
from tablestock.table.upgrading.steps import Step
from tablestock.table.writing.sending import Request, send

LAYOUT = 3
ADDRESS = Address(DERIVED, "COMPLETE")
# How long a copy is believed. Reading the embedded table's record costs next to nothing.
SECONDS_ON_AWS, SECONDS_EMBEDDED = 5.0, 0.25


@dataclass
class _Copy:
    record: Record
    read_at: float
    # The types that this code is known to write without breaking any of its marks.
    kept: set[type[Entity]] = field(default_factory=set)


_copies: WeakKeyDictionary[object, _Copy] = WeakKeyDictionary()
# Tables with no record that were found to be another program's rather than in layout 1.
_unrecorded: WeakSet[object] = WeakSet()
_mending: ContextVar[bool] = ContextVar("mending", default=False)
_upgrading = threading.Lock()
# What upgrades an embedded table that an earlier release left.
when_outdated: list[Callable[[], object]] = []


def is_upgraded(*parts: Index | Step) -> bool:
    """Whether the stored rows are complete for these indexes and steps, or else for all."""
    needed = dict(map(mark_of, parts)) or wanted()
    return _holds(lambda it: all(mark in ("", it.marks.get(tag)) for tag, mark in needed.items()))


def require(index: Index) -> None:
    if not is_upgraded(index):
        raise _unbuilt(index)


def require_claims(index: Index) -> None:
    """Raise unless taking a free entry of this unique index proves that the value is free."""

    def guards(record: Record) -> bool:
        known = record.marks.get(index.tag), record.guarding.get(index.tag)
        return index.fingerprint in known or _is_new(index.entity_type, record)

    if not _holds(guards):
        raise _unbuilt(index)


def _is_new(entity_type: type[Entity], record: Record) -> bool:
    return entity_type.key.table.ours and entity_type.key.tag not in record.marks


def _unbuilt(index: Index) -> NeedsUpgrade:
    return NeedsUpgrade(f"The index {index} is not built yet. Run the command upgrade_table.")


def require_groups(entity_type: type[Entity]) -> None:
    tag, mark = mark_of(entity_type)
    # A table with no record is taken to be as it is declared.
    if not _holds(lambda record: record.marks.get(tag, mark) == mark):
        raise NeedsUpgrade(
            f"The stored rows of {entity_type.__name__} are listed or grouped in another way than "
            "it declares. Run the command upgrade_table."
        )


def refuse_unknown_referrers(entity: Entity) -> None:
    """Raise if a reference that only other code declares points to an entity."""
    targets = believed().targets if entity.key.table.sole_writer else {}
    if tags := {tag for tag, target in targets.items() if target == entity.key.tag}:
        for tag in tags - {index.tag for index in pointing_at(type(entity))}:
            if rows.Source(partition(tag, referrers_group(type(entity), *entity.ids))).read(1)[0]:
                raise NeedsUpgrade(
                    f"The {entity.noun()} “{entity}” is referred to by {tag}, which this code does "
                    "not declare. Use the code that does, or else run upgrade_table --prune."
                )


def _holds(test: Callable[[Record], bool]) -> bool:
    """Only a yes is believed, so that an upgrade takes effect at once."""
    return test(believed()) or test(stored())


def believed() -> Record:
    """This process's copy. Raises if the table is not fit to be read."""
    copy = _copy()
    if not _mending.get() and (copy.record.restoring or copy.record.oldest < LAYOUT):
        return _settled(copy.record)
    return copy.record


def check_table() -> None:
    """Raise `NeedsUpgrade` or `Misconfigured` unless this code may read and write the table."""
    refuse_newer(stored())
    _unrecorded.discard(current_table())
    believed()


def refuse_newer(record: Record) -> None:
    if record.layout > LAYOUT:
        raise Misconfigured(
            f"The table is in layout {record.layout}, and this code can write only up to layout "
            f"{LAYOUT}. Deploy the newer version of Tablestock."
        )


def refuse_half_restored(record: Record) -> None:
    if record.restoring:
        raise NeedsUpgrade(
            "A restore into this table has not finished. If it was interrupted, run import_items "
            "again with the same file."
        )


def _settled(record: Record) -> Record:
    embedded = current_table().embedded
    with usage.uncounted():
        if record.restoring or record.oldest == 1:
            record = stored()
        refuse_half_restored(record)
        if embedded and not record.oldest:
            record = change(begun)
        if not record.oldest and current_table() not in _unrecorded:
            record = replace(record, oldest=1) if _oldest_layout() == 1 else record
        if embedded and record.oldest < LAYOUT:
            with retries.off_the_clock(), _upgrading:
                for upgrade in when_outdated if stored().oldest < LAYOUT else ():
                    upgrade()
            record = stored()
    if record.oldest == 1:
        raise NeedsUpgrade("An earlier release wrote this table. Run the command upgrade_table.")
    if not record.oldest:
        _unrecorded.add(current_table())
    return record


@contextmanager
def writing(types: Collection[type[Entity]]) -> Iterator[None]:
    """Goes around each write, and marks as incomplete whatever this code does not keep."""
    _prepare(types)
    yield
    # A slow write may have outlasted its copy, and so an upgrade's wait.
    with suppress(Unavailable):
        _prepare(types)


def _prepare(types: Collection[type[Entity]]) -> None:
    refuse_newer(believed())
    copy = _copy()
    if copy.kept.issuperset(types):
        return
    with usage.uncounted():
        if _about_to_write(types, copy.record) != copy.record:
            change(lambda record: _about_to_write(types, begun(record)))
            believed()
    copy.kept.update(types)


def _about_to_write(types: Collection[type[Entity]], record: Record) -> Record:
    record = record.without(unkept(types))
    new = [kind for kind in types if _is_new(kind, record)]
    claims = dict(mark_of(index) for kind in new for index in of_kind(kind, Unique))
    marks = {**record.marks, **dict(map(mark_of, new))}
    return replace(record, marks=marks, guarding={**record.guarding, **claims})


def begun(record: Record) -> Record:
    """The same record, or the first one of a table that has none."""
    return record if record.oldest else replace(record, layout=LAYOUT, oldest=_oldest_layout())


def _oldest_layout() -> int:
    """Layout 1 had no record, but its rows have our attributes, unlike another program's."""
    listed = (key for kind in entity_types for key in _index_keys(kind))
    with mending():
        sample = (row for key in listed for row in rows.Source(key, True).read(100)[0])
        return 1 if any(LIFE in row or WRITE_ID in row for row in sample) else LAYOUT


def _index_keys(entity_type: type[Entity]) -> list[str]:
    key = entity_type.key
    if not key.grouped_by:
        return [key.prefix] if key.listing else []
    groups = getattr(entity_type, key.grouped_by).choices
    return [shard for group in groups for shard in cast(ChildKey, key).group_keys(group)]


@contextmanager
def mending() -> Iterator[None]:
    """Use the table in the block even if it is outdated or half restored."""
    token = _mending.set(True)
    try:
        yield
    finally:
        _mending.reset(token)


def _lifetime() -> float:
    return SECONDS_EMBEDDED if current_table().embedded else SECONDS_ON_AWS


def outwait() -> None:
    """Wait until every process knows what the record says now."""
    retries.sleep_until(retries.now() + _lifetime())


def _copy() -> _Copy:
    table = current_table()
    if (copy := _copies.get(table)) and retries.now() - copy.read_at < _lifetime():
        return copy
    with usage.uncounted():
        stored()
    return _copies[table]


def stored() -> Record:
    """The record as it is now."""
    return _read()[0]


def _read() -> tuple[Record, Condition]:
    """The record, and the condition that it is still the same."""
    table, asked_at = current_table(), retries.now()
    # Not through `rows`, whose reads come here first.
    reply = table.call("GetItem", TableName=table.name, Key=key_item(ADDRESS), ConsistentRead=True)
    row: Item = reply.get("Item", {})
    record, before = Record.of(row), _copies.get(table)
    kept = before.kept if before and before.record == record else set()
    _copies[table] = _Copy(record, asked_at, kept)
    marks, state = (
        Path([it]) == row[it] if it in row else Path([it]).does_not_exist() for it in (MARKS, STATE)
    )
    return record, marks & state


def change(changed: Callable[[Record], Record]) -> Record:
    def attempt() -> Record:
        old, same = _read()
        refuse_newer(old)
        if (new := changed(old)) != old:
            asked_at = retries.now()
            send([Request("Put", ADDRESS, same, key_item(ADDRESS) | new.attributes())])
            _copies[current_table()] = _Copy(new, asked_at)
        return new

    return retrying(attempt, "the record of upgrades", on=ConditionFailed)


def _complete(record: Record) -> Record:
    filled = [kind for kind in kept_types() if declared(kind) and _has_rows(kind.key.table)]
    marks = {tag: mark for tag, mark in wanted().items() if tag not in marks_of(filled)}
    return replace(record, layout=LAYOUT, oldest=LAYOUT, marks=marks, targets=wanted_targets())


def _has_rows(table: tables.Schema) -> bool:
    if table.ours or tables.describe(current_table(), table.name) is None:
        return False
    return any(rows.scan_page(table, 1, None))


# A table that we create has no rows to upgrade, though another program's may have.
tables.when_created.append(lambda: change(_complete))
before_reading.append(believed)
