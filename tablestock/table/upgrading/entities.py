"""Mending what is derived from each entity: its entries, its `GSI1` and its count of links."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from pynamodb.expressions.update import Action

from tablestock.table.batching import batches
from tablestock.table.errors import Conflict, TooLarge
from tablestock.table.schema.entities import Entity, address_of, differ, unreadable
from tablestock.table.schema.indexes import (
    Index,
    Referrers,
    declared,
    of_kind,
    pointing_at,
)
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading.record import is_upgraded
from tablestock.table.upgrading.steps import Upgrade
from tablestock.table.writing import claims
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.dependants import links_to
from tablestock.table.writing.effects import Claim, Need, replacing
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import Request
from tablestock.table.writing.writes import VERSION


@dataclass
class _Repair:
    entity: Entity
    # The attributes that it was worked out from.
    basis: set[str]
    faults: list[str] = field(default_factory=list)
    duplicates: list[tuple[Index, str]] = field(default_factory=list)
    entries: list[Request] = field(default_factory=list)
    actions: list[Action] = field(default_factory=list)

    def plan(self) -> Plan:
        if not self.faults:
            return Plan()
        entity = self.entity
        # The version stays, since nothing that a form shows has changed.
        own = Request("Update" if self.actions else "ConditionCheck", entity.row_key)
        own.condition, own.actions = claims.as_read(entity, self.basis), self.actions
        for request in (own, *self.entries):
            request.refused = lambda _: Conflict(type(entity), entity.ids)
        return Plan(rows=[own, *self.entries])


def named(entity_type: type[Entity], ids: Sequence[str]) -> str:
    return f"the {entity_type.noun()} “{' / '.join(ids)}”"


def _named(entity: Entity) -> str:
    return named(type(entity), entity.ids)


class EntityMender:
    def __init__(self, upgrade: Upgrade) -> None:
        self._upgrade = upgrade
        # The tags of the indexes that could not be completed.
        self.blocked: set[str] = set()
        # A check writes no entries, so it remembers who would have taken each free unique value.
        self._would_hold: dict[Address, str] = {}

    def mend(self, entities: list[Entity]) -> None:
        self._warn(entities)
        expected = [_expected(entity) for entity in entities]
        stored = rows.get_many(address for entries in expected for address in entries)
        repairs = map(partial(self._compare, stored), entities, expected)
        needed = [repair for repair in repairs if repair.faults or repair.duplicates]
        for repair, lost_a_race in self._carry_out(needed):
            if lost_a_race:
                retrying(partial(self._mend_again, repair.entity), _named(repair.entity))

    def _mend_again(self, entity: Entity) -> None:
        row = rows.get(entity.row_key)
        if row and (now := entity.from_item(row)):
            expected = _expected(now)
            repair = self._compare(rows.get_many(expected), now, expected)
            if any(lost_a_race for _, lost_a_race in self._carry_out([repair])):
                raise Conflict(type(entity), entity.ids)

    def _carry_out(self, repairs: list[_Repair]) -> Iterable[tuple[_Repair, bool]]:
        # What was written between our reads would look like drift.
        now = rows.get_many(repair.entity.row_key for repair in repairs)
        fresh = {id(it) for it in repairs if not _outdated(it, now.get(it.entity.row_key))}
        yield from ((repair, True) for repair in repairs if id(repair) not in fresh)
        plan_for = (lambda _: Plan()) if self._upgrade.check else _Repair.plan
        for repair, error in commit_each((it for it in repairs if id(it) in fresh), plan_for):
            if isinstance(error, TooLarge):
                indexes = declared(type(repair.entity))
                self._block(indexes, f"There are too many entries for {_named(repair.entity)}.")
            elif error:
                yield repair, True
            else:
                self._report(repair)

    def _report(self, repair: _Repair) -> None:
        if repair.faults:
            faults = ", ".join(dict.fromkeys(repair.faults))
            self._upgrade.differs(f"On {_named(repair.entity)}: {faults}.")
        for index, message in repair.duplicates:
            self._block([index], message)

    def _block(self, indexes: Iterable[Index], message: str) -> None:
        self.blocked.update(index.tag for index in indexes)
        self._upgrade.blocked(message)

    def _compare(
        self,
        stored: Mapping[Address, Item],
        entity: Entity,
        expected: Mapping[Address, tuple[Index, Item]],
    ) -> _Repair:
        repair = _Repair(entity, {"life"}.union(*(it.names for it in declared(type(entity)))))
        for address, (index, entry) in expected.items():
            if (found := stored.get(address)) == entry:
                continue
            request, *total = replacing(index, address, found, entry)
            if index.exclusive:
                if rival := self._rival(index, address, found, entity):
                    what = claims.described(Claim(index, entry, entity))
                    message = f"Both {rival} and {_named(entity)} have {what}. Change one."
                    repair.duplicates.append((index, message))
                    continue
                request.condition = claims.free_or_held_by(entry)
            repair.entries += [request, *total]
            repair.faults.append(f"entries of {index}")
        if entity.key.table.ours:
            _compare_listing(repair, self._upgrade.prune)
            _compare_link_count(repair)
        return repair

    def _rival(self, index: Index, address: Address, entry: Item | None, entity: Entity) -> str:
        """Names the other entity that has this one's unique value, if there is one."""
        if entry and index.owner_of(entry) != entity.row_key:
            find_holder = claims.holder if self._upgrade.check else claims.free_unless_held
            if holder := find_holder(index, entry):
                return _named(holder)
        if not self._upgrade.check:
            return ""
        first = self._would_hold.setdefault(address, _named(entity))
        return "" if first == _named(entity) else first

    def _warn(self, entities: list[Entity]) -> None:
        references = {}
        for entity in entities:
            for name in unreadable(entity):
                self._upgrade.warnings.add(
                    f"The {name} of {_named(entity)} is of another type, and reads as missing."
                )
            if entity.deleting:
                self._upgrade.warnings.add(f"A delete of {_named(entity)} has not finished.")
            for index in of_kind(type(entity), Referrers):
                if id := getattr(entity, index.attribute):
                    references[entity, index, id] = index.target.key.address(id)
        existing = rows.get_many(references.values())
        for (entity, index, id), address in references.items():
            target = index.target.from_item(existing[address]) if address in existing else None
            if not Need(index.target, id, same=index.target_values(entity)).accepts(target):
                fault = "belongs elsewhere" if target else "does not exist"
                self._upgrade.warnings.add(
                    f"The {index.target.noun()} “{id}” of {_named(entity)} {fault}."
                )


