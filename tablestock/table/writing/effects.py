"""What follows from a write to one entity: its rules, its entries, and the rows it relies on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, cast

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path
from pynamodb.expressions.update import Action

from tablestock.table.errors import Invalid
from tablestock.table.schema.declarations import rules
from tablestock.table.schema.entities import Entity, Item
from tablestock.table.schema.indexes import Index, Referrers, Unique, declared
from tablestock.table.schema.keys import ChildKey, LinkKey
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

    unique: Unique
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
    if write.verbatim:
        effects.needs.clear()
    else:
        effects.needs += _relatives(write)
    return effects


def _follow(effects: Effects, index: Index, old: Entity | None, new: Entity | None) -> None:
    before, after = index.entries(old) if old else {}, index.entries(new)
    if not (before or after):
        return
    added = {at: entry for at, entry in after.items() if before.get(at) != entry}
    removed = {at: entry for at, entry in before.items() if at not in after}
    if isinstance(index, Unique):
        effects.claimed += [Claim(index, entry, new) for entry in added.values() if new]
        effects.released += [Claim(index, entry, old) for entry in removed.values() if old]
        return
    effects.entries += [Request("Put", at, None, entry) for at, entry in added.items()]
    effects.entries += [Request("Delete", at) for at in removed]
    if isinstance(index, Referrers) and added and not index.is_link:
        effects.needs.append(Need(index.target, getattr(new, index.attribute), index.attribute))


def _relatives(write: Write) -> Iterator[Need]:
    key = write.entity_type.key
    if isinstance(key, ChildKey) and write.kind == "Put" and key.checked:
        yield Need(key.parent, write.ids[0])
    if isinstance(key, LinkKey) and write.kind == "Put":
        yield Need(key.target, write.ids[1], links=1)
    # A link that another program wrote has no life, and was never counted.
    if isinstance(key, LinkKey) and write.kind == "Delete" and write.seen and write.seen.life:
        yield Need(key.target, write.ids[1], links=-1)


@cache
def _followed(entity_type: type[Entity]) -> dict[str, str]:
    """The attributes that something is derived from, by their stored names."""
    names = {getattr(entity_type.key, "grouped_by", "")}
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
            if name := followed.get(action.values[0].path[0].partition("[")[0]):  # type: ignore[attr-defined]
                raise TypeError(f"{advice.format(name)}, so that indexes and rules follow it.")
