"""What follows from a write to one entity: its rules, its entries, and the rows it relies on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, cast

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import Action

from tablestock.table.errors import Invalid
from tablestock.table.schema.declarations import rules
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes import Index, Referrers, declared, of_kind, pointing_at
from tablestock.table.schema.indexes.kinds import AMOUNT, MOVES, added_up
from tablestock.table.schema.tables import Address, Item
from tablestock.table.upgrading import record
from tablestock.table.writing.actions import attribute_of
from tablestock.table.writing.sending import Request
from tablestock.table.writing.writes import Write


class Need(NamedTuple):
    """Another entity that must exist, and by how much its count of links moves."""

    entity_type: type[Entity]
    id: str
    attribute: str = ""
    links: int = 0
    # The values that it must have, by attribute. With others, it is as if it did not exist.
    same: tuple[tuple[str, Any], ...] = ()

    def condition(self) -> Condition | None:
        """That the stored row has the values in `same`."""
        condition: Any = None
        for name, value in self.same:
            attribute = self.entity_type.get_attributes()[name]
            stored = attribute.stored(value)  # type: ignore[attr-defined]
            path = Path([attribute.attr_name])
            condition &= path.does_not_exist() if stored is None else path == stored
        return cast(Condition | None, condition)

    def accepts(self, target: Entity | None) -> bool:
        return target is not None and all(getattr(target, name) == it for name, it in self.same)


class Claim(NamedTuple):
    """A unique value's entry, which is taken or given up."""

    unique: Index
    entry: Item
    entity: Entity


@dataclass
class Effects:
    # The entity that they were derived from, and the attributes of it that they rest on.
    basis: Entity | None
    guard: set[str] = field(default_factory=set)
    entries: list[Request] = field(default_factory=list)
    claimed: list[Claim] = field(default_factory=list)
    released: list[Claim] = field(default_factory=list)
    needs: list[Need] = field(default_factory=list)


def effects_of(write: Write, old: Entity | None) -> Effects:
    """Raises `Invalid` if the result would break a rule."""
    effects = Effects(old)
    if write.kind == "ConditionCheck":
        return effects
    entity_type = write.entity_type
    indexes, checks = declared(entity_type), rules(entity_type)
    if write.kind == "Update":
        indexes = tuple(it for it in indexes if not it.names.isdisjoint(write.values))
        checks = tuple(it for it in checks if not it.names.isdisjoint(write.values))
        if old and write.values:
            _keep_tenant(write, old)
    if write.kind == "Delete" and old:
        record.refuse_unknown_referrers(old)
    if write.kind == "Delete" or write.verbatim:
        checks = ()
    if indexes or checks:
        new = write.result(old)
        if broken := {it.on: it.message for it in reversed(checks) if not it.holds(new)}:
            raise Invalid.of(broken)
        if old is not None:
            effects.guard.update(*(it.names for it in indexes), *(it.names for it in checks))
        for index in indexes:
            _follow(effects, index, old, new)
        if new and not write.verbatim:
            referrers = (it for it in of_kind(entity_type, Referrers) if it in indexes)
            effects.needs += _targets(referrers, old, new)
    if not write.verbatim:
        effects.needs += _relatives(write)
        for claim in effects.claimed:
            record.require_claims(claim.unique)
    return effects


def _follow(effects: Effects, index: Index, old: Entity | None, new: Entity | None) -> None:
    before, after = index.entries(old), index.entries(new)
    for at in before | after:
        was, now = before.get(at), after.get(at)
        if was == now:
            continue
        if not index.exclusive:
            _add_entry(effects.entries, index, at, was, now)
        elif now and new:
            effects.claimed.append(Claim(index, now, new))
        elif was and old:
            effects.released.append(Claim(index, was, old))


def _add_entry(
    entries: list[Request], index: Index, at: Address, was: Item | None, now: Item | None
) -> None:
    requests = replacing(index, at, was, now)

    def correct(stored: Item | None) -> None:
        # The counter is still being built, or a writer did not keep it.
        entries[:] = [it for it in entries if not any(it is own for own in requests)]
        _add_entry(entries, index, at, stored, now)

    requests[0].refused = correct
    entries += requests


def replacing(index: Index, at: Address, was: Item | None, now: Item | None) -> list[Request]:
    """What makes an entry `now`, and moves its total by as much if the entry is still `was`."""
    entry = Request("Put", at, None, now) if now else Request("Delete", at)
    if not (total := index.total_of(at)):
        return [entry]
    amount, path = (was or {}).get(AMOUNT), Path([AMOUNT])
    entry.condition = path == amount if amount else path.does_not_exist()
    return [entry, Request("Update", total, adds={AMOUNT: added_up([now], less=was), MOVES: 1})]


def _targets(indexes: Iterable[Referrers], old: Entity | None, new: Entity) -> Iterator[Need]:
    def need(index: Referrers, entity: Entity) -> Need:
        id = getattr(entity, index.attribute)
        return Need(index.target, id, index.attribute, same=index.target_values(entity))

    for index in indexes:
        wanted = need(index, new)
        if wanted.id and not index.is_link and (old is None or wanted != need(index, old)):
            yield wanted


def _keep_tenant(write: Write, old: Entity) -> None:
    """No transaction could reach all the referrers that a move would leave in another tenant."""
    for name in _tenancy(write.entity_type) & write.values.keys():
        if getattr(write.result(old), name) != getattr(old, name):
            where = name.replace("_", " ")
            raise Invalid.of({name: f"This {old.noun()} cannot move to another {where}."})


def _tenancy(entity_type: type[Entity]) -> set[str]:
    """The attributes that references to this type are held to."""
    return {theirs for index in pointing_at(entity_type) for _, theirs in index.held}


def _relatives(write: Write) -> Iterator[Need]:
    key = write.entity_type.key
    if key.parent and write.kind == "Put" and getattr(key, "checked", True):
        yield Need(key.parent, write.ids[0])
    if key.target and write.kind == "Put":
        yield Need(key.target, write.ids[1], links=1)
    # A link that another program wrote has no life, and was never counted.
    if key.target and write.kind == "Delete" and write.seen and write.seen.life:
        yield Need(key.target, write.ids[1], links=-1)


@cache
def _followed(entity_type: type[Entity]) -> dict[str, str]:
    """The attributes that something is derived from, by their stored names."""
    names = {entity_type.key.grouped_by, *_tenancy(entity_type)}
    names.update(
        *(it.names for it in declared(entity_type)), *(it.names for it in rules(entity_type))
    )
    attributes = entity_type.get_attributes()
    return {attributes[name].attr_name: name for name in names if name in attributes}


def refuse_blind(
    entity_type: type[Entity], actions: Sequence[Action], advice: str = "Pass {} as a keyword"
) -> None:
    """An action's result is known only to the table, so no index or rule could follow it."""
    if followed := _followed(entity_type):
        for action in actions:
            if name := followed.get(attribute_of(action)):
                raise TypeError(f"{advice.format(name)}, so that indexes and rules follow it.")
