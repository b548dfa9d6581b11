"""Keeping a form that could not be taken, until its sender has signed in."""

import hashlib
import json
import re
import secrets
import time
from typing import NamedTuple, Self

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.http import escape_leading_slashes
from django.utils.text import capfirst

from accounts.entities import HeldForm, held_forms
from tablestock.auth import Throttle, TooManyAttempts

COOKIE = "held_forms"
SECONDS = 3600
HELD_AT_ADDRESS = 30

# A form's own bookkeeping, which is sent again but would mean nothing to its sender.
_OWN_NAME = re.compile(r"stamp|next|initial-.*")
_OWN_VALUE = re.compile(r"(?=.*\d)[\w.:-]{16,}", re.ASCII)


class SentForm(NamedTuple):
    path: str
    values: list[tuple[str, str]]
    # Names alone: neither a password nor a file is kept.
    passwords: list[str]
    files: list[str]

    @classmethod
    def of(cls, request: HttpRequest) -> Self:
        sent = [(name, value) for name, values in request.POST.lists() for value in values]
        sent = [field for field in sent if field[0] != "csrfmiddlewaretoken"]
        return cls(
            escape_leading_slashes(request.get_full_path()),
            [(name, value) for name, value in sent if "password" not in name],
            [name for name, value in sent if "password" in name and value],
            [file.name or "" for _, files in request.FILES.lists() for file in files],
        )

    @property
    def typed(self) -> list[tuple[str, str]]:
        return [
            (_label(name), value)
            for name, value in self.values
            if value and not (_OWN_NAME.fullmatch(name) or _OWN_VALUE.fullmatch(value))
        ]

    @property
    def password_labels(self) -> list[tuple[str, str]]:
        return [(name, _label(name.replace("2", " again").rstrip("1"))) for name in self.passwords]


def _label(name: str) -> str:
    return str(capfirst(re.sub("[-_]", " ", name)))


def hold(request: HttpRequest, response: HttpResponse) -> str:
    """The name under which this browser alone can have the form back, or "" if it is not kept."""
    form = SentForm.of(request)
    sent = json.dumps(form, ensure_ascii=False)
    if not form.values or len(sent.encode()) > HeldForm.sent.max_length:
        return ""
    try:
        Throttle.for_address(request, "held form", HELD_AT_ADDRESS).count()
    except TooManyAttempts:
        return ""
    # Without the cookie, a link to a form that a stranger had sent would be a way round CSRF.
    secret, name = request.COOKIES.get(COOKIE) or secrets.token_hex(16), secrets.token_hex(8)
    expires_at = int(time.time()) + SECONDS
    held_forms.create(HeldForm(id=_row_id(secret, name), sent=sent, expires_at=expires_at))
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, secret, SECONDS, secure=secure, httponly=True, samesite="Lax")
    return name


def held(request: HttpRequest, name: str) -> SentForm | None:
    row = held_forms.get_or_none(_row_id(request.COOKIES.get(COOKIE, ""), name))
    return SentForm(*json.loads(row.sent)) if row and row.expires_at > time.time() else None


def let_go(request: HttpRequest, response: HttpResponse) -> None:
    if COOKIE in request.COOKIES:
        response.delete_cookie(COOKIE)


def _row_id(secret: str, name: str) -> str:
    return hashlib.sha256(ascii((secret, name)).encode()).hexdigest()
