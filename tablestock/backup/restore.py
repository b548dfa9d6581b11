"""Loading raw items: all are checked first, and every write is conditional."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from tablestock.backup import overwriting
from tablestock.backup.exporting import is_transient
from tablestock.backup.item_files import to_json
from tablestock.sheets import limits
from tablestock.sheets.problems import BadFile, counted, listed, quoted
from tablestock.sheets.progress import Track, untracked
from tablestock.sheets.spool import Spool
from tablestock.table import rows
from tablestock.table.connection import current_table
from tablestock.table.entity import Item, address_of
from tablestock.table.faults import ConditionFailed
from tablestock.table.retries import tries
from tablestock.table.writes import MAX_WRITES

TRANSACTION_SIZE = 3 * limits.MB  # of DynamoDB's 4, leaving room for the conditions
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

    @property
    def items(self) -> int:
        return self.created + self.replaced + self.unchanged


def import_items(
    items: Iterable[Item], *, overwrite: bool, dry_run: bool, track: Track = untracked
) -> Restored:
    result = Restored()
    with Spool[Item]() as spool:
        addresses = _collect(track(items, "Checking"), spool, result)
        empty = rows.is_empty()
        if not empty:
            result.merged = any(
                hash(address_of(row)) not in addresses and not is_transient(row)
                for row in rows.scan()
            )
            if not overwrite:
                _refuse_differences(track(spool, "Comparing"))
        for batch in _batches(track(spool, "Comparing" if dry_run else "Importing")):
            stored = {} if empty else rows.get_many(map(address_of, batch))
            pairs = [(item, stored.get(address_of(item))) for item in batch]
            try:
                _store(pairs, result, overwrite, dry_run)
            except ConditionFailed:
                # Alone, a row that is being written all the time is exposed only for a moment.
                for item in batch:
                    _store_alone(item, result, overwrite)
    return result


def _collect(items: Iterable[Item], spool: Spool[Item], result: Restored) -> dict[int, int]:
    """Spool each item once. A model may list the same one under several facets."""
    seen: dict[int, int] = {}
    for item in items:
        key, content = hash(address_of(item)), hash(overwriting.comparable({"M": item}))
        if is_transient(item):
            result.left_out += 1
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


def _store_alone(item: Item, result: Restored, overwrite: bool) -> None:
    table = current_table()
    for _ in tries(table.settings.deadline):
        with suppress(ConditionFailed):
            return _store([(item, rows.get(address_of(item)))], result, overwrite, dry_run=False)
    raise table.unavailable(f"the row {_key(item)} keeps changing")


def _store(
    pairs: list[tuple[Item, Item | None]], result: Restored, overwrite: bool, dry_run: bool
) -> None:
    table = current_table()
    puts, kept, created = [], Counter[str](), 0
    for item, stored in pairs:
        new: Item | None = item
        if stored is None:
            created += 1
        elif not (names := overwriting.differences(item, stored)):
            new = None
        elif overwrite:
            kept.update(names & overwriting.guarded_names(stored))
            new = overwriting.replacement(item, stored)
        else:
            raise BadFile(
                f"Someone else wrote {_key(item)} during the import, which stopped there. "
                "Restore into a table that is not in use, or pass --overwrite."
            )
        if new:
            puts.append(
                {"Put": {"TableName": table.name, "Item": new, **overwriting.condition(stored)}}
            )
    if puts and not dry_run:
        token = secrets.token_hex(12)
        table.call("TransactWriteItems", TransactItems=puts, ClientRequestToken=token)
    result.created += created
    result.replaced += len(puts) - created
    result.unchanged += len(pairs) - len(puts)
    result.kept += kept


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
