"""Loading raw items: all are checked first, and every write is conditional."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from tablestock.backup import overwrites
from tablestock.backup.backups import Seal, digest_of, is_left_out, to_json
from tablestock.sheets.problems import BadFile, counted, listed, quoted
from tablestock.sheets.progress import Track, untracked
from tablestock.sheets.spool import Spool
from tablestock.table.batching import batches
from tablestock.table.errors import Conflict, Refused, TooLarge
from tablestock.table.schema.entities import Entity, address_of, is_derived, recognise
from tablestock.table.schema.tables import Item
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.upgrading import marks, record, running
from tablestock.table.upgrading.steps import Upgrade
from tablestock.table.writing.bulk import commit_each
from tablestock.table.writing.deletes import DELETES
from tablestock.table.writing.planner import Plan
from tablestock.table.writing.sending import MAX_WRITES, Request
from tablestock.table.writing.writes import ABSENT, VERSION, Write

# Of DynamoDB's 4 MB, leaving room for the conditions.
TRANSACTION_SIZE = 3 * 2**20
EXAMPLES = 5
_LOADING, _UPGRADING = "loading", "upgrading"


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


class Ledger(NamedTuple):
    """Types whose rows add up only together, such as products and their orders."""

    # A table is in use if it has rows of these that the file lacks, or other guarded values.
    # With none, any row counts.
    balances: Collection[type[Entity]] = ()
    # No row of these may be added to a table in use.
    entries: Collection[type[Entity]] = ()


@dataclass
class _Survey:
    """How a table differs from a file. `Entity` stands for the rows of no declared type."""

    lacks: set[type[Entity]] = field(default_factory=set)
    has_others: set[type[Entity]] = field(default_factory=set)
    has_moved: set[type[Entity]] = field(default_factory=set)
    overlaps: bool = False
    differing: int = 0
    examples: list[str] = field(default_factory=list)

    def in_use(self, ledger: Ledger) -> bool:
        found = self.has_others | self.has_moved
        return bool(found.intersection(ledger.balances or found))


def import_items(
    items: Iterable[Item],
    *,
    overwrite: bool,
    dry_run: bool,
    ledger: Ledger = Ledger(),  # noqa: B008
    track: Track = untracked,
) -> Restored:
    result, spool, seal = Restored(), Spool[Item](), Seal()
    addresses = _collect(track(items, "Checking"), spool, seal, result)
    file = f"{seal.found.digest:x}"
    with record.mending():
        record.refuse_newer(before := record.stored())
        stage, _, unfinished = before.restoring.partition(" ")
        if stage and unfinished != file:
            raise BadFile(
                "A restore of another file into this table has not finished. Run import_items "
                "with that file again, or restore this one into an empty table."
            )
        if stage == _UPGRADING:
            # The upgrade has changed some of the rows, so they can no longer be compared.
            result.unchanged = len(addresses)
        else:
            survey = _survey(spool, addresses, track)
            if not stage:
                _refuse_in_use(survey, ledger)
            if not overwrite:
                _refuse_differences(survey)
            result.merged = bool(survey.has_others)
            # A few items for a table in use are no restore, and must not stop its site.
            if survey.lacks and (seal.is_backup or not survey.in_use(ledger)) and not dry_run:
                stage = _enter(_LOADING, file, Entity in survey.lacks)
                record.outwait()
            _Loader(result, overwrite, dry_run).load(spool, survey.overlaps, track)
        # A table in use that its operator has not upgraded is left for them to upgrade.
        if not dry_run and (stage or not result.merged or record.is_upgraded()):
            if stage:
                _enter(_UPGRADING, file)
            # The file may be from an earlier release, and lacks the short-lived rows.
            result.blocked = running.run(Upgrade(), track).obstacles.examples
            record.change(lambda now: replace(now, restoring=""))
    return result


def _enter(stage: str, file: str, unknown_rows: bool = False) -> str:
    """From here until the end, nothing else can use the table."""
    wanted = marks.wanted()

    def reopens(tag: str, _: str) -> bool:
        # The rows may be older than the steps, and of types that only other code declares.
        return tag.startswith("##") or (unknown_rows and tag not in wanted)

    restoring = f"{stage} {file}"
    record.change(lambda now: replace(record.begun(now).without(reopens), restoring=restoring))
    return stage


def _collect(
    items: Iterable[Item], spool: Spool[Item], seal: Seal, result: Restored
) -> Collection[int]:
    """Spool each item once, and give its key's hash. A model may list one under several facets."""
    seen: dict[int, int] = {}
    for item in items:
        if is_derived(item):
            seal.see(item)
            continue
        key, content = hash(address_of(item)), digest_of(item)
        seal.found.add(content)
        if is_left_out(item):
            result.left_out += 1
        elif key not in seen:
            seen[key] = content
            # The progress of an unfinished delete is in no backup, so it will start afresh.
            spool.append({name: value for name, value in item.items() if name != DELETES})
        elif seen[key] != content:
            raise BadFile(f"Two different items have the key {_key(item)}. Remove one.")
    seal.check()
    return seen


