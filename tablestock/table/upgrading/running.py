"""One upgrade: a Scan that mends what is derived, then the apps' steps, then the record."""

from collections.abc import Callable, Iterable

from tablestock.table.batching import batches
from tablestock.table.schema.entities import Item, entity_types, is_derived, recognise
from tablestock.table.transport import rows
from tablestock.table.upgrading import record
from tablestock.table.upgrading.entities import EntityMender
from tablestock.table.upgrading.leftovers import remove_leftovers
from tablestock.table.upgrading.record import Marks
from tablestock.table.upgrading.steps import Upgrade, steps

_ROWS_AT_ONCE = 200

Progress = Callable[[Iterable[Item], str], Iterable[Item]]


def upgrade_table(*, check: bool = False, track: Progress = lambda rows, _: rows) -> Upgrade:
    upgrade = Upgrade(check)
    mender = EntityMender(upgrade)
    scanned = track(rows.scan(), "Checking rows" if check else "Upgrading rows")
    for batch in batches(scanned, _ROWS_AT_ONCE):
        remove_leftovers(upgrade, [item for item in batch if is_derived(item)])
        entities = (recognise(item) for item in batch if not is_derived(item))
        mender.mend([entity for entity in entities if entity])
    step_tags = {step.tag for step in steps.values()}
    marks = {tag: mark for tag, mark in record.wanted().items() if tag not in step_tags}
    # Recorded before the steps, which may read through the indexes.
    _record(upgrade, lambda old: _without(_foreign(old) | marks, mender.blocked))
    for step in steps.values():
        obstacles = upgrade.obstacles.count
        step(upgrade)
        if upgrade.obstacles.count == obstacles:
            _record(upgrade, lambda old, tag=step.tag: {**old, tag: "done"})  # type: ignore[misc]
    return upgrade


def reopen_steps() -> None:
    """For rows that arrive from a backup, which may be older than the steps."""
    record.record(lambda marks: _without(marks, {step.tag for step in steps.values()}))


def _record(upgrade: Upgrade, change: Callable[[Marks], Marks]) -> None:
    before = record.stored()
    if (after := change(before)) == before:
        return
    if not upgrade.check:
        record.record(change)
    tags = sorted(tag for tag in {*before, *after} if before.get(tag, "") != after.get(tag, ""))
    if tags:
        upgrade.differs(
            f"The record of what is complete: {', '.join(it.strip('#') for it in tags)}."
        )


def _without(marks: Marks, tags: set[str]) -> dict[str, str]:
    return {tag: mark for tag, mark in marks.items() if tag not in tags}


def _foreign(marks: Marks) -> dict[str, str]:
    """All but those of our types' indexes, whose entries are gone if they are not declared."""
    ours = {entity_type.key.tag for entity_type in entity_types}
    # An index's fingerprint starts with its class, unlike a type's or a step's.
    indexes = {tag for tag, mark in marks.items() if mark[:1].isupper()}
    return _without(marks, {tag for tag in indexes if tag.rpartition("#")[0] in ours})
