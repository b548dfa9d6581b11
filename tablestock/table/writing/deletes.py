"""Deleting an entity together with what depends on it, so that no race leaves an orphan.

First each entity that can have dependants is marked, which stops new ones, and is then checked
for what protects it and by its hooks. A refusal takes the marks off again. Otherwise the rows go,
the last marked first. The list of marked entities is kept in the table, so each is visited once,
and a delete that meets its deadline or is killed goes on from where it was.
"""

import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from pynamodb.expressions.condition import Condition
from pynamodb.expressions.operand import Path

from tablestock.table.batching import batches
from tablestock.table.errors import (
    Conflict,
    InUse,
    Misconfigured,
    NeedsUpgrade,
    NotFound,
    Unavailable,
)
from tablestock.table.schema.entities import Entity, kept_types, key_item
from tablestock.table.schema.indexes import pointing_at
from tablestock.table.schema.indexes.index import digest
from tablestock.table.schema.keys import DERIVED
from tablestock.table.schema.tables import Address
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading import record
from tablestock.table.writing import dependants
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.claims import as_read
from tablestock.table.writing.dependants import Dependant
from tablestock.table.writing.planner import Plan, hooks_of
from tablestock.table.writing.sending import MAX_WRITES, Request
from tablestock.table.writing.transactions import has_children
from tablestock.table.writing.writes import deletion

# On a marked row: the tokens of the deletes that have reached it.
DELETES = "ts_deletes"
# Progress is saved after this many entities, which even a short deadline has time for.
_GROUP = 10
_CHECKING, _UNDOING, _REMOVING = "checking", "undoing", "removing"
_CONTENT = "content"


def delete(entity: Entity) -> None:
    # A new link moves its target's version, so links alone need no mark.
    if not has_children(type(entity)) and all(it.is_link for it in pointing_at(type(entity))):
        dependants.check_unprotected(entity, lambda _: False)
        _remove(entity)
    else:
        _Cascade(entity).run()


class _Progress(NamedTuple):
    token: str
    stage: str = _CHECKING
    # How many groups of marked entities are listed, and how many of those have been checked.
    # The first group is the root alone.
    groups: int = 1
    checked: int = 0
    refusal: str = ""
    # How many writes of the group that is being checked have had their hooks tried.
    tried: int = 0


class _Overtaken(Exception):
    """Someone else has moved this delete on, or has changed one of its rows."""