def missing_entries(entities: Iterable[Entity]) -> Iterator[tuple[Entity, Index]]:
    """Each of these entities that a built index lacks, with that index.

    Only a writer that knows nothing of the index or of the table's record can cause that.
    """
    built = cache(is_upgraded)
    for batch in batches(entities, rows.MAX_BATCH_GET):
        suspects = {entity.row_key: entity for entity, _ in _lacking(batch, built)}
        # One that was written since it was read has other entries by now.
        found = rows.get_many(suspects).items()
        now = [entity for at, row in found if (entity := suspects[at].from_item(row))]
        lacking = list(_lacking(now, built))
        after = rows.get_many(entity.row_key for entity, _ in lacking)
        yield from (pair for pair in lacking if after.get(pair[0].row_key) == pair[0]._item)


def _lacking(
    entities: list[Entity], built: Callable[[Index], bool]
) -> Iterator[tuple[Entity, Index]]:
    expected = [_expected(entity) for entity in entities]
    stored = rows.get_many(address for entries in expected for address in entries)
    for entity, entries in zip(entities, expected, strict=True):
        indexes = (index for at, (index, entry) in entries.items() if stored.get(at) != entry)
        yield from ((entity, index) for index in dict.fromkeys(indexes) if built(index))


def _expected(entity: Entity) -> dict[Address, tuple[Index, Item]]:
    entries = (
        (index, it) for index in declared(type(entity)) for it in index.entries(entity).values()
    )
    return {address_of(entry): (index, entry) for index, entry in entries}


def _outdated(repair: _Repair, row: Item | None) -> bool:
    now = repair.entity.from_item(row) if row else None
    return now is None or differ(repair.entity, now, repair.basis)


def _compare_listing(repair: _Repair, prune: bool) -> None:
    entity, key = repair.entity, repair.entity.key
    grouped_by = key.grouped_by
    wanted = key.index_key(entity) if not grouped_by or getattr(entity, grouped_by) else None
    own = (key.target or entity).key.prefix
    # A value of another shape is another program's way to list the row.
    ours = not entity.gsi1 or f"{entity.gsi1}#".startswith(f"{own}#")
    if ours and entity.gsi1 != wanted and (wanted or grouped_by or prune):
        repair.actions.append(Entity.gsi1.set(wanted) if wanted else Entity.gsi1.remove())
        repair.basis |= {"gsi1", grouped_by} - {""}
        repair.faults.append("GSI1")


def _compare_link_count(repair: _Repair) -> None:
    entity = repair.entity
    if indexes := [index for index in pointing_at(type(entity)) if index.is_link]:
        counted = {link.row_key for it in indexes for link in links_to(entity, it) if link.life}
        if len(counted) != entity.link_count:
            repair.actions.append(Entity.link_count.set(len(counted)))
            # Each new or deleted link moves the version.
            repair.basis.add(VERSION)
            repair.faults.append("the count of links")
