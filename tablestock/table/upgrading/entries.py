"""Mending the derived rows themselves: entries that no entity gives any more, and totals."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from pynamodb.expressions.operand import Path

from tablestock.table.batching import batches
from tablestock.table.errors import Conflict
from tablestock.table.schema.entities import Entity, address_of, kept_types
from tablestock.table.schema.indexes import Index, declared
from tablestock.table.schema.indexes.index import OWNER_PK, tag_of
from tablestock.table.schema.indexes.kinds import AMOUNT, MOVES, added_up
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading.entities import named
from tablestock.table.upgrading.steps import Upgrade
from tablestock.table.writing import claims
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.effects import replacing
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import MAX_WRITES, Request

_RECOUNTS = 3


@dataclass
class _Leftovers:
    index: Index
    at: Address
    # `None` if it is gone.
    owner: Entity | None
    entries: list[Item]

    @property
    def name(self) -> str:
        kind = self.index.entity_type
        return named(kind, kind.key.parse(self.at) or self.at[:2])

    def conflict(self, _: object = None) -> Conflict:
        return Conflict(self.index.entity_type, self.at[:2])

    def plan(self) -> Plan:
        # In another program's table, a row of another type may have taken its key.
        gone = ~self.index.entity_type.key.present
        still = claims.as_read(self.owner, self.index.names) if self.owner else gone
        requests = [Request("ConditionCheck", self.at, still)]
        for entry in self.entries:
            removal, *total = replacing(self.index, address_of(entry), entry, None)
            removal.condition &= claims.free_or_held_by(entry)
            requests += [removal, *total]
        for request in requests:
            request.refused = self.conflict
        return Plan(rows=requests)


class EntryMender:
    def __init__(self, upgrade: Upgrade) -> None:
        self._upgrade = upgrade
        self._indexes = {it.tag: it for kind in kept_types() for it in declared(kind)}
        self._types = {kind.key.tag: kind for kind in kept_types()}
        self._totals: dict[Address, Index] = {}
        self._undeclared = Counter[str]()

    def mend(self, derived: list[Item]) -> None:
        entries, undeclared = [], []
        for row in derived:
            tag = tag_of(at := address_of(row))
            type_tag, _, name = tag.rpartition("#")
            if index := self._indexes.get(tag):
                entries += [row] if OWNER_PK in row else []
                if total := index.total_of(at):
                    self._totals[total] = index
            # A type that is not declared here is another project's to look after.
            elif kind := self._types.get(type_tag):
                self._undeclared[f"{kind.__name__}.{name.removesuffix('-unique')}"] += 1
                undeclared.append(Request("Delete", at))
        if self._upgrade.prune and not self._upgrade.check:
            for batch in batches(undeclared, MAX_WRITES):
                Plan(rows=batch).commit()
        for found in self._remove(entries):
            retrying(partial(self._remove_again, found), found.name)

    def finish(self) -> None:
        upgrade = self._upgrade
        for name, count in self._undeclared.items():
            found = f"The index {name} is not declared here, but has entries ({count:,})."
            if not upgrade.prune:
                upgrade.warnings.add(f"{found} If no other code uses it, pass --prune.")
                continue
            upgrade.differs(f"{found} --prune removes them.")
            if not upgrade.check:
                upgrade.warnings.add(f"Removed the entries of the index {name} ({count:,}).")
        for total, index in self._totals.items():
            if not any(self._recount(index, total) for _ in range(_RECOUNTS)):
                upgrade.warnings.add(f"A total of {index} moved too often to be added up again.")

    def _recount(self, index: Index, at: Address) -> bool:
        """Hold a total to the sum of its entries. Gives `False` if a write got in the way."""
        before = rows.get(at)
        entries = (row for row in rows.Source(at.pk) if OWNER_PK in row)
        if not (error := added_up(entries, less=before)):
            return True
        if rows.get(at) != before:
            return False
        if not self._upgrade.check:
            moves, path = (before or {}).get(MOVES), Path([MOVES])
            still = path == moves if moves else path.does_not_exist()
            mend = Request("Update", at, still, adds={AMOUNT: error, MOVES: 1})
            mend.refused = lambda _: Conflict(index.entity_type, (index.name,))
            try:
                Plan(rows=[mend]).commit()
            except Conflict:
                return False
        self._upgrade.differs(f"A total of {index} is out by {-error}.")
        return True

    def _remove_again(self, found: _Leftovers) -> None:
        if any(self._remove(found.entries)):
            raise found.conflict()

    def _remove(self, entries: list[Item]) -> Iterator[_Leftovers]:
        """Gives those whose owner changed meanwhile."""
        suspects = [entry for found in self._find(entries) for entry in found.entries]
        # An entity that was edited since the Scan took its old entries with it.
        confirmed = self._find(list(rows.get_many(map(address_of, suspects)).values()))
        plan_for = (lambda _: Plan()) if self._upgrade.check else _Leftovers.plan
        owners = []
        for found, error in commit_each(confirmed, plan_for):
            if error:
                yield found
            else:
                owners.append(found.name)
        for owner in dict.fromkeys(owners):
            self._upgrade.differs(f"On {owner}: entries that are left over.")

    def _find(self, entries: list[Item]) -> Iterator[_Leftovers]:
        grouped: dict[tuple[Index, Address], list[Item]] = {}
        for entry in entries:
            index = self._indexes[tag_of(address_of(entry))]
            grouped.setdefault((index, index.owner_of(entry)), []).append(entry)
        stored: Mapping[Address, Item] = rows.get_many(address for _, address in grouped)
        for (index, at), own in grouped.items():
            owner = index.entity_type.from_item(stored[at]) if at in stored else None
            expected = index.entries(owner)
            extra = [entry for entry in own if address_of(entry) not in expected]
            # Each may move a total too.
            for batch in batches(extra, MAX_WRITES // 2 - 1):
                yield _Leftovers(index, at, owner, batch)
