"""The one path of every write: from entities' changes to the rows of a transaction."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from tablestock.table.errors import Invalid, Refused
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema.entities import Entity, Item, address_of
from tablestock.table.schema.keys import Address
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading import record
from tablestock.table.writing import claims
from tablestock.table.writing.effects import Claim, Effects, Need, effects_of
from tablestock.table.writing.sending import MAX_WRITES, Request, send
from tablestock.table.writing.writes import (
    ABSENT,
    LIVE,
    PRESENT,
    VERSION,
    Write,
    differ,
    unchanged,
)

logger = logging.getLogger("tablestock")

# Given the plan, the entity before a write and the entity after it.
Hook = Callable[["Plan", Entity | None, Entity | None], None]
hooks: dict[type[Entity], list[Hook]] = {}

_NEXT_VERSION = Entity.version.add(1)


class _Replanned(Exception):
    """What stopped the transaction is allowed for now."""


@dataclass(frozen=True)
class _Step:
    write: Write
    # The entity that all else was worked out from.
    old: Entity | None
    effects: Effects
    needs: tuple[Need, ...]
    # The writes whose hooks led to this one.
    causes: tuple[Address, ...]
    hooked: bool = False


class Plan:
    def __init__(self, *writes: Write, rows: Iterable[Request] = ()) -> None:
        self._steps: dict[Address, _Step] = {}
        # Requests for rows that are no entity's, or that only mend what is derived.
        self._rows = {request.address: request for request in rows}
        self._callbacks: list[tuple[tuple[Address, ...], Callable[[], object]]] = []
        self.checks: list[Callable[[], object]] = []
        self._causes: tuple[Address, ...] = ()
        # Implied rows that turned out to need no write.
        self._dropped: set[Address] = set()
        self._built: list[Request] | None = None
        for write in writes:
            self.add(write)

    def __len__(self) -> int:
        return len(self._requests())

    def add(self, write: Write, *needs: Need) -> None:
        if write.address in self._steps:
            noun = write.entity_type.noun()
            raise Invalid(f"A transaction can touch the {noun} “{write.ids[-1]}” once.")
        old = write.seen
        if old is None and write.kind == "Update" and _hooks_for(write):
            row = rows.get(write.address)
            old = write.entity_type.from_item(row) if row else None
        self._work_out(write, old, needs, self._causes)

    def on_commit(self, function: Callable[[], object]) -> None:
        self._callbacks.append((self._causes, function))

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """If the block raises, take back what it added."""
        before = dict(self._steps), list(self._callbacks)
        try:
            yield
        except BaseException:
            (self._steps, self._callbacks), self._built = before, None
            raise

    def _work_out(
        self,
        write: Write,
        old: Entity | None,
        needs: tuple[Need, ...],
        causes: tuple[Address, ...],
    ) -> None:
        effects = effects_of(write, old if write.seen else None)
        effects.needs += needs
        step, self._built = _Step(write, old, effects, needs, causes), None
        new = write.foreseen(old) if (found := _hooks_for(write)) else None
        # Marking a row for deletion is no change to it.
        if not found or (old and new and old.deleting != new.deleting):
            self._steps[write.address] = step
            return
        outer, self._causes = self._causes, (*causes, write.address)
        try:
            with self.savepoint():
                self._steps[write.address] = replace(step, hooked=True)
                for hook in found if old or new else ():
                    hook(self, old, new)
        finally:
            self._causes = outer

    def _forget(self, address: Address) -> None:
        """Take out a write, and all that its hooks added."""
        steps = self._steps.items()
        self._steps = {at: it for at, it in steps if at != address and address not in it.causes}
        self._callbacks = [it for it in self._callbacks if address not in it[0]]

    @classmethod
    def joined(cls, plans: Iterable["Plan"]) -> "Plan":
        """One transaction for plans that write different rows."""
        whole = cls()
        for plan in plans:
            whole._steps |= plan._steps
            whole._rows |= plan._rows
            whole._callbacks += plan._callbacks
            whole.checks += plan.checks
        return whole

    @property
    def addresses(self) -> set[Address]:
        return {*self._steps, *self._rows}

    def shed_entries(self) -> list[Request]:
        """Take out, and give, the entries that one transaction has no room for."""
        shed: list[Request] = []
        excess, self._built = len(self) - MAX_WRITES, None
        for step in self._steps.values():
            entries = step.effects.entries
            # A total must move with its cause.
            loose = [entry for entry in entries if not entry.adds and entry.condition is None]
            leaving = loose[: max(0, excess - len(shed))]
            entries[:] = [entry for entry in entries if entry not in leaving]
            shed += leaving
        return shed

    def commit(self, *, wait: bool = True) -> Item | None:
        """Store all of it, or raise `Refused`. A plain update returns the new row."""
        row = None
        if self._steps or self._rows:
            row = retrying(partial(self._attempt, wait), "a row of this write", on=_Replanned)
        for _, function in self._callbacks:
            try:
                function()
            except Exception:
                # The write is stored. An error would tell the caller to repeat it.
                logger.exception("A function given to on_commit failed.")
        return row

    def _attempt(self, wait: bool) -> Item | None:
        requests = self._requests()
        writes = (step.write for step in self._steps.values())
        types = {write.entity_type for write in writes if write.kind != "ConditionCheck"}
        try:
            with record.writing(types):
                return send(requests, wait=wait, checks=self.checks)
        except ConditionFailed as failed:
            answers = [_answer(requests[at], row) for at, row in failed.rows.items()]
            self._built = None
            refusals = tuple(answer for answer in answers if answer is not None)
            if len(refusals) < len(answers):
                raise _Replanned from failed
            refusals[0].failures = refusals
            refusals[0].fields = {n: text for it in refusals for n, text in it.fields.items()}
            raise refusals[0] from failed

    def _requests(self) -> list[Request]:
        if self._built is None:
            for at in [at for at, step in self._steps.items() if step.write.kind == "Delete"]:
                self._spare_from_hooks(at)
            requests = {at: self._own_row(step) for at, step in self._steps.items()} | self._rows
            self._add_needs(requests)
            self._add_claims(requests)
            entries = [entry for step in self._steps.values() for entry in step.effects.entries]
            self._built = [*requests.values(), *_summed(entries)]
        return self._built

    def _spare_from_hooks(self, going: Address) -> bool:
        """Drop what deletes' hooks would write to or under a row that is going too.

        It would go with that row, and being refused it would make the delete impossible.
        """
        deletes = {at for at, step in self._steps.items() if step.write.kind == "Delete"}
        moot = [
            at
            for at, step in self._steps.items()
            if not deletes.isdisjoint(step.causes)
            and going in (at, *(it.entity_type.key.address(it.id) for it in step.effects.needs))
            and step.write.kind != "Delete"
        ]
        for at in moot:
            self._forget(at)
        return bool(moot)

    def _own_row(self, step: _Step) -> Request:
        write = step.write
        condition, seen = write.condition, write.seen
        if step.old is not None and (guard := _guard(step) - {*write.expects}):
            condition &= unchanged(step.old, sorted(guard))
        elif step.hooked and write.kind == "Update" and step.old is None:
            condition &= ABSENT
        request = Request(write.kind, write.address, condition, write.item)
        request.refused = partial(self._own_row_refused, step)
        request.plain = request.signed = write.kind != "ConditionCheck" and not write.verbatim
        if write.kind == "Update":
            restart = seen is not None and seen.has(Entity.version) and not seen.version
            request.actions = [*write.actions, Entity.version.set(1) if restart else _NEXT_VERSION]
            if VERSION not in write.expects:
                # Nothing in its own condition keeps a second try from landing too.
                request.plain = not write.blind
                request.again = seen.unchanged(Entity.write_id) if seen and request.plain else None
        return request

    def _own_row_refused(self, step: _Step, row: Item | None) -> Refused | None:
        write, old = step.write, step.old
        if self._steps.get(write.address) is not step:
            # Its cause has been worked out anew.
            return None
        current = write.entity_type.from_item(row) if row else None
        if (current is None or current.deleting) and self._spare_from_hooks(write.address):
            return None
        if old and current:
            outdated = differ(old, current, _guard(step))
            outdated &= not (write.seen and differ(write.seen, current, write.expects))
        else:
            outdated = step.hooked and write.kind == "Update" and not write.seen and old != current
        if not outdated:
            return write.refusal(row)
        # Only our own guard is known to have failed, so derive from the row as it is now.
        self._forget(write.address)
        self._work_out(write, current, step.needs, step.causes)
        return None

    def _add_needs(self, requests: dict[Address, Request]) -> None:
        needs: dict[Address, list[Need]] = {}
        for step in self._steps.values():
            for need in step.effects.needs:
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
        if self._spare_from_hooks(check.address):
            return None
        error = check.refusal(row)
        error.fields = {need.attribute: str(error) for need in needs if need.attribute}
        return error

    def _add_claims(self, requests: dict[Address, Request]) -> None:
        for step in self._steps.values():
            for _, entry, _ in step.effects.released:
                if (at := address_of(entry)) not in self._dropped:
                    requests[at] = Request("Delete", at, claims.free_or_held_by(entry))
                    # A duplicate from before the index holds it.
                    requests[at].refused = partial(self._drop, at)
        for step in self._steps.values():
            verbatim = step.write.verbatim
            for claim in step.effects.claimed:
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


def _hooks_for(write: Write) -> list[Hook]:
    if not hooks or write.verbatim or write.kind == "ConditionCheck":
        return []
    return [hook for base in write.entity_type.__mro__ for hook in hooks.get(base, ())]


def _guard(step: _Step) -> set[str]:
    """The attributes that must be as they were when the step was worked out."""
    if step.hooked:
        return {VERSION, "life", *step.write.entity_type.own_attributes()}
    return step.effects.guard


def _summed(entries: list[Request]) -> list[Request]:
    """The entries, with one request for each row that writes add to, unless they cancel out."""
    totals: dict[Address, Request] = {}
    for entry in (entry for entry in entries if entry.adds):
        total = totals.setdefault(entry.address, replace(entry, adds={}))
        for name, amount in entry.adds.items():
            total.adds[name] = total.adds.get(name, 0) + amount
    moved = (total for total in totals.values() if any(total.adds.values()))
    return [*(entry for entry in entries if not entry.adds), *moved]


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
