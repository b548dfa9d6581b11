"""Cursors that cannot be read or made up.

A plain cursor spells out the last row that was read, which may be one that the page hid.
"""

import hashlib
from dataclasses import replace

from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Page, T

_TAG_SIZE = 16


def sealed(page: Page[T]) -> Page[T]:
    return replace(
        page,
        next_cursor=page.next_cursor and _seal(page.next_cursor.encode()),
        previous_cursor=page.previous_cursor and _seal(page.previous_cursor.encode()),
    )


def unsealed(cursor: str | None) -> str | None:
    if not cursor:
        return None
    try:
        data = urlsafe_base64_decode(cursor)
    except ValueError:
        data = b""
    plain = _masked(data[_TAG_SIZE:], data[:_TAG_SIZE])
    if not constant_time_compare(_seal(plain), cursor):
        raise Invalid("The cursor in this link is damaged or old. Start again from the first page.")
    return plain.decode()


def _seal(plain: bytes) -> str:
    # The tag doubles as the nonce, as in the SIV mode, so no two cursors share a mask.
    tag = _keyed("tag", plain)[:_TAG_SIZE]
    return urlsafe_base64_encode(tag + _masked(plain, tag))


def _masked(data: bytes, tag: bytes) -> bytes:
    mask = hashlib.shake_256(_keyed("mask", tag)).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, mask, strict=True))


def _keyed(purpose: str, data: bytes) -> bytes:
    return salted_hmac(f"tablestock:cursor:{purpose}", data, algorithm="sha256").digest()
