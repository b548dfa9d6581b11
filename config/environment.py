"""The settings' source: the environment and `.env`, checked so that a wrong value is named."""

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from environ import Env

# django-environ would read any other word as “off”, which for HTTPS is no safe guess.
_SWITCH = ("(?i)1|on|true|yes|0|off|false|no", "“on” or “off”")
_FORMS = {
    "TABLESTOCK_BACKEND": ("embedded|aws", "“embedded” or “aws”"),
    "TABLESTOCK_DEADLINE": (r"\d+(\.\d+)?", "a number of seconds"),
    "TABLESTOCK_ORDER_POLICY": ("resolve|strict", "“resolve” or “strict”"),
    "TABLESTOCK_CURRENCY": ("[A-Za-z]{3}", "a three-letter code such as EUR"),
    "TABLESTOCK_PROXIES": ("[0-9]", "from 0 to 9"),
    "TABLESTOCK_REQUIRE_LOGIN": _SWITCH,
    "TABLESTOCK_HTTPS": _SWITCH,
    "DJANGO_DEBUG": _SWITCH,
}


def read_environment(*folders: Path) -> Env:
    """The real environment wins, then the first folder's `.env`. An empty value is not set."""
    for file in filter(Path.is_file, (folder / ".env" for folder in folders)):
        try:
            Env.read_env(file, parse_comments=False, encoding="utf-8-sig")
        except UnicodeError:
            raise ImproperlyConfigured(f"{file} must be saved as UTF-8.") from None
    given = {name: value.strip() for name, value in os.environ.items() if value.strip()}
    for name, (pattern, expected) in _FORMS.items():
        if name in given and not re.fullmatch(pattern, given[name]):
            raise ImproperlyConfigured(f"{name} is {expected}, not {given[name]!r}.")
    env = Env()
    # A secret key can start with “$”, which unescaped would name another variable.
    env.ENVIRON = {name: value.replace("$", r"\$") for name, value in given.items()}
    env.escape_proxy = True
    return env


def stored_secret_key(data_dir: Path) -> str:
    file = data_dir / "secret_key"
    try:
        if not file.exists():
            _write_once(file, secrets.token_urlsafe(50))
        key = file.read_text().strip()
    except (OSError, UnicodeError) as error:
        raise ImproperlyConfigured(f"TABLESTOCK_DATA_DIR cannot be used: {error}.") from error
    if not key:
        raise ImproperlyConfigured(f"{file} is empty. Delete it, and a new key will be made.")
    return key


def _write_once(file: Path, content: str) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft:
        draft.write(content)
        draft.flush()
        os.fsync(draft.fileno())
        # A link never replaces, so processes that start together agree on one key.
        with suppress(FileExistsError):
            os.link(draft.name, file)
