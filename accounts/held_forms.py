"""Keeping a form that could not be taken until its sender has signed in, and for them alone."""

import hashlib
import json
import re
import secrets
import time
from typing import NamedTuple, Self

from django import template
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaulttags import CsrfTokenNode
from django.utils.crypto import salted_hmac
from django.utils.html import format_html
from django.utils.http import escape_leading_slashes
from nacl.secret import SecretBox

from accounts.models import HeldForm, SignedIn, held_forms
from tablestock.auth import Throttle, TooManyAttempts

COOKIE = "held_forms"
SECONDS = 3600
HELD_AT_ADDRESS = 30
MAX_BYTES = 300_000
SENDER = "sender"

# The fields that their sender would know again, by the last word of their names.
_LABELS = {
    "name": "Name",
    "description": "Description",
    "price": "Price",
    "quantity": "Quantity",
    "address": "Address",
    "phone": "Phone",
    "email": "E-mail address",
    "note": "Note",
    "username": "Username",
}
_PASSWORDS = {
    "old_password": "Old password",
    "new_password1": "New password",
    "new_password2": "New password again",
    "password2": "Password again",
}
# All that a stranger's form may hold if it is to be shown, since any two strangers look alike.
_IMPERSONAL = re.compile(r"offer|next|username|remove|option|quantity.*")

# A builtin of the templates, in which this tag replaces Django's.
register = template.Library()


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Every form also says for whom its page was made."""
    token = CsrfTokenNode().render(context)
    if sender := _mark_of(getattr(context, "request", None)):
        return format_html('{}<input type="hidden" name="{}" value="{}">', token, SENDER, sender)
    return token


def _mark_of(request: HttpRequest | None) -> str:
    user = getattr(request, "user", None)
    if not isinstance(user, SignedIn):
        return ""
    return salted_hmac(SENDER, str(user.id), algorithm="sha256").hexdigest()[:32]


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
    def sender(self) -> str:
        return dict(self.values).get(SENDER, "")

    def may_be_shown(self, request: HttpRequest) -> bool:
        """In a shared browser, Back and reload send the last person's form again."""
        if self.sender:
            return self.sender == _mark_of(request)
        return all(_IMPERSONAL.fullmatch(name) for name, value in self.values if value)

    @property
    def typed(self) -> list[tuple[str, str]]:
        shown = ((name, value) for name, value in self.values if not name.startswith("initial-"))
        labelled = ((_LABELS.get(name.rpartition("-")[2]), value) for name, value in shown)
        return [(label, value) for label, value in labelled if label and value]

    @property
    def password_labels(self) -> list[tuple[str, str]]:
        return [(name, _PASSWORDS.get(name, "Password")) for name in self.passwords]


def hold(request: HttpRequest, response: HttpResponse) -> str:
    """The name under which this browser alone can have the form back, or "" if it is not kept."""
    form = SentForm.of(request)
    sent = json.dumps(form, ensure_ascii=False).encode()
    worth_keeping = any(name != SENDER for name, _ in form.values) and len(sent) <= MAX_BYTES
    if not (worth_keeping and (form.sender or form.may_be_shown(request))):
        return ""
    try:
        Throttle.for_address(request, "held form", HELD_AT_ADDRESS).count()
    except TooManyAttempts:
        return ""
    # Without the cookie, a link to a form that a stranger had sent would be a way round CSRF.
    secret, name = request.COOKIES.get(COOKIE) or secrets.token_hex(16), secrets.token_hex(8)
    id, box = _place(secret, name)
    expires_at = int(time.time()) + SECONDS
    held_forms.create(HeldForm(id=id, sealed=bytes(box.encrypt(sent)), expires_at=expires_at))
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(COOKIE, secret, SECONDS, secure=secure, httponly=True, samesite="Lax")
    return name


def held(request: HttpRequest, name: str) -> SentForm | None:
    id, box = _place(request.COOKIES.get(COOKIE, ""), name)
    row = held_forms.get_or_none(id)
    if not (row and row.sealed and row.expires_at > time.time()):
        return None
    form = SentForm(*json.loads(box.decrypt(row.sealed)))
    return form if form.may_be_shown(request) else None


def let_go(request: HttpRequest, response: HttpResponse) -> None:
    if COOKIE in request.COOKIES:
        response.delete_cookie(COOKIE)


def _place(secret: str, name: str) -> tuple[str, SecretBox]:
    """The row's ID and its key. The table lacks the key, so an erasure has nothing to miss."""
    digest = hashlib.sha512(ascii((secret, name)).encode()).digest()
    return digest[:32].hex(), SecretBox(digest[32:])
