"""The one path of every write: from entities' changes to the rows of a transaction."""

from collections.abc import Iterable
from functools import partial

from tablestock.table.errors import Invalid, Refused
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema.entities import Entity, Item, address_of
from tablestock.table.schema.keys import Address
from tablestock.table.transport.conflicts import retrying
from tablestock.table.writing import claims
from tablestock.table.writing.effects import Claim, Effects, Need, effects_of
from tablestock.table.writing.sending import MAX_WRITES, Request, send
from tablestock.table.writing.writes import LIVE, PRESENT, VERSION, Write, differ, unchanged

_NEXT_VERSION = Entity.version.add(1)


class _Replanned(Exception):
    """What stopped the transaction is allowed for now."""


class Plan:
    def __init__(self, *writes: Write, rows: Iterable[Request] = ()) -> None:
        self.writes: dict[Address, Write] = {}
        # Requests for rows that are no entity's, or that only mend what is derived.
        self._rows = {request.address: request for request in rows}
        self._effects: dict[Address, Effects] = {}
        # Implied rows that turned out to need no write.
        self._dropped: set[Address] = set()
        self._built: list[Request] | None = None
        for write in writes:
            self.add(write)

    def __len__(self) -> int:
        return len(self._requests())

    def add(self, write: Write, *needs: Need) -> None:
        if write.address in self.writes:
            noun = write.entity_type.noun()
            raise Invalid(f"A transaction can touch the {noun} “{write.ids[-1]}” once.")
        self._effects[write.address] = effects_of(write, write.seen)
        self._effects[write.address].needs += needs
        self.writes[write.address], self._built = write, None

    @classmethod
    def joined(cls, plans: Iterable["Plan"]) -> "Plan":
        """One transaction for plans that write different rows."""
        whole = cls()
        for plan in plans:
            whole.writes |= plan.writes
            whole._rows |= plan._rows
            whole._effects |= plan._effects
        return whole

    @property
    def addresses(self) -> set[Address]:
        return {*self.writes, *self._rows}

    def shed_entries(self) -> list[Request]:
        """Take out, and give, the entries that one transaction has no room for."""
        shed: list[Request] = []
        excess, self._built = len(self) - MAX_WRITES, None
        for effects in self._effects.values():
            while effects.entries and len(shed) < excess:
                shed.append(effects.entries.pop())
        return shed

    def commit(self, *, wait: bool = True) -> Item | None:
        """Store all of it, or raise `Refused`. A plain update returns the new row."""
        if not (self.writes or self._rows):
            return None
        return retrying(partial(self._attempt, wait), "a row of this write", on=_Replanned)

    def _attempt(self, wait: bool) -> Item | None:
        requests = self._requests()
        try:
            return send(requests, wait=wait)
        except ConditionFailed as failed:
            self._built = None
            answers = [_answer(requests[at], row) for at, row in failed.rows.items()]
            refusals = tuple(answer for answer in answers if answer is not None)
            if len(refusals) < len(answers):
                raise _Replanned from failed
            refusals[0].failures = refusals
            refusals[0].fields = {n: text for it in refusals for n, text in it.fields.items()}
            raise refusals[0] from failed

    def _requests(self) -> list[Request]:
        if self._built is None:
            requests = {at: self._own_row(write) for at, write in self.writes.items()} | self._rows
            self._add_needs(requests)
            self._add_claims(requests)
            entries = [entry for effects in self._effects.values() for entry in effects.entries]
            self._built = [*requests.values(), *entries]
        return self._built

    def _own_row(self, write: Write) -> Request:
        effects, condition, seen = self._effects[write.address], write.condition, write.seen
        if effects.basis is not None and effects.guard:
            condition &= unchanged(effects.basis, sorted(effects.guard))
        request = Request(write.kind, write.address, condition, write.item)
        request.refused = partial(self._own_row_refused, write)
        request.plain = request.signed = write.kind != "ConditionCheck" and not write.verbatim
        if write.kind == "Update":
            restart = seen is not None and seen.has(Entity.version) and not seen.version
            request.actions = [*write.actions, Entity.version.set(1) if restart else _NEXT_VERSION]
            if VERSION not in write.expects:
                # Nothing in its own condition keeps a second try from landing too.
                request.plain = not write.blind
                request.again = seen.unchanged(Entity.write_id) if seen and request.plain else None
        return request

    def _own_row_refused(self, write: Write, row: Item | None) -> Refused | None:
        effects = self._effects[write.address]
        current = write.entity_type.from_item(row) if row else None
        if (
            current
            and write.seen
            and effects.basis
            and differ(effects.basis, current, effects.guard)
            and not differ(write.seen, current, write.expects)
        ):
            # Only our own guard is known to have failed, so derive from the row as it is now.
            self._effects[write.address] = effects_of(write, current)
            return None
        return write.refusal(row)

    def _add_needs(self, requests: dict[Address, Request]) -> None:
        needs: dict[Address, list[Need]] = {}
        for effects in self._effects.values():
            for need in effects.needs:
                needs.setdefault(need.entity_type.key.address(need.id), []).append(need)
        for address, alike in needs.items():
            if address in self._dropped:
                continue
            if address not in requests:
                condition = LIVE if any(need.links >= 0 for need in alike) else PRESENT
                requests[address] = Request("ConditionCheck", address, condition)
                requests[address].refused = partial(self._need_refused, alike)
            if any(need.links for need in alike):
                _count_links(requests[address], sum(need.links for need in alike))

    def _need_refused(self, needs: list[Need], row: Item | None) -> Refused | None:
        check = Write("ConditionCheck", needs[0].entity_type, (needs[0].id,), LIVE)
        if all(need.links < 0 for need in needs):
            # Another program deleted the target, which must not make the link permanent.
            self._dropped.add(check.address)
            return None
        error = check.refusal(row)
        error.fields = {need.attribute: str(error) for need in needs if need.attribute}
        return error

    def _add_claims(self, requests: dict[Address, Request]) -> None:
        for effects in self._effects.values():
            for _, entry, _ in effects.released:
                if (at := address_of(entry)) not in self._dropped:
                    requests[at] = Request("Delete", at, claims.free_or_held_by(entry))
                    # A duplicate from before the index holds it.
                    requests[at].refused = partial(self._drop, at)
        for address, effects in self._effects.items():
            verbatim = self.writes[address].verbatim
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


def _answer(request: Request, row: Item | None) -> Refused | None:
    assert request.refused, "Every request with a condition says what its failure means."
    return request.refused(row)


def _count_links(request: Request, change: int) -> None:
    if request.kind == "Put":
        request.item[Entity.link_count.attr_name] = {"N": str(change)}
        return
    if request.kind == "ConditionCheck":
        request.kind, request.actions, request.signed = "Update", [_NEXT_VERSION], True
    request.actions = [*request.actions, Entity.link_count.add(change)]
