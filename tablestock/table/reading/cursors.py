"""Positions in a list, encrypted: the last row read may be one that the page left out."""

import base64
import hashlib
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import orjson
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from tablestock.table.errors import Invalid
from tablestock.table.schema.tables import Address

# The first makes cursors, and any of them opens one. Without any, a cursor lasts for this process.
secret_keys: Callable[[], Sequence[str | bytes]] = tuple
_OWN_KEY = secrets.token_bytes(32)
# Padding hides the length of the key.
_BLOCK = 64


class Position(NamedTuple):
    # The texts of a row's keys: an `Address`, or more or fewer on another table.
    edge: Any
    backwards: bool


def keys_for(query: object) -> list[bytes]:
    """Each use has its own, so that one list's cursor does not open in another."""
    known = secret_keys() or [_OWN_KEY]
    return [hashlib.sha256(ascii(("cursor", secret, query)).encode()).digest() for secret in known]


def encode(position: Position, query: object) -> str:
    key = keys_for(query)[0]
    text = orjson.dumps([*position.edge, position.backwards])
    text += b" " * (-len(text) % _BLOCK)
    # Not random, so that one page always has the same links.
    nonce = hashlib.blake2b(text, key=key, digest_size=SecretBox.NONCE_SIZE).digest()
    return _as_text(SecretBox(key).encrypt(text, nonce))


def decode(cursor: str, query: object) -> Position:
    for key in keys_for(query):
        with suppress(ValueError, CryptoError):
            sealed = base64.urlsafe_b64decode(cursor + "==")
            *edge, backwards = orjson.loads(SecretBox(key).decrypt(sealed))
            if _as_text(sealed) == cursor:
                return Position(Address(*edge) if len(edge) == 2 else tuple(edge), backwards)
    raise Invalid(
        "The cursor in this link is damaged, old or from another list. "
        "Start again from the first page."
    )


def _as_text(sealed: bytes) -> str:
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")
