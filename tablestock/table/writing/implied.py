"""The rows that a transaction's writes imply: parents and targets, unique values and entries."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pynamodb.expressions.operand import Path

from tablestock.table.errors import NotFound, Refused
from tablestock.table.schema.entities import Entity, address_of, version_of
from tablestock.table.schema.tables import Address, Item
from tablestock.table.writing import claims
from tablestock.table.writing.effects import Claim, Effects, Need
from tablestock.table.writing.sending import Request
from tablestock.table.writing.writes import PRESENT, VERSION, Write, live


class Implied:
    """It learns from each refusal. `spare` drops hooks' writes that need a row which is going."""

    def __init__(self, spare: Callable[[Address], bool]) -> None:
        self._spare = spare
        # Rows that turned out to need no write.
        self._dropped: set[Address] = set()
        # Rows whose `version` is another program's, and nothing that can be added to.
        self._uncounted: set[Address] = set()

    def added_to(
        self,
        requests: dict[Address, Request],
        writes: Sequence[tuple[Write, Effects]],
        sums: list[Request],
    ) -> list[Request]:
        self._add_needs(requests, [effects for _, effects in writes])
        self._add_claims(requests, writes)
        entries = [entry for _, effects in writes for entry in effects.entries]
        return [*requests.values(), *_summed(entries + sums)]

    def move_version(self, request: Request, name: str, locked: bool = False) -> None:
        if request.address not in self._uncounted:
            request.adds[name] = 1
            if not locked:
                path = Path([name])
                request.condition &= path.does_not_exist() | path.is_type("N")

    def found_uncounted(self, current: Entity | None) -> bool:
        """Whether a refusal has just shown that a row's version must be left alone."""
        if not current or not current.key.version or version_of(current) is not None:
            return False
        known = current.row_key in self._uncounted
        self._uncounted.add(current.row_key)
        return not known

    def _add_needs(self, requests: dict[Address, Request], effects: Sequence[Effects]) -> None:
        needs: dict[Address, list[Need]] = {}
        for each in effects:
            for need in each.needs:
                needs.setdefault(need.entity_type.key.address(need.id), []).append(need)
        for address, alike in needs.items():
            if address in self._dropped:
                continue
            if address not in requests:
                gains = any(need.links >= 0 for need in alike)
                condition = live(alike[0].entity_type) if gains else PRESENT
                requests[address] = Request("ConditionCheck", address, condition)
            request = requests[address]
            if request.kind == "Put":
                if error := _unmet(alike, alike[0].entity_type.from_item(request.item)):
                    raise error
            else:
                request.condition = _with_values(request.condition, alike)
                request.refused = partial(self._need_refused, alike, request.refused)
            if any(need.links for need in alike):
                self._count_links(request, sum(need.links for need in alike))

    def _need_refused(
        self,
        needs: list[Need],
        own: Callable[[Item | None], Refused | None] | None,
        row: Item | None,
    ) -> Refused | None:
        """`own` answers for a write of the same transaction to that row."""
        entity_type, id = needs[0].entity_type, needs[0].id
        check = Write("ConditionCheck", entity_type, (id,), PRESENT)
        current = entity_type.from_item(row) if row else None
        if current and (error := _unmet(needs, current)):
            return error
        if own:
            return own(row)
        if any(need.links for need in needs) and self.found_uncounted(current):
            return None
        if all(need.links < 0 for need in needs):
            # Another program deleted the target, which must not make the link permanent.
            self._dropped.add(check.address)
            return None
        return None if self._spare(check.address) else _blamed(check.refusal(row), needs)

    def _count_links(self, request: Request, change: int) -> None:
        if request.kind == "Put":
            request.item[Entity.link_count.attr_name] = {"N": str(change)}
            return
        if request.kind == "ConditionCheck":
            request.kind, request.signed = "Update", True
            self.move_version(request, VERSION)
        request.adds[Entity.link_count.attr_name] = change

    def _add_claims(
        self, requests: dict[Address, Request], writes: Sequence[tuple[Write, Effects]]
    ) -> None:
        for _, effects in writes:
            for _, entry, _ in effects.released:
                if (at := address_of(entry)) not in self._dropped:
                    requests[at] = Request("Delete", at, claims.free_or_held_by(entry))
                    # A duplicate from before the index holds it.
                    requests[at].refused = partial(self._drop, at)
        for write, effects in writes:
            verbatim = write.verbatim
            for claim in effects.claimed:
                at = address_of(claim.entry)
                earlier = requests.get(at)
                if verbatim and (at in self._dropped or (earlier and earlier.kind == "Put")):
                    continue
                if earlier and earlier.kind == "Put":
                    raise claims.taken(claim)
                # Two entities may swap values.
                free = earlier.condition if earlier else claims.free_or_held_by(claim.entry)
                requests[at] = Request("Put", at, free, claim.entry)
                requests[at].refused = partial(self._claim_refused, claim, verbatim)

    def _claim_refused(self, claim: Claim, verbatim: bool, entry: Item | None) -> Refused | None:
        if not (entry and claims.free_unless_held(claim.unique, entry)):
            return None
        if not verbatim:
            return claims.taken(claim)
        # A backup is restored whole. The upgrade then names its duplicates.
        self._dropped.add(address_of(entry))
        return None

    def _drop(self, address: Address, _: Item | None) -> None:
        self._dropped.add(address)


def _summed(entries: list[Request]) -> list[Request]:
    """The entries, with one request for each row that writes add to, unless they cancel out."""
    totals: dict[Address, Request] = {}
    for entry in (entry for entry in entries if entry.adds):
        total = totals.setdefault(entry.address, replace(entry, adds={}))
        for name, amount in entry.adds.items():
            total.adds[name] = total.adds.get(name, 0) + amount
    moved = (total for total in totals.values() if any(total.adds.values()))
    return [*(entry for entry in entries if not entry.adds), *moved]


def _with_values(condition: Any, needs: list[Need]) -> Any:
    for need in {need.same: need for need in needs if need.same}.values():
        condition &= need.condition()
    return condition


def _unmet(needs: list[Need], target: Entity | None) -> Refused | None:
    """Another tenant's row is answered for as if it did not exist."""
    unmet = [need for need in needs if need.same and not need.accepts(target)]
    return _blamed(NotFound(unmet[0].entity_type, (unmet[0].id,)), unmet) if unmet else None


def _blamed(error: Refused, needs: list[Need]) -> Refused:
    error.fields = {need.attribute: str(error) for need in needs if need.attribute}
    return error
