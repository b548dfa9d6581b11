"""One upgrade: a Scan that mends what is derived, then the apps' steps, then the record."""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from functools import partial

from tablestock.table.batching import batches
from tablestock.table.schema.entities import has_expired, is_derived, kept_types, recognise
from tablestock.table.schema.indexes import declared
from tablestock.table.schema.tables import OWN, Item
from tablestock.table.transport import rows
from tablestock.table.upgrading import record
from tablestock.table.upgrading.entities import EntityMender
from tablestock.table.upgrading.entries import EntryMender
from tablestock.table.upgrading.marks import Marks, Record, marks_of, unkept, wanted_targets
from tablestock.table.upgrading.record import LAYOUT
from tablestock.table.upgrading.steps import Step, Upgrade, steps
from tablestock.table.writing.transactions import outside_transaction

logger = logging.getLogger("tablestock")

_ROWS_AT_ONCE = 200

Progress = Callable[[Iterable[Item], str], Iterable[Item]]


def upgrade_table(
    *, check: bool = False, prune: bool = False, track: Progress = lambda rows, _: rows
) -> Upgrade:
    record.refuse_half_restored(record.stored())
    return run(Upgrade(check, prune), track)


def run(upgrade: Upgrade, track: Progress) -> Upgrade:
    with record.mending(), outside_transaction():
        record.refuse_newer(before := record.stored())
        begun = before if upgrade.check else record.change(partial(_begun, upgrade.prune))
        # Until then a process that does not keep an index may not know that it has to say so.
        if not upgrade.check and (begun.building or upgrade.prune):
            record.outwait()
        blocked = _mend_rows(upgrade, track)
        if not upgrade.check:
            # Before the steps, which may read through the indexes.
            _note_interference(upgrade, record.change(partial(_built, begun, blocked)), blocked)
        done = [step.tag for step in steps.values() if _passes(step, upgrade)]
        if not upgrade.check:
            record.change(lambda old: replace(old, oldest=LAYOUT))
    _note_record(upgrade, before, blocked, done)
    return upgrade


def _mend_rows(upgrade: Upgrade, track: Progress) -> Collection[str]:
    """Gives the tags of the indexes that could not be completed."""
    entities, entries = EntityMender(upgrade), EntryMender(upgrade)
    label = "Checking rows" if upgrade.check else "Upgrading rows"
    others = (kind.key.table for kind in kept_types() if declared(kind))
    for table in dict.fromkeys([OWN, *others]):
        for batch in batches(track(rows.scan(table=table), label), _ROWS_AT_ONCE):
            entries.mend([item for item in batch if table.ours and is_derived(item)])
            found = (recognise(item, table) for item in batch)
            entities.mend([entity for entity in found if entity and not has_expired(entity)])
    entries.finish()
    return entities.blocked


def _passes(step: Step, upgrade: Upgrade) -> bool:
    obstacles = upgrade.obstacles.count
    step(upgrade)
    passed = upgrade.obstacles.count == obstacles
    if passed and not upgrade.check:
        record.change(lambda old: replace(old, marks={**old.marks, step.tag: "done"}))
    return passed


def _lacking(marks: Marks) -> dict[str, str]:
    wanted = marks_of(kept_types()).items()
    return {tag: mark for tag, mark in wanted if mark not in ("", marks.get(tag))}


def _begun(prune: bool, old: Record) -> Record:
    """With what is about to be built or removed no longer complete."""
    is_unkept, wanted = unkept(kept_types()), marks_of(kept_types())
    new = record.begun(old).without(
        lambda tag, mark: is_unkept(tag, mark) and (prune or bool(wanted.get(tag)))
    )
    building = {**new.building, **_lacking(new.marks)}
    ours = {kind.key.tag for kind in kept_types()} if prune else set()
    targets = {tag: it for tag, it in old.targets.items() if tag.rpartition("#")[0] not in ours}
    return replace(
        new,
        layout=LAYOUT,
        building=building,
        round=new.round + (building != new.building),
        targets=targets | wanted_targets(),
    )


def _built(begun: Record, blocked: Collection[str], now: Record) -> Record:
    wanted = marks_of(kept_types())
    # A mark that was dropped and then begun again by another upgrade is that one's to finish.
    building = now.building if now.round == begun.round else {}
    built = {tag: mark for tag, mark in building.items() if wanted.get(tag) == mark}
    unmarked = {tag: mark for tag, mark in wanted.items() if not mark}
    marks = {**unmarked, **now.marks, **built}
    # While a duplicate stands, its value is held, and the others are guarded as ever.
    guarding = {tag: it for tag, it in {**now.guarding, **marks}.items() if tag in blocked}
    return replace(
        now,
        marks={tag: mark for tag, mark in marks.items() if tag not in blocked},
        building={tag: mark for tag, mark in now.building.items() if tag not in built},
        guarding={tag: it for tag, it in now.guarding.items() if tag not in marks} | guarding,
    )


def _note_interference(upgrade: Upgrade, now: Record, blocked: Collection[str]) -> None:
    if tags := _lacking(now.marks).keys() - blocked:
        upgrade.blocked(
            f"Code that does not keep {_listed(tags)} wrote during the upgrade. "
            "Stop it or deploy this version there."
        )


def _note_record(
    upgrade: Upgrade, before: Record, blocked: Collection[str], steps_done: list[str]
) -> None:
    tags = {*_lacking(before.marks), *(tag for tag in steps_done if tag not in before.marks)}
    if before.oldest < LAYOUT:
        tags.add(f"layout {LAYOUT}")
    if tags := tags.difference(blocked):
        upgrade.differs(f"The record of what is complete: {_listed(tags)}.")


def _listed(tags: Iterable[str]) -> str:
    return ", ".join(tag.strip("#") for tag in sorted(tags))


def _upgrade_unasked() -> None:
    logger.warning("Upgrading the table, which an earlier release wrote. This happens once.")
    for obstacle in upgrade_table().obstacles.examples:
        logger.warning("%s Then run upgrade_table.", obstacle)


record.when_outdated.append(_upgrade_unasked)
