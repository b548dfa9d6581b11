"""The entities in an event of a DynamoDB stream."""

import re
from collections.abc import Mapping
from typing import Any

from tablestock.table.errors import Misconfigured
from tablestock.table.schema.entities import Entity, recognise
from tablestock.table.schema.tables import table_named
from tablestock.table.transport.protocol import decode, encode


def from_stream(event: Mapping[str, Any]) -> list[tuple[Entity | None, Entity | None]]:
    """The old and the new entity of each record that Lambda was given, in order.

    The old one is `None` for a create, and the new one for a delete. Rows of no declared type,
    such as index entries, are left out.
    """
    changes = []
    for record in event["Records"]:
        name = re.search(r":table/([^/]+)", record.get("eventSourceARN", ""))
        table = table_named(name[1] if name else "")
        # An event has bytes as base64, as a reply has.
        images = decode(encode(record["dynamodb"]))
        if images.get("StreamViewType", "NEW_AND_OLD_IMAGES") != "NEW_AND_OLD_IMAGES":
            raise Misconfigured(
                f"The stream gives {images['StreamViewType']}, so an update would look like a "
                "create or a delete. Use a stream whose view type is NEW_AND_OLD_IMAGES."
            )
        old, new = (
            recognise(row, table)
            if row and all(table.text_of(it, row) for it in table.keys)
            else None
            for row in (images.get("OldImage"), images.get("NewImage"))
        )
        # Marking a row for deletion is no change to it.
        if (old or new) and not (old and new and (old.deleting or new.deleting)):
            changes.append((old, new))
    return changes
