"""The one path of every write: from entities' changes to the rows of a transaction."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial

from pynamodb.expressions.operand import Path

from tablestock.table.errors import Invalid, Refused
from tablestock.table.faults import ConditionFailed
from tablestock.table.schema.entities import (
    Entity,
    differ,
    has_expired,
    unchanged,
    version_of,
)
from tablestock.table.schema.keys import Changes
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading import record
from tablestock.table.writing.effects import Effects, Need, effects_of
from tablestock.table.writing.implied import Implied
from tablestock.table.writing.sending import MAX_WRITES, Request, send
from tablestock.table.writing.writes import VERSION, Write

logger = logging.getLogger("tablestock")

# Given the plan, the entity before a write and the entity after it.
Hook = Callable[["Plan", Entity | None, Entity | None], None]
hooks: dict[type[Entity], list[Hook]] = {}


class _Replanned(Exception):
    """What stopped the transaction is allowed for now."""


@dataclass(frozen=True)
class _Step:
    write: Write
    # The entity that all else was worked out from.
    old: Entity | None
    changes: Changes
    effects: Effects
    needs: tuple[Need, ...]
    # The writes whose hooks led to this one.
    causes: tuple[Address, ...]
    hooked: bool = False


class Plan:
    def __init__(self, *writes: Write, rows: Iterable[Request] = ()) -> None:
        self._steps: dict[Address, _Step] = {}
        # Requests for rows that are no entity's, or that only mend what is derived.
        self._rows: dict[Address, Request] = {}
        self._sums: list[Request] = []
        for request in rows:
            if request.adds and request.condition is None:
                self._sums.append(request)
            else:
                self._rows[request.address] = request
        self._callbacks: list[tuple[tuple[Address, ...], Callable[[], object]]] = []
        self.checks: list[Callable[[], object]] = []
        self._causes: tuple[Address, ...] = ()
        self._implied = Implied(self._spare_from_hooks)
        self._built: list[Request] | None = None
        for write in writes:
            self.add(write)

    def __len__(self) -> int:
        return len(self._requests())

    def add(self, write: Write, *needs: Need) -> None:
        if write.address in self._steps:
            noun, id = write.entity_type.noun(), " / ".join(write.ids)
            raise Invalid(f"A transaction can touch the {noun} “{id}” once. Make it one write.")
        old = write.seen
        if old is None and write.kind == "Update" and _hooks_for(write):
            old = _entity_in(write.entity_type, rows.get(write.address))
            old = None if old and has_expired(old) else old
        self._work_out(write, old, needs, self._causes)

    def amend(self, update: Write) -> Entity | None:
        """As `add`, but it may go on from an earlier write. Gives the entity as it will be."""
        step = self._steps.get(update.address)
        whole = step.write.then(update) if step and step.causes == self._causes else None
        if step and whole:
            with self.savepoint():
                self._work_out_again(replace(step, write=whole), step.old)
            return whole.foreseen(whole.seen)
        self.add(update)
        return update.foreseen(update.seen)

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
        if write.tenant:
            effects.needs = [_held_to_tenant(need, write) for need in effects.needs]
        step, self._built = _Step(write, old, write.changes(old), effects, needs, causes), None
        if not (found := _hooks_for(write)):
            self._steps[write.address] = step
            return
        new = write.foreseen(old)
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
            whole._sums += plan._sums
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
        if self._steps or self._rows or self._sums:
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
        kept = {entity_type for entity_type in types if entity_type.key.table.sole_writer}
        # A project may have no table of ours.
        ours = kept or any(request.address.table.ours for request in requests)
        try:
            with record.writing(kept) if ours else nullcontext():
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
            writes = [(step.write, step.effects) for step in self._steps.values()]
            self._built = self._implied.added_to(requests, writes, self._sums)
        return self._built

    def _spare_from_hooks(self, going: Address) -> bool:
        """Drop what deletes' hooks would write to or under a row that is going too.

        It would go with that row, and being refused it would make the delete impossible.
        """
        steps = self._steps.items()
        deletes = {at for at, it in steps if it.write.kind == "Delete" or it.write.for_delete}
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
        write, old, key = step.write, step.old, step.write.entity_type.key
        condition = write.condition
        if old and write.kind != "Delete" and (names := _guard(step).union(write.expects)):
            condition &= unchanged(old, sorted(names))
        elif step.hooked and write.kind == "Update":
            condition &= key.table.absent
        request = Request(write.kind, write.address, condition, write.item)
        request.refused = partial(self._own_row_refused, step)
        # Their rows get no mark of ours, so only a request token can settle a lost reply.
        marks = key.table.ours and write.kind != "ConditionCheck" and not write.verbatim
        request.plain = request.signed = marks
        if write.kind != "Update":
            return request
        request.actions, request.changes = write.actions, step.changes
        counted = old is None or version_of(old) is not None
        locked = counted and VERSION in write.expects
        if key.version and counted:
            self._implied.move_version(request, key.version, locked)
        if marks and not locked:
            # Nothing in its own condition keeps a second try from landing too.
            request.plain = not write.blind
            request.again = old.unchanged(Entity.write_id) if old and request.plain else None
        if not (request.actions or request.changes or request.adds or marks):
            request.kind = "ConditionCheck"
        return request

    def _own_row_refused(self, step: _Step, row: Item | None) -> Refused | None:
        write, old = step.write, step.old
        if self._steps.get(write.address) is not step:
            # Its cause has been worked out anew.
            return None
        current = _entity_in(write.entity_type, row)
        if current and has_expired(current):
            if write.creates or (write.kind == "Put" and not write.seen):
                _clear_away(current)
                return None
            current = None
        if (current is None or current.deleting) and self._spare_from_hooks(write.address):
            return None
        if write.kind == "Update" and self._implied.found_uncounted(current):
            return None
        if old and current and write.kind != "Delete":
            outdated = differ(old, current, _guard(step).union(write.expects))
            outdated = outdated or _keys_moved(old, current)
            outdated &= not (write.seen and differ(write.seen, current, write.expects))
        else:
            outdated = step.hooked and write.kind == "Update" and not write.seen and old != current
        if outdated:
            # Only our own guard is known to have failed, so derive from the row as it is now.
            self._work_out_again(step, current)
        elif step.causes and write.seen and current and differ(write.seen, current, write.expects):
            # A hook lost a race, which is no fault of the write that it follows.
            cause = self._steps[step.causes[-1]]
            self._work_out_again(cause, cause.old)
        else:
            return write.refusal(row)
        return None

    def _work_out_again(self, step: _Step, old: Entity | None) -> None:
        self._forget(step.write.address)
        self._work_out(step.write, old, step.needs, step.causes)


def _hooks_for(write: Write) -> list[Hook]:
    if not hooks or write.verbatim or write.kind == "ConditionCheck":
        return []
    return hooks_of(write.entity_type)


def hooks_of(entity_type: type[Entity]) -> list[Hook]:
    return [hook for base in entity_type.__mro__ for hook in hooks.get(base, ())]


def _guard(step: _Step) -> set[str]:
    """The attributes that must be as they were when the step was worked out."""
    if step.hooked:
        return {VERSION, "life", *step.write.entity_type.own_attributes()}
    return step.effects.guard | step.write.entity_type.key.rests_on(step.write.values)


def _answer(request: Request, row: Item | None) -> Refused | None:
    assert request.refused, "Every request with a condition says what its failure means."
    return request.refused(row)


def _entity_in(entity_type: type[Entity], row: Item | None) -> Entity | None:
    return entity_type.from_item(row) if row else None


def _keys_moved(old: Entity, current: Entity) -> bool:
    """An index key that holds an expected value may have changed in its other parts alone."""
    return any(old._item.get(key) != current._item.get(key) for key in old.key.table.types)


def _clear_away(expired: Entity) -> None:
    """Do now what the table's TTL would do later."""
    as_read = Path([expired._ttl]) == expired._item[expired._ttl]
    with suppress(ConditionFailed):
        send([Request("Delete", expired.row_key, as_read)])


def _held_to_tenant(need: Need, write: Write) -> Need:
    attributes = need.entity_type.own_attributes()
    shared = [(name, it) for name, it in write.tenant.items() if name in attributes]
    return need._replace(same=(*need.same, *shared)) if need.links >= 0 else need