class _Cascade:
    def __init__(self, root: Entity) -> None:
        self._root = root
        self._partition = f"{DERIVED}#DELETE#{digest(ascii((root.key.tag, root.ids)))}"
        self._progress = self._stored()

    def run(self) -> None:
        root = self._root
        if self._progress and not any(map(self._reached, self._group(0))):
            # Another program has replaced the root, whose dependants nobody asked to delete.
            self._save(self._progress._replace(stage=_UNDOING, refusal=""))
        if not (self._progress or root.deleting):
            # Asked before the mark as well, so that an entity in use is not blocked for a moment.
            dependants.check_unprotected(root, lambda _: False)
        try:
            while retrying(self._step_or_catch_up, f"the {root.noun()} “{root}”", on=_Overtaken):
                pass
        except (Misconfigured, NeedsUpgrade):
            raise
        except Unavailable as error:
            raise Unavailable(
                f"The {root.noun()} “{root}” is only partly deleted. Delete it again to finish."
            ) from error

    def _step_or_catch_up(self) -> bool:
        try:
            return self._step()
        except _Overtaken:
            self._progress = self._stored()
            if self._progress is None and not self._group(0):
                return False
            raise

    def _step(self) -> bool:
        """Gives whether there is more to do."""
        if (progress := self._progress) is None:
            self._begin()
        elif progress.stage == _CHECKING:
            self._check(progress)
        elif progress.stage == _UNDOING:
            self._undo(progress)
        else:
            return self._remove_last(progress)
        return True

    def _begin(self) -> None:
        progress, write = _Progress(secrets.token_hex(8)), deletion(self._root)
        mark = _mark(self._root, progress.token, write.condition)
        mark.refused = write.refusal
        self._save(progress, mark)
        # An index that other code has just stopped keeping must not be relied on.
        record.stored()

    def _check(self, progress: _Progress) -> None:
        found: dict[Address, Dependant] = {}

        def reached(entity: Entity) -> bool:
            return entity.row_key in found or self._reached(entity)

        owners = self._group(progress.checked)
        for owner in owners:
            try:
                dependants.check_unprotected(owner, reached)
            except (InUse, NeedsUpgrade) as error:
                self._refuse(progress, error)
                return
            for branch in dependants.branches(owner):
                if not reached(branch.entity):
                    found[branch.entity.row_key] = branch
                if len(found) == _GROUP:
                    progress = self._list(progress, found.values())
                    found.clear()
        # A hook that raises refuses the delete, so each is tried while nothing is gone yet.
        for batch in batches(islice(_hooked(owners), progress.tried, None), MAX_WRITES):
            if objection := _objection(batch):
                self._refuse(progress, objection)
                return
            if len(batch) == MAX_WRITES:
                self._save(progress := progress._replace(tried=progress.tried + MAX_WRITES))
        progress = progress._replace(checked=progress.checked + 1, tried=0)
        if found:
            self._list(progress, found.values())
        else:
            done = progress.checked == progress.groups
            self._save(progress._replace(stage=_REMOVING if done else _CHECKING))

    def _list(self, progress: _Progress, found: Iterable[Dependant]) -> _Progress:
        marks, members = [], []
        for entity, index in found:
            assert index is not None
            marks.append(_mark(entity, progress.token, as_read(entity, [index.attribute])))
            members.append((entity.key.tag, entity.ids))
        longer = progress._replace(groups=progress.groups + 1)
        self._save(longer, self._put(progress.groups, members), *marks)
        return longer

    def _refuse(self, progress: _Progress, error: Exception) -> None:
        refusal = _reason(self._root, error) if isinstance(error, InUse) else ""
        self._save(progress._replace(stage=_UNDOING, refusal=refusal))
        if not refusal:
            while self._progress:
                self._undo(self._progress)
            raise error

    def _undo(self, progress: _Progress) -> None:
        last = progress.groups - 1
        unmarks = [_unmark(it, progress.token) for it in self._group(last) if self._reached(it)]
        if last:
            self._save(progress._replace(groups=last), self._forget(last), *unmarks)
            return
        self._save(None, *unmarks)
        if progress.refusal:
            raise InUse(type(self._root), self._root.ids, self._root, progress.refusal)

    def _remove_last(self, progress: _Progress) -> bool:
        last = progress.groups - 1
        owners = [owner for owner in self._group(last) if self._reached(owner)][::-1]
        leaves = (leaf for owner in owners for leaf in dependants.leaves(owner))
        # There is no need to let go of an owner for one that is about to go itself.
        _write_all(leaf for leaf in leaves if not self._reached(leaf.entity))
        if last:
            _write_all(map(Dependant, owners))
            self._save(progress._replace(groups=last), self._forget(last))
        elif owners:
            self._remove_root(owners[0])
        else:
            self._save(None)
        return bool(last)

    def _remove_root(self, root: Entity) -> None:
        try:
            _remove(root, self._saving(None))
        except (Conflict, NotFound) as error:
            # Its version moves when its last links go.
            if (error.entity_type, error.ids) == (type(root), root.ids):
                raise _Overtaken from error
            raise

    def _reached(self, entity: Entity) -> bool:
        return self._progress is not None and self._progress.token in _tokens(entity)

    def _group(self, number: int) -> list[Entity]:
        """Those of its entities that exist, as they are now."""
        types = {kind.key.tag: kind for kind in kept_types()}
        members = self._read(number) or () if number else [(self._root.key.tag, self._root.ids)]
        wanted = {types[tag].key.address(*ids): types[tag] for tag, ids in members}
        stored = rows.get_many(wanted)
        found = (kind.from_item(stored[at]) for at, kind in wanted.items() if at in stored)
        return [entity for entity in found if entity]

    # The partition holds the progress at number 0, and then each group at its own.

    def _address(self, number: int) -> Address:
        return Address(self._partition, str(number))

    def _read(self, number: int) -> Any:
        row = rows.get(self._address(number))
        return json.loads(row[_CONTENT]["S"]) if row else None

    def _put(self, number: int, content: Sequence[object]) -> Request:
        at = self._address(number)
        return Request("Put", at, None, key_item(at) | {_CONTENT: {"S": json.dumps(content)}})

    def _forget(self, number: int) -> Request:
        return Request("Delete", self._address(number))

    def _stored(self) -> _Progress | None:
        content = self._read(0)
        return _Progress(*content) if content else None

    def _saving(self, progress: _Progress | None) -> Request:
        request, path = self._put(0, progress) if progress else self._forget(0), Path([_CONTENT])
        before = self._progress
        request.condition = path == json.dumps(before) if before else path.does_not_exist()
        request.refused = _overtaken
        return request

    def _save(self, progress: _Progress | None, *requests: Request) -> None:
        Plan(rows=[self._saving(progress), *requests]).commit()
        self._progress = progress


