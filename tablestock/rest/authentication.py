"""The API tokens of `tablestock.auth`, sent as `Authorization: Bearer`."""

from typing import Any

from django.contrib.auth import get_user_model
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[Any, None] | None:
        scheme, _, token = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            return None
        model: Any = get_user_model()
        if user := model.objects.for_token(token.strip()):
            return user, None
        raise AuthenticationFailed("This token is wrong or revoked, or its account is disabled.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"
