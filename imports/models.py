"""Uploads wait in the table for a day, so that any server can take their next step."""

import base64
import json
import time
import zlib
from typing import Any

from ulid import ULID

from tablestock import Entity, Independents, Integer, Text, independent

LIFETIME = 24 * 3600
PIECE = 380_000  # characters, of the 400 KB that a row holds


class UploadRow(Entity):
    """A piece of something stored, or the record of how far an upload has come."""

    key = independent("#UPLOAD", listed=False)
    never_shown = True
    transient = True

    data: Text = Text(max_length=PIECE)
    expires_at: Integer = Integer()


upload_rows = Independents(UploadRow)


def new_row(id: str, data: str) -> UploadRow:
    return upload_rows.create(UploadRow(id=id, data=data, expires_at=int(time.time()) + LIFETIME))


def put(content: bytes) -> str:
    """Returns the name under which `get` finds it."""
    text, id = base64.b64encode(zlib.compress(content, 1)).decode(), ULID()
    starts = range(0, len(text), PIECE)
    for number, start in enumerate(starts):
        new_row(f"{id}/{number}", text[start : start + PIECE])
    return f"{id}/{len(starts)}"


def get(name: str) -> bytes:
    id, count = name.split("/")
    text = "".join(upload_rows.get(f"{id}/{number}").data for number in range(int(count)))
    return zlib.decompress(base64.b64decode(text))


def put_json(value: object) -> str:
    return put(json.dumps(value, default=str).encode())


def get_json(name: str) -> Any:
    return json.loads(get(name))
