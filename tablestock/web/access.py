"""Turning away a visitor who lacks the right to a page."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect

from tablestock.web.errors import json_error, wants_json

View = Callable[..., HttpResponseBase]


def turn_away(request: HttpRequest) -> HttpResponseBase:
    """Send a stranger to sign in, and refuse anyone else."""
    if wants_json(request):
        return json_error(403, "Sign in with an account that has the right to this page.")
    if not hasattr(request, "user") or request.user.is_authenticated:
        raise PermissionDenied
    # Imported late: a site need not have Django's auth installed.
    from django.contrib.auth.views import redirect_to_login

    return redirect_to_login(request.get_full_path())


def is_staff(request: HttpRequest) -> bool:
    return bool(getattr(getattr(request, "user", None), "is_staff", False))


def post_only(view: View) -> View:
    """For a button whose path is one below its page's. Signing in comes back to it with a GET."""

    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return view(request, **kwargs) if request.method == "POST" else HttpResponseRedirect("../")

    return guarded


def staff_only(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return view(request, **kwargs) if is_staff(request) else turn_away(request)

    return guarded
