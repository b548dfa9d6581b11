"""Transactions: several conditional writes that are stored together or not at all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import Any, TypeVar, cast

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.update import Action

from tablestock.table.schema.entities import Entity, entity_types, new_life
from tablestock.table.schema.indexes import declared, pointing_at
from tablestock.table.schema.keys import ChildKey, stored_values
from tablestock.table.writing import writes
from tablestock.table.writing.effects import Need, refuse_blind
from tablestock.table.writing.planner import Plan, hooks
from tablestock.table.writing.writes import VERSION, Write, live

E = TypeVar("E", bound=Entity)
F = TypeVar("F", bound=Callable[..., object])

_block: ContextVar["Transaction | None"] = ContextVar("block", default=None)


class Transaction:
    """Collects writes. Entities passed in are left as they were; read again to see the result."""

    def __init__(self) -> None:
        self._plan: Plan | None = None

    def __len__(self) -> int:
        """How many rows it touches so far, index entries, parents and targets included."""
        return 0 if self._plan is None else len(self._plan)

    def __bool__(self) -> bool:
        return True

    def create(self, entity: E, *, token: str = "") -> E:
        """Add an entity whose key is free, and whose parent and targets exist.

        Returns it as it will be stored, which is the one that later writes must be given.
        """
        write = writes.creation(entity, token)
        self._add(write)
        return cast(E, write.result(None))

    def update(
        self, entity: Entity, /, *actions: Action, only_if: Condition | None = None, **values: Any
    ) -> None:
        """Change an entity, unless anyone has written it since it was read."""
        self._change(entity, actions, only_if, values, expects=[VERSION])

    def adjust(
        self, entity: Entity, /, *actions: Action, only_if: Condition | None = None, **values: Any
    ) -> None:
        """Change an entity whatever its version, as long as `only_if` holds."""
        self._change(entity, actions, only_if, values, expects=[])

    def apply(
        self,
        entity_type: type[Entity],
        *ids: Any,
        actions: Sequence[Action],
        only_if: Condition | None = None,
        stamp: str = "",
        create: bool = False,
    ) -> None:
        """Change an entity without reading it. A `stamp` holds it to the life that gave it."""
        key, automatic = entity_type.key, writes.automatic_values(entity_type)
        ids, actions = (
            key.ids(*ids),
            [*actions, *writes.setting(stored_values(entity_type, automatic))],
        )
        refuse_blind(entity_type, actions, "Read the entity, and pass {} to `adjust` as a keyword")
        writes.refuse_key_actions(entity_type, actions)
        condition = only_if & live(entity_type, or_missing=create)
        if stamp and key.table.ours:
            life = stamp.rpartition(":")[0]
            condition &= Entity.life == life if life else Entity.life.does_not_exist()
        if create:
            actions += _beginning(entity_type, ids)
        checked = create and isinstance(key, ChildKey) and key.checked
        write = Write("Update", entity_type, ids, condition, actions, blind=True, creates=create)
        self._add(write, *([Need(key.parent, ids[0])] if checked and key.parent else []))

    def delete(self, entity: Entity) -> None:
        """Delete an entity that nothing can depend on, unless it was written since it was read."""
        self._delete(entity, {})

    def _delete(self, entity: Entity, tenant: Mapping[str, Any]) -> None:
        if has_children(type(entity)) or pointing_at(type(entity)):
            raise TypeError(
                f"Rows can depend on a {entity.noun()}: "
                "use its repository's delete, outside any transaction."
            )
        self._add(replace(writes.deletion(entity), tenant=tenant))

    def require(
        self, entity_type: type[Entity], *ids: Any, only_if: Condition | None = None
    ) -> None:
        """Store nothing unless this other entity exists and `only_if` holds for it."""
        self._add(
            Write(
                "ConditionCheck",
                entity_type,
                entity_type.key.ids(*ids),
                only_if & live(entity_type),
            )
        )

    def on_commit(self, function: Callable[[], object]) -> None:
        """Call a function in this process once the writes are stored. Its errors are logged."""
        self._open_plan().on_commit(function)

    def before_send(self, check: Callable[[], object]) -> None:
        """Call a function once the writes have their turn on their rows. It raises to stop them."""
        self._open_plan().checks.append(check)

    def _change(
        self,
        entity: Entity,
        actions: Sequence[Action],
        only_if: Condition | None,
        values: dict[str, Any],
        expects: list[str],
    ) -> None:
        refuse_blind(type(entity), actions)
        writes.refuse_key_actions(type(entity), actions)
        self._add(writes.change(entity, only_if & live(type(entity)), actions, values, expects))

    def _add(self, write: Write, *needs: Need) -> None:
        self._open_plan().add(write, *needs)

    def _open_plan(self) -> Plan:
        if self._plan is None:
            raise TypeError("This would never be stored. Write inside `with transaction()`.")
        return self._plan


@contextmanager
def transaction(*, wait: bool = True) -> Iterator[Transaction]:
    """Store the block's writes when it ends, or raise `Refused` naming each entity at fault.

    Inside another block it joins that one. Unless `wait`, meeting another transaction on one of
    the rows raises `Busy`.
    """
    if outer := open_transaction():
        with outer._open_plan().savepoint():
            yield outer
        return
    plan = Plan()
    with staging(plan) as staged:
        yield staged
    plan.commit(wait=wait)


def open_transaction() -> Transaction | None:
    """The block that a write from here would join."""
    block = _block.get()
    # An asyncio task keeps the variable of a block that has ended.
    return block if block and block._plan is not None else None


@contextmanager
def outside_transaction() -> Iterator[None]:
    """Store what is written here by itself, whatever becomes of a block around it."""
    token = _block.set(None)
    try:
        yield
    finally:
        _block.reset(token)


@contextmanager
def staging(plan: Plan) -> Iterator[Transaction]:
    staged = Transaction()
    staged._plan = plan
    token = _block.set(staged)
    try:
        yield staged
    finally:
        _block.reset(token)
        staged._plan = None


def on_write(entity_type: type[Entity]) -> Callable[[F], F]:
    """Call `function(writes, old, new)` in the transaction of each write to an entity of a type.

    `old` is `None` for a create, and `new` for a delete. If the row turns out to have changed,
    what the function wrote is dropped and it is called again.
    """
    if not (isinstance(entity_type, type) and issubclass(entity_type, Entity)):
        raise TypeError("on_write takes an entity class, as in @on_write(Issue).")

    def register(function: F) -> F:
        def hook(plan: Plan, old: Entity | None, new: Entity | None) -> None:
            with staging(plan) as staged:
                function(staged, old, new)

        hooks.setdefault(entity_type, []).append(hook)
        return function

    return register


def has_children(entity_type: type[Entity]) -> bool:
    return any(other.key.parent is entity_type for other in entity_types)


def _beginning(entity_type: type[Entity], ids: tuple[str, ...]) -> list[Action]:
    """What makes an update of a missing row a new entity."""
    if declared(entity_type):
        raise TypeError(f"{entity_type.__name__} has an index, so apply cannot create one.")
    actions = writes.setting({**entity_type.key.beginning(ids)})
    if entity_type.key.table.ours:
        actions.append(Entity.life.set(Entity.life | new_life()))
    return actions
