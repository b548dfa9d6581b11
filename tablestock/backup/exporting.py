"""The whole table, as one line of DynamoDB JSON for each item."""

import base64
import json
from pathlib import Path

from tablestock.sheets.outputs import private_file
from tablestock.sheets.progress import Track, untracked
from tablestock.table.schema.entities import Item, is_derived, recognise
from tablestock.table.transport import rows
from tablestock.table.transport.connection import current_table


def to_json(item: Item) -> str:
    """One line of a backup. ASCII, so that no tool on the way can split or recode it."""
    return json.dumps(
        {"Item": item}, separators=(",", ":"), default=lambda raw: base64.b64encode(raw).decode()
    )


def is_left_out(item: Item) -> bool:
    """Whether a row is short-lived, or is derived again when its entity is restored."""
    return is_derived(item) or bool((entity := recognise(item)) and not entity.in_backups)


def export_items(path: Path, track: Track = untracked) -> int:
    count = 0
    with private_file(path) as file, current_table().snapshot():
        for item in track(rows.scan(), "Exporting"):
            if not is_left_out(item):
                file.write(f"{to_json(item)}\n".encode())
                count += 1
    return count
