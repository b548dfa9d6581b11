"""Django's mail settings, from the shop's three."""

from email.utils import parseaddr
from typing import Any
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

# Seconds to wait for each of a mail server's replies.
TIMEOUT = 10
_PORTS = {"smtp": 25, "smtps": 587, "smtp+tls": 587, "smtp+ssl": 465}
# The options of Django 6.1's MAILERS, by the settings that they replace.
_OPTIONS = {
    "EMAIL_HOST": "host",
    "EMAIL_PORT": "port",
    "EMAIL_HOST_USER": "username",
    "EMAIL_HOST_PASSWORD": "password",
    "EMAIL_USE_TLS": "use_tls",
    "EMAIL_USE_SSL": "use_ssl",
    "EMAIL_TIMEOUT": "timeout",
    "EMAIL_FILE_PATH": "file_path",
}


def mail_is_on() -> bool:
    return bool(getattr(settings, "TABLESTOCK_EMAIL_URL", ""))


def email_settings(url: str, sender: str, site_url: str) -> dict[str, Any]:
    if not url:
        return {}
    if "@" not in parseaddr(sender)[1] or not sender.isprintable():
        raise ImproperlyConfigured(
            "With mail on, TABLESTOCK_EMAIL_FROM is the address that it comes from, "
            f"such as “Shop <shop@example.com>”, not {sender!r}."
        )
    if not _is_site(site_url):
        raise ImproperlyConfigured(
            "With mail on, TABLESTOCK_SITE_URL is where links in it lead, "
            f"such as “https://shop.example”, not {site_url!r}."
        )
    server = _server(url)
    if django.VERSION >= (6, 1):
        options = {option: server[name] for name, option in _OPTIONS.items() if name in server}
        server = {"MAILERS": {"default": {"BACKEND": server["EMAIL_BACKEND"], "OPTIONS": options}}}
    return server | {"DEFAULT_FROM_EMAIL": sender}


def _is_site(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(host) and not (parts.query or parts.fragment)


def _server(url: str) -> dict[str, Any]:
    from environ import Env

    # The URL can hold a password, so the message does not repeat it.
    wrong = ImproperlyConfigured(
        "TABLESTOCK_EMAIL_URL looks like “smtp+tls://user:password@host:587”, "
        "with any punctuation in the user and password percent-encoded."
    )
    try:
        server: dict[str, Any] = Env.email_url_config(url)
    except (ImproperlyConfigured, ValueError):
        raise wrong from None
    if usual_port := _PORTS.get(urlsplit(url).scheme):
        if not server["EMAIL_HOST"]:
            raise wrong
        server["EMAIL_PORT"] = server["EMAIL_PORT"] or usual_port
        server["EMAIL_TIMEOUT"] = TIMEOUT
    return {name: value for name, value in server.items() if name.startswith("EMAIL_") and value}
