"""Cursors that cannot be read or made up.

A plain cursor spells out the last row that was read, which may be one that the page hid.
"""

from dataclasses import replace

from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_decode, urlsafe_base64_encode
from nacl.exceptions import CryptoError
from nacl.secret import SecretBox

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Page, T

DAMAGED = "The cursor in this link is damaged or old. Start again from the first page."


def sealed(page: Page[T]) -> Page[T]:
    return replace(
        page,
        next_cursor=page.next_cursor and _seal(page.next_cursor),
        previous_cursor=page.previous_cursor and _seal(page.previous_cursor),
    )


def unsealed(cursor: str | None) -> str | None:
    try:
        return _box().decrypt(urlsafe_base64_decode(cursor)).decode() if cursor else None
    except (ValueError, CryptoError) as error:
        raise Invalid(DAMAGED) from error


def _seal(cursor: str) -> str:
    return urlsafe_base64_encode(_box().encrypt(cursor.encode()))


def _box() -> SecretBox:
    return SecretBox(salted_hmac("tablestock:cursor", "", algorithm="sha256").digest())