def _hooked(owners: Iterable[Entity]) -> Iterator[Dependant]:
    """Those of these owners and their leaves whose types have hooks."""
    for owner in owners:
        referring = (index.entity_type for index in pointing_at(type(owner)))
        below = any(map(hooks_of, [*dependants.types_going_with(type(owner)), *referring]))
        found = chain([Dependant(owner)], dependants.leaves(owner) if below else ())
        yield from (it for it in found if hooks_of(type(it.entity)))


def _objection(batch: Iterable[Dependant]) -> Exception | None:
    """What a hook raises for one of these writes. Nothing is sent."""
    try:
        for dependant in batch:
            Plan(dependant.write())
    except Exception as error:
        if isinstance(error, Unavailable) and not isinstance(error, NeedsUpgrade):
            raise
        return error
    return None


def _overtaken(_: object) -> None:
    raise _Overtaken


def _reason(root: Entity, error: InUse) -> str:
    if (error.entity_type, error.ids) == (type(root), root.ids):
        return error.reason
    return f"still has the {error.entity_type.noun()} “{error.current}”, which {error.reason}"


def _tokens(entity: Entity) -> list[str]:
    return list(entity._item.get(DELETES, {}).get("SS", ()))


def _mark(entity: Entity, token: str, condition: Condition) -> Request:
    """The version stays, so that a refused delete makes no open form stale."""
    actions = [Entity.deleting.set(True), Path([DELETES]).add({"SS": [token]})]
    return Request("Update", entity.row_key, condition, actions=actions, refused=_overtaken)


def _unmark(entity: Entity, token: str) -> Request:
    path = Path([DELETES])
    others = len(_tokens(entity)) > 1
    actions = (
        [path.delete({"SS": [token]})] if others else [path.remove(), Entity.deleting.remove()]
    )
    same = path == entity._item[DELETES]
    return Request("Update", entity.row_key, same, actions=actions, refused=_overtaken)


def _write_all(found: Iterable[Dependant]) -> None:
    for dependant, error in commit_each(_distinct(found), lambda it: Plan(it.write())):
        if error:
            entity = dependant.entity
            retrying(partial(_write_alone, dependant), f"the {entity.noun()} “{entity}”")


def _distinct(found: Iterable[Dependant]) -> Iterator[Dependant]:
    """Two references can lead to one row, which a transaction may not hold twice."""
    for batch in batches(found, MAX_WRITES):
        going = {it.entity.row_key: it for it in batch if not it.stays}
        yield from going.values()
        yield from (it for it in batch if it.entity.row_key not in going)


def _write_alone(dependant: Dependant) -> None:
    """It may have been edited, moved or deleted since it was listed."""
    if not (now := dependant.read_again()):
        return
    try:
        if now.stays:
            Plan(now.write()).commit()
        else:
            _remove(now.entity)
    except NotFound as error:
        if (error.entity_type, error.ids) != (type(now.entity), now.entity.ids):
            raise
        raise Conflict(error.entity_type, error.ids) from error


def _remove(entity: Entity, *also: Request) -> None:
    plan = Plan(deletion(entity), rows=also)
    # Edits and upgrades can give an entity more entries than one transaction holds. Those go
    # afterwards; any that are left point to nothing, so reads drop them and an upgrade clears them.
    rest = plan.shed_entries()
    plan.commit()
    still_gone = Request("ConditionCheck", entity.row_key, entity.key.table.absent)
    still_gone.refused = lambda _: Conflict(type(entity), entity.ids)
    # If it has been created again, some of them may be the new one's.
    with suppress(Conflict):
        for batch in batches(rest, MAX_WRITES - 1):
            Plan(rows=[still_gone, *batch]).commit()
