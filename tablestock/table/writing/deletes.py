"""Deleting an entity together with what depends on it, so that no race leaves an orphan.

An owner is first marked, which stops new children and references; then those go; the owner goes
last. If that is interrupted the owner is still there, and deleting it again finishes the job.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import partial
from typing import TypeVar

from tablestock.table.batching import batches
from tablestock.table.errors import Conflict, InUse, NeedsUpgrade, NotFound, Unavailable
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes import pointing_at
from tablestock.table.schema.keys import Address
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.transport.retries import off_the_clock
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.dependants import Dependant, can_have_dependants, going_with
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import MAX_WRITES, Request
from tablestock.table.writing.transactions import has_children
from tablestock.table.writing.writes import ABSENT, PRESENT, VERSION, Write, deletion

T = TypeVar("T")


def delete(entity: Entity) -> None:
    # Asked before the mark as well, so that an entity in use is not blocked for a moment.
    if not entity.deleting:
        # Looking is off the clock, so that each try of a large delete gets something done.
        with off_the_clock():
            _check_all_below(entity)
    # A new link moves its target's version, so links alone need no mark.
    if not has_children(type(entity)) and all(it.is_link for it in pointing_at(type(entity))):
        _remove(entity)
        return
    path = {entity.row_key: _mark(entity, deleting=True)}
    try:
        _delete_marked(path)
    except InUse as error:
        root, *_ = [_mark(owner, deleting=False) for owner in path.values()]
        raise _blamed_on(root, error) from None
    except NeedsUpgrade:
        raise
    except Unavailable as error:
        raise Unavailable(
            f"The {entity.noun()} “{entity}” is only partly deleted. Delete it again to finish."
        ) from error


def _check_all_below(root: Entity) -> None:
    # A stack rather than recursion, since references nest to any depth.
    path: dict[Address, Iterator[Dependant]] = {}
    path[root.row_key] = going_with(root, path)
    try:
        while path:
            found = next(next(reversed(path.values())), None)
            if found is None:
                path.popitem()
            elif can_have_dependants(type(found.entity)):
                path[found.entity.row_key] = going_with(found.entity, path)
    except InUse as error:
        raise _blamed_on(root, error) from None


def _blamed_on(root: Entity, error: InUse) -> InUse:
    reason = error.reason
    if (error.entity_type, error.ids) != (type(root), root.ids):
        reason = f"still has the {error.entity_type.noun()} “{error.current}”, which {reason}"
    return InUse(type(root), root.ids, root, reason)


def _delete_marked(path: dict[Address, Entity]) -> None:
    """`path` holds the marked owners, from the root to the one being emptied."""
    sweeps = [_sweep(owner, path) for owner in path.values()]
    while sweeps:
        if (found := next(sweeps[-1], None)) is None:
            sweeps.pop()
            _remove(path.popitem()[1])
        elif owner := _while_it_belongs(found, partial(_mark, deleting=True)):
            path[owner.row_key] = owner
            sweeps.append(_sweep(owner, path))


def _sweep(owner: Entity, path: Collection[Address]) -> Iterator[Dependant]:
    """Give the dependants that can have their own, then delete the rest."""
    # Nothing can be added now, so if this finds no protector there is none.
    with off_the_clock():
        kinds = {type(found.entity) for found in going_with(owner, path)}
    branches = [can_have_dependants(kind) for kind in kinds]
    if any(branches):
        yield from (it for it in going_with(owner, path) if can_have_dependants(type(it.entity)))
    if not all(branches):
        for found, error in commit_each(
            going_with(owner, path), lambda it: Plan(deletion(it.entity))
        ):
            if error:
                _while_it_belongs(found, _remove)


def _while_it_belongs(found: Dependant, write: Callable[[Entity], T]) -> T | None:
    """Write to a dependant that may have been edited, moved or deleted since it was listed."""

    def attempt() -> T | None:
        row = rows.get(found.entity.row_key)
        entity = found.entity.from_item(row) if row else None
        with suppress(NotFound):
            return write(entity) if entity and found.belongs(entity) else None
        return None

    return retrying(attempt, f"the {found.entity.noun()} “{found.entity}”")


def _remove(entity: Entity) -> None:
    plan = Plan(deletion(entity))
    # Edits and upgrades can give an entity more entries than one transaction holds. Those go
    # afterwards; any that are left point to nothing, so reads drop them and an upgrade clears them.
    rest = plan.shed_entries()
    plan.commit()
    still_gone = Request("ConditionCheck", entity.row_key, ABSENT)
    still_gone.refused = lambda _: Conflict(type(entity), entity.ids)
    # If it has been created again, some of them may be the new one's.
    with suppress(Conflict):
        for batch in batches(rest, MAX_WRITES - 1):
            Plan(rows=[still_gone, *batch]).commit()


def _mark(entity: Entity, *, deleting: bool) -> Entity:
    actions = [Entity.deleting.set(deleting)]
    expects = (VERSION, "life")
    write = Write(
        "Update", type(entity), entity.ids, PRESENT, actions, seen=entity, expects=expects
    )
    try:
        marked = entity.from_item(Plan(write).commit() or {})
    except NotFound as error:
        if error.reason == NotFound.reason:
            raise
        # Someone else is deleting it, or was until they were interrupted.
        raise Conflict(type(entity), entity.ids) from error
    assert marked is not None
    return marked