def _survey(items: Iterable[Item], addresses: Collection[int], track: Track) -> _Survey:
    survey = _Survey()
    for row in rows.scan():
        if hash(address_of(row)) in addresses:
            survey.overlaps = True
        elif not is_left_out(row):
            survey.has_others.add(_type_of(row))
    for batch in _batches(track(items, "Comparing")):
        found = rows.get_many(map(address_of, batch)) if survey.overlaps else {}
        for item in batch:
            if (stored := found.get(address_of(item))) is None:
                survey.lacks.add(_type_of(item))
            elif names := overwrites.differences(item, stored):
                if _guarded_differences(item, stored):
                    survey.has_moved.add(_type_of(item))
                survey.differing += 1
                if survey.differing <= EXAMPLES:
                    survey.examples.append(f"  {_key(item)} differs in {listed(sorted(names), 5)}")
    return survey


def _type_of(item: Item) -> type[Entity]:
    return type(entity) if (entity := recognise(item)) else Entity


def _guarded_differences(item: Item, stored: Item) -> set[str]:
    return overwrites.differences(item, stored) & overwrites.guarded_names(stored)


def _refuse_in_use(survey: _Survey, ledger: Ledger) -> None:
    if survey.in_use(ledger) and (added := survey.lacks.intersection(ledger.entries)):
        nouns = " and ".join(sorted(f"{kind.noun()}s" for kind in added))
        raise BadFile(
            f"The table is in use, and the file has {nouns} that it lacks, which would not add up "
            "with what it holds. Nothing was written. Restore into an empty table."
        )


def _refuse_differences(survey: _Survey) -> None:
    if count := survey.differing:
        advice = "Restore into an empty table, or pass --overwrite to replace what may be replaced."
        summary = f"The table holds other content for {counted(count, 'item')} of the file:"
        raise BadFile("\n".join([summary, *survey.examples, f"Nothing was written. {advice}"]))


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

    def load(self, items: Iterable[Item], overlaps: bool, track: Track) -> None:
        for batch in _batches(track(items, "Counting" if self.dry_run else "Importing")):
            stored = rows.get_many(map(address_of, batch)) if overlaps else {}
            self._store([(item, stored.get(address_of(item))) for item in batch])

    def _store(self, pairs: list[tuple[Item, Item | None]]) -> None:
        changes = [_Change(item, stored, self._new_row(item, stored)) for item, stored in pairs]
        for change, error in commit_each(changes, self._plan):
            if isinstance(error, Refused | TooLarge):
                retrying(partial(self._store_alone, change.item), _key(change.item), on=Refused)
            elif error:
                raise error
            else:
                self._count(change)

    def _store_alone(self, item: Item) -> None:
        """Alone, a row that is being written all the time is exposed only for a moment."""
        stored = rows.get(address_of(item))
        change = _Change(item, stored, self._new_row(item, stored))
        plan = self._plan(change)
        # Edits can give an entity more entries than one transaction holds.
        rest = plan.shed_entries()
        plan.commit()
        for batch in batches(rest, MAX_WRITES):
            Plan(rows=batch).commit()
        self._count(change)

    def _new_row(self, item: Item, stored: Item | None) -> Item | None:
        if stored is None:
            return item
        if not overwrites.differences(item, stored):
            return None
        if not self.overwrite:
            raise BadFile(
                f"Someone else wrote {_key(item)} during the import, which stopped there. "
                "Restore into a table that is not in use, or pass --overwrite."
            )
        return overwrites.replacement(item, stored)

    def _plan(self, change: _Change) -> Plan:
        _, stored, new = change
        if new is None or self.dry_run:
            return Plan()
        condition = overwrites.as_read(stored) if stored else ABSENT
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
        if stored:
            self.result.kept.update(_guarded_differences(item, stored))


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
