"""The staff site as a server of its own, on loopback, for whoever has its link."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from socketserver import ThreadingMixIn
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from django.conf import settings
from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.test.utils import override_settings
from django.urls import path
from django.utils.crypto import constant_time_compare
from django.views.static import serve

from tablestock.table.schema.entities import Entity
from tablestock.web.staff import staff_site

_PACKAGE = Path(__file__).resolve().parent.parent
_COOKIE = "tablestock_browser"
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    # With "no-referrer", a browser sends no Origin either, and no form would pass the CSRF check.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class _LinkHolder:
    """Stands in for `request.user`."""

    may_write: bool
    is_authenticated = True
    is_staff = False

    def has_perm(self, permission: str) -> bool:
        return self.may_write or ".view_" in permission


@dataclass(frozen=True)
class _Gate:
    token: str
    # A browser sends 127.0.0.1's cookies to every port, so ours are for a path that only we know.
    root: str
    visitor: _LinkHolder

    def answer(self, request: HttpRequest, inner: Callable[..., Any]) -> HttpResponseBase:
        # It refuses any other site's name, which that site could have pointed at this machine.
        request.get_host()
        if constant_time_compare(request.GET.get("token", ""), self.token):
            response = HttpResponseRedirect(self.root)
            response.set_cookie(_COOKIE, self.token, path=self.root, httponly=True, samesite="Lax")
            return response
        if not constant_time_compare(request.COOKIES.get(_COOKIE, ""), self.token):
            return _refusal("Open the link that browse_table printed. Each run has a new one.")
        if request.method not in ("GET", "HEAD") and not self.visitor.may_write:
            return _refusal("The table is read-only here. Run browse_table with --write.")
        vars(request).update(user=self.visitor, home_url=self.root)
        found: HttpResponseBase = inner(request)
        return found


def _refusal(message: str) -> HttpResponse:
    return HttpResponse(message, content_type="text/plain; charset=utf-8", status=403)


def gate(inner: Callable[..., Any]) -> Callable[[HttpRequest], HttpResponseBase]:
    """The middleware that lets in only who has the link."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response: HttpResponseBase = settings.TABLESTOCK_GATE.answer(request, inner)
        for name, value in _HEADERS.items():
            response[name] = value
        is_static = request.path.startswith(settings.STATIC_URL)
        response["Cache-Control"] = "private, max-age=3600" if is_static else "no-store"
        return response

    return middleware


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    link = ""


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *args: Any) -> None:
        """The first request's address holds the token."""


@contextmanager
def browser(entity_types: Sequence[type[Entity]], port: int, write: bool) -> Iterator[_Server]:
    """A server that is listening, with its `link`. It takes over this process's settings."""
    entry = _Gate(secrets.token_urlsafe(24), f"/{secrets.token_hex(8)}/", _LinkHolder(write))
    own_settings = override_settings(**_settings(entry, entity_types))
    with _Server(("127.0.0.1", port), _QuietHandler) as server, own_settings:
        server.set_app(WSGIHandler())
        server.link = f"http://127.0.0.1:{server.server_port}/?token={entry.token}"
        yield server


def _settings(entry: _Gate, entity_types: Sequence[type[Entity]]) -> dict[str, Any]:
    """All that a project's own settings could change, so that it works alike with and without."""
    root = entry.root.removeprefix("/")
    templates = {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_PACKAGE / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
    return {
        "TABLESTOCK_GATE": entry,
        "DEBUG": False,
        "SECRET_KEY": secrets.token_urlsafe(50),
        "ALLOWED_HOSTS": ["127.0.0.1", "localhost"],
        "USE_X_FORWARDED_HOST": False,
        "SECURE_PROXY_SSL_HEADER": None,
        "ROOT_URLCONF": (
            path(f"{root}-/<path:path>", serve, {"document_root": _PACKAGE / "static"}),
            path(root, staff_site(*entity_types)),
        ),
        "MIDDLEWARE": [
            f"{__name__}.gate",
            "tablestock.web.middleware.TableMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        "TEMPLATES": [templates],
        "FORM_RENDERER": "django.forms.renderers.DjangoTemplates",
        "STATIC_URL": f"{entry.root}-/",
        "STORAGES": {
            "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"}
        },
        "MESSAGE_STORAGE": "django.contrib.messages.storage.cookie.CookieStorage",
        "CSRF_USE_SESSIONS": False,
        "CSRF_TRUSTED_ORIGINS": [],
        "CSRF_FAILURE_VIEW": "django.views.csrf.csrf_failure",
        "CSRF_COOKIE_NAME": f"{_COOKIE}_csrf",
        "CSRF_COOKIE_PATH": entry.root,
        "CSRF_COOKIE_SECURE": False,
        "SESSION_COOKIE_SECURE": False,
        "USE_TZ": True,
        "TIME_ZONE": "UTC",
    }
