"""What happens to a visitor who is not signed in, or who has tried something too often."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse

from accounts.views.resuming import keep_for_later
from tablestock import TableError
from tablestock.auth import TooManyAttempts
from tablestock.web import error_page, error_response

# Open even in a shop for members only. Those that need an account ask for it themselves.
_OPEN = ("/accounts/", "/api/", "/logo/", "/payments/stripe/")
_PASSWORD_CHANGE = "/accounts/password_change/"


class SignInMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # These read no session: the API takes tokens, and any cache may share a picture.
        shared = ("/api/", "/logo/", *([] if settings.TABLESTOCK_REQUIRE_LOGIN else ["/pictures/"]))
        if request.path_info.startswith(shared):
            return self.get_response(request)
        posted = request.method == "POST"
        try:
            # Read here, where a table that is down can still be answered with a 503. A password
            # change looks at the session itself, before reading the user can end it.
            if not (posted and request.path_info == _PASSWORD_CHANGE):
                _ = request.user.is_authenticated
            if not posted and (refusal := self.process_view(request)):
                return refusal
            response = self.get_response(request)
            if posted and response.status_code == 302 and not request.user.is_authenticated:
                keep_for_later(request, response)
        except TableError as error:
            return error_response(request, error)
        return response

    def process_view(self, request: HttpRequest, *_: Any) -> HttpResponse | None:
        """A form is turned away only here, after the CSRF check, since it will be kept."""
        closed = settings.TABLESTOCK_REQUIRE_LOGIN and not request.path.startswith(_OPEN)
        if closed and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, TooManyAttempts):
            return None
        response = error_page(request, 429, "Please wait", error.messages[0])
        response["Retry-After"] = error.seconds
        return response
