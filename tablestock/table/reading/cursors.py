"""Opaque positions in a list."""

import base64
import hashlib
import json
from typing import NamedTuple

from tablestock.table.errors import Invalid
from tablestock.table.schema.keys import Address

_DIGEST_SIZE = 6


class Position(NamedTuple):
    edge: Address
    backwards: bool


def _digest(payload: bytes, query: object) -> bytes:
    # Not a secret: the query comes from the code, so a forged cursor can only move within it.
    return hashlib.blake2b(payload + repr(query).encode(), digest_size=_DIGEST_SIZE).digest()


def encode(position: Position, query: object) -> str:
    payload = json.dumps([*position.edge, int(position.backwards)], ensure_ascii=False).encode()
    return base64.urlsafe_b64encode(_digest(payload, query) + payload).decode().rstrip("=")


def decode(cursor: str, query: object) -> Position:
    try:
        pk, sk, backwards = json.loads(base64.urlsafe_b64decode(cursor + "==")[_DIGEST_SIZE:])
        position = Position(Address(str(pk), str(sk)), bool(backwards))
        if encode(position, query) == cursor:
            return position
    except (ValueError, TypeError, RecursionError):
        pass
    raise Invalid(
        "The cursor in this link is damaged or belongs to another list. "
        "Start again from the first page."
    )
