"""Django's password check, behind the sign-in throttles."""

from functools import partial
from typing import Any

from asgiref.sync import sync_to_async
from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.views.decorators.debug import sensitive_variables

from tablestock.auth.throttles import for_sign_in


class ThrottledBackend(ModelBackend):
    """Listed just before `ModelBackend`, which stays because sessions name it."""

    @sensitive_variables()
    def authenticate(
        self,
        request: HttpRequest | None,
        username: str | None = None,
        password: str | None = None,
        **_: Any,
    ) -> Any:
        if username is None or password is None:
            return None
        check = partial(super().authenticate, request, username, password)
        if user := for_sign_in(request, username).count_if_fails(check) if request else check():
            return user
        # Or `ModelBackend` would check the same password again.
        raise PermissionDenied

    async def aauthenticate(self, *args: Any, **credentials: Any) -> Any:
        return await sync_to_async(self.authenticate)(*args, **credentials)
