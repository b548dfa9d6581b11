"""Loading raw items: all are checked first, and every write is conditional."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from tablestock.backup import overwriting
from tablestock.backup.exporting import is_left_out, to_json
from tablestock.sheets.problems import BadFile, counted, listed, quoted
from tablestock.sheets.progress import Track, untracked
from tablestock.sheets.spool import Spool
from tablestock.table.errors import Conflict, Refused
from tablestock.table.schema.entities import Entity, Item, address_of, is_derived, recognise
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.transport.connection import current_table
from tablestock.table.upgrading import record
from tablestock.table.upgrading.record import is_upgraded
from tablestock.table.upgrading.running import upgrade_table
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import MAX_WRITES, Request
from tablestock.table.writing.writes import ABSENT, VERSION, Write

# Of DynamoDB's 4 MB, leaving room for the conditions.
TRANSACTION_SIZE = 3 * 2**20
EXAMPLES = 5


@dataclass
class Restored:
    created: int = 0
    replaced: int = 0
    unchanged: int = 0
    left_out: int = 0
    # For each guarded attribute, on how many rows the stored value was kept over the file's.
    kept: Counter[str] = field(default_factory=Counter)
    # Whether the table held rows besides the file's own.
    merged: bool = False
    # What keeps the upgrade that follows from finishing.
    blocked: list[str] = field(default_factory=list)

    @property
    def items(self) -> int:
        return self.created + self.replaced + self.unchanged


def import_items(
    items: Iterable[Item], *, overwrite: bool, dry_run: bool, track: Track = untracked
) -> Restored:
    result = Restored()
    spool = Spool[Item]()
    addresses = _collect(track(items, "Checking"), spool, result)
    empty = current_table().is_empty()
    if not empty:
        result.merged = any(
            hash(address_of(row)) not in addresses and not is_left_out(row) for row in rows.scan()
        )
        if not overwrite:
            _refuse_differences(track(spool, "Comparing"))
    # A table in use that its operator has not upgraded is left for them to upgrade.
    upgrading = not dry_run and (not result.merged or is_upgraded())
    loader = _Loader(result, overwrite, dry_run)
    if upgrading:
        record.record(lambda marks: {t: m for t, m in marks.items() if not t.startswith("##")})
    for batch in _batches(track(spool, "Comparing" if dry_run else "Importing")):
        stored = {} if empty else rows.get_many(map(address_of, batch))
        loader.store([(item, stored.get(address_of(item))) for item in batch])
    if upgrading:
        # The file may be from an earlier release, and lacks the short-lived rows that were counted.
        result.blocked = upgrade_table(track=track).obstacles.examples
    return result


def _collect(items: Iterable[Item], spool: Spool[Item], result: Restored) -> dict[int, int]:
    """Spool each item once. A model may list the same one under several facets."""
    seen: dict[int, int] = {}
    for item in items:
        key, content = hash(address_of(item)), hash(overwriting.comparable({"M": item}))
        if is_left_out(item):
            result.left_out += not is_derived(item)
        elif key not in seen:
            seen[key] = content
            spool.append(item)
        elif seen[key] != content:
            raise BadFile(f"Two different items have the key {_key(item)}. Remove one.")
    return seen


def _refuse_differences(items: Iterable[Item]) -> None:
    count, examples = 0, list[str]()
    for batch in _batches(items):
        stored = rows.get_many(map(address_of, batch))
        for item in batch:
            if names := overwriting.differences(item, stored.get(address_of(item), item)):
                count += 1
                if count <= EXAMPLES:
                    examples.append(f"  {_key(item)} differs in {listed(sorted(names), 5)}")
    if count:
        advice = "Restore into an empty table, or pass --overwrite to replace what may be replaced."
        summary = f"The table holds other content for {counted(count, 'item')} of the file:"
        raise BadFile("\n".join([summary, *examples, f"Nothing was written. {advice}"]))


class _Change(NamedTuple):
    item: Item
    stored: Item | None
    # What to write, if anything.
    new: Item | None


@dataclass
class _Loader:
    result: Restored
    overwrite: bool
    dry_run: bool

    def store(self, pairs: list[tuple[Item, Item | None]]) -> None:
        changes = [_Change(item, stored, self._new_row(item, stored)) for item, stored in pairs]
        for change, error in commit_each(changes, self._plan):
            if isinstance(error, Refused):
                retrying(partial(self._store_alone, change.item), _key(change.item), on=Refused)
            elif error:
                raise error
            else:
                self._count(change)

    def _store_alone(self, item: Item) -> None:
        """Alone, a row that is being written all the time is exposed only for a moment."""
        stored = rows.get(address_of(item))
        change = _Change(item, stored, self._new_row(item, stored))
        self._plan(change).commit()
        self._count(change)

    def _new_row(self, item: Item, stored: Item | None) -> Item | None:
        if stored is None:
            return item
        if not overwriting.differences(item, stored):
            return None
        if not self.overwrite:
            raise BadFile(
                f"Someone else wrote {_key(item)} during the import, which stopped there. "
                "Restore into a table that is not in use, or pass --overwrite."
            )
        return overwriting.replacement(item, stored)

    def _plan(self, change: _Change) -> Plan:
        _, stored, new = change
        if new is None or self.dry_run:
            return Plan()
        condition = overwriting.as_read(stored) if stored else ABSENT
        if (entity := recognise(new)) is None:
            request = Request("Put", address_of(new), condition, new)
            request.refused = lambda _: Conflict(Entity, request.address)
            return Plan(rows=[request])
        write = Write("Put", type(entity), entity.ids, condition, item=new, verbatim=True)
        if stored:
            write.seen, write.expects = entity.from_item(stored), [VERSION]
        return Plan(write)

    def _count(self, change: _Change) -> None:
        item, stored, new = change
        self.result.created += stored is None
        self.result.replaced += bool(stored and new)
        self.result.unchanged += new is None
        if stored and (names := overwriting.differences(item, stored)):
            self.result.kept.update(names & overwriting.guarded_names(stored))


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    size = 0
    for item in items:
        length = len(to_json(item))
        if batch and (len(batch) == MAX_WRITES or size + length > TRANSACTION_SIZE):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += length
    if batch:
        yield batch


def _key(item: Item) -> str:
    return " / ".join(map(quoted, address_of(item)))
