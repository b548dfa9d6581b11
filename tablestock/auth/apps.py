"""Puts the throttles in front of Django's password check, and checks the other settings."""

from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.core import checks

MODEL_BACKEND = "django.contrib.auth.backends.ModelBackend"
_THROTTLED_BACKEND = "tablestock.auth.backends.ThrottledBackend"
_SQL_SESSIONS = (
    "django.contrib.sessions.backends.db",
    "django.contrib.sessions.backends.cached_db",
)


class AuthConfig(AppConfig):
    name = "tablestock.auth"
    label = "tablestock_auth"

    def ready(self) -> None:
        checks.register(check_settings, "tablestock")
        backends = list(settings.AUTHENTICATION_BACKENDS)
        # Not left to a setting, since a site that forgot it would seem to work.
        if MODEL_BACKEND in backends and _THROTTLED_BACKEND not in backends:
            backends.insert(backends.index(MODEL_BACKEND), _THROTTLED_BACKEND)
            settings.AUTHENTICATION_BACKENDS = backends


def check_settings(**_: Any) -> list[checks.CheckMessage]:
    faults: list[checks.CheckMessage] = []
    if settings.AUTH_USER_MODEL == "auth.User":
        message = "tablestock.auth is installed, but users are still looked for in SQL."
        hint = 'Set AUTH_USER_MODEL = "tablestock_auth.User".'
        faults.append(checks.Error(message, hint, id="tablestock_auth.E001"))
    engine = settings.DATABASES.get("default", {}).get("ENGINE", "dummy")
    if settings.SESSION_ENGINE in _SQL_SESSIONS and engine.endswith("dummy"):
        message = "Sessions are kept in SQL, and there is no SQL database."
        hint = 'Set SESSION_ENGINE = "tablestock.web.sessions".'
        faults.append(checks.Error(message, hint, id="tablestock_auth.E002"))
    return faults
