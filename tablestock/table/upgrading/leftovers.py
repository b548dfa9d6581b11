"""Removing entries that no entity gives any more."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from tablestock.table.batching import batches
from tablestock.table.errors import Conflict
from tablestock.table.schema.entities import Entity, Item, address_of, key_item, recognise
from tablestock.table.schema.indexes import declared, owner_of
from tablestock.table.schema.indexes.index import OWNER_PK
from tablestock.table.schema.keys import Address
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading.entities import named
from tablestock.table.upgrading.steps import Upgrade
from tablestock.table.writing import claims
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import MAX_WRITES, Request
from tablestock.table.writing.writes import ABSENT, unchanged


class _Leftovers(NamedTuple):
    # With only its key, if it is gone.
    owner: Entity
    gone: bool
    entries: list[Item]

    def plan(self) -> Plan:
        owner = self.owner
        names = {"pk"}.union(*(index.names for index in declared(type(owner))))
        as_read = ABSENT if self.gone else unchanged(owner, sorted(names))
        requests = [Request("ConditionCheck", owner.row_key, as_read)]
        requests += [
            Request("Delete", address_of(entry), claims.free_or_held_by(entry))
            for entry in self.entries
        ]
        for request in requests:
            request.refused = lambda _: Conflict(type(owner), owner.ids)
        return Plan(rows=requests)


def remove_leftovers(upgrade: Upgrade, entries: list[Item]) -> None:
    for found in _remove(upgrade, [entry for entry in entries if OWNER_PK in entry]):
        retrying(partial(_remove_again, upgrade, found), named(found.owner))


def _remove_again(upgrade: Upgrade, found: _Leftovers) -> None:
    if any(_remove(upgrade, found.entries)):
        raise Conflict(type(found.owner), found.owner.ids)


def _remove(upgrade: Upgrade, entries: list[Item]) -> Iterator[_Leftovers]:
    """Gives those whose owner changed meanwhile."""
    suspects = [entry for found in _find(entries) for entry in found.entries]
    # An entity that was edited since the Scan took its old entries with it.
    confirmed = _find(list(rows.get_many(map(address_of, suspects)).values()))
    plan_for = (lambda _: Plan()) if upgrade.check else _Leftovers.plan
    for found, error in commit_each(confirmed, plan_for):
        if error:
            yield found
        else:
            upgrade.differs(f"On {named(found.owner)}: entries that are left over.")


def _find(entries: list[Item]) -> Iterator[_Leftovers]:
    by_owner: dict[Address, list[Item]] = {}
    for entry in entries:
        by_owner.setdefault(owner_of(entry), []).append(entry)
    stored: Mapping[Address, Item] = rows.get_many(by_owner)
    for address, own in by_owner.items():
        # A type that is not declared here is another project's to look after.
        if (owner := recognise(stored.get(address) or key_item(address))) is None:
            continue
        gone = address not in stored
        # Working out a search index's entries is slow, so only those that could match are asked.
        indexes = [] if gone else [it for it in declared(type(owner)) if any(map(it.owns, own))]
        expected = {at for index in indexes for at in index.entries(owner)}
        extra = [entry for entry in own if address_of(entry) not in expected]
        for batch in batches(extra, MAX_WRITES - 1):
            yield _Leftovers(owner, gone, batch)
