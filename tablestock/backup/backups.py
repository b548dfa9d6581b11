"""The whole table, as one line of DynamoDB JSON for each item, between two lines that seal it."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from tablestock.sheets.outputs import private_file
from tablestock.sheets.problems import BadFile, counted
from tablestock.sheets.progress import Track, untracked
from tablestock.table.errors import Unavailable
from tablestock.table.schema.entities import (
    address_of,
    has_expired,
    is_derived,
    key_item,
    recognise,
)
from tablestock.table.schema.fields.documents import canonical
from tablestock.table.schema.keys import DERIVED
from tablestock.table.schema.tables import Address, Item
from tablestock.table.transport import rows
from tablestock.table.transport.connection import current_table
from tablestock.table.upgrading import record

# Derived rows, so that any release passes over them.
FIRST_LINE, LAST_LINE = Address(DERIVED, "BACKUP"), Address(DERIVED, "BACKUP#END")
_SCANS = 3
_DIGEST_BYTES = 16


def digest_of(item: Item) -> int:
    """The same for items that DynamoDB holds equal, however a file spells them."""
    text = ascii(canonical({"M": item}))
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=_DIGEST_BYTES).digest())


@dataclass
class Contents:
    """How many items there are, and a digest of them that does not depend on their order."""

    count: int = 0
    digest: int = 0

    def add(self, digest: int, count: int = 1) -> None:
        self.count += count
        self.digest = (self.digest + digest) % 256**_DIGEST_BYTES


class Seal:
    """Holds the items of a file to what its first and last lines promise, if it has those."""

    def __init__(self) -> None:
        self.found = Contents()
        self.is_backup = False
        self._promised = Contents()
        self._unclosed = 0

    def see(self, row: Item) -> None:
        """Take in a derived row."""
        try:
            if address_of(row) == FIRST_LINE:
                self.is_backup, self._unclosed = True, self._unclosed + 1
                if (layout := int(row["layout"]["N"])) > record.LAYOUT:
                    raise BadFile(f"The backup is in layout {layout}. Use a newer Tablestock.")
            elif address_of(row) == LAST_LINE:
                self.is_backup, self._unclosed = True, self._unclosed - 1
                self._promised.add(int(row["digest"]["S"], 16), int(row["items"]["N"]))
        except (KeyError, ValueError):
            raise BadFile("The backup's first or last line is damaged. Copy it again.") from None

    def check(self) -> None:
        found, promised = counted(self.found.count, "item"), self._promised
        if self._unclosed > 0:
            fault = f"is cut short: it ends after {found}"
        elif not self.is_backup or promised == self.found:
            return
        elif promised.count != self.found.count:
            fault = f"holds {found}, but was made with {promised.count:,}"
        else:
            fault = "has been changed since it was made"
        raise BadFile(
            f"The backup {fault}. Nothing was written. Copy the whole file again. If you edited "
            f"it on purpose, remove the lines whose PK is {DERIVED}."
        )


def to_json(item: Item) -> str:
    """One line of a backup. ASCII, so that no tool on the way can split or recode it."""
    return json.dumps(
        {"Item": item}, separators=(",", ":"), default=lambda raw: base64.b64encode(raw).decode()
    )


def is_left_out(item: Item) -> bool:
    """Whether a row is short-lived, or is derived again when its entity is restored."""
    entity = recognise(item)
    return has_expired(entity) or not entity.in_backups if entity else is_derived(item)


def export_items(path: Path, track: Track = untracked) -> int:
    table, earlier = current_table(), None
    # A backup is what one wants before an upgrade, so it does not start one.
    with private_file(path) as file, record.mending(), table.snapshot():
        for _ in range(_SCANS):
            record.refuse_half_restored(now := record.stored())
            contents = Contents()
            file.seek(0)
            file.truncate()
            for item in _sealed(track(rows.scan(), "Exporting"), contents, now.layout):
                file.write(f"{to_json(item)}\n".encode())
            # A Scan on AWS is no snapshot, but two that agree show the moment between them.
            if table.embedded or contents == earlier:
                return contents.count
            earlier = contents
        raise Unavailable(
            "The table kept changing while it was read, so a backup might not add up and none was "
            "written. Stop what writes to it, and run export_items again."
        )


def _sealed(items: Iterable[Item], contents: Contents, layout: int) -> Iterator[Item]:
    yield key_item(FIRST_LINE) | {"layout": {"N": str(layout)}}
    for item in items:
        if not is_left_out(item):
            contents.add(digest_of(item))
            yield item
    promise: Item = {"items": {"N": str(contents.count)}, "digest": {"S": f"{contents.digest:x}"}}
    yield key_item(LAST_LINE) | promise
