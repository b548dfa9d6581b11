"""Django's `request.user`, from the account that `tablestock.auth.sessions` has already read."""

from typing import Any, cast

from django.conf import settings
from django.contrib import auth
from django.contrib.auth import middleware
from django.http import HttpRequest
from django.utils.crypto import constant_time_compare
from django.utils.functional import SimpleLazyObject

from tablestock.auth.models import AbstractUser


class AuthenticationMiddleware(middleware.AuthenticationMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        super().process_request(request)
        request.user = SimpleLazyObject(lambda: _user(request))  # type: ignore[assignment]


def _user(request: Any) -> Any:
    session, model = request.session, cast(type[AbstractUser], auth.get_user_model())
    known_backend = session.get(auth.BACKEND_SESSION_KEY) in settings.AUTHENTICATION_BACKENDS
    if known_backend and (account := session.account()) and not account.disabled:
        user = model.of(account)
        proof = session.get(auth.HASH_SESSION_KEY, "")
        if constant_time_compare(proof, user.get_session_auth_hash()):
            return user
    # Django ends a session whose proof is wrong, and renews one signed with an old secret key.
    return auth.get_user(request)
