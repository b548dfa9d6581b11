"""The page for each error of the backend, or JSON for a request that prefers it."""

import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.http import escape_leading_slashes

from tablestock.table.errors import (
    Invalid,
    Misconfigured,
    NeedsUpgrade,
    NotFound,
    Refused,
    TableError,
)

logger = logging.getLogger("tablestock")

PROBLEM = "application/problem+json"


def wants_json(request: HttpRequest) -> bool:
    view = getattr(getattr(request.resolver_match, "func", None), "cls", None)
    # A view of Django REST framework, whose clients often send no Accept.
    if hasattr(view, "renderer_classes"):
        return True
    preferred = request.get_preferred_type(["text/html", "application/json", PROBLEM])
    return preferred in ("application/json", PROBLEM)


def problem(status: int, detail: str, fields: Mapping[str, str] | None = None) -> dict[str, Any]:
    """RFC 9457's problem details. `error` and `fields` are members of our own."""
    return {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail,
        "error": detail,
        "fields": dict(fields or {}),
    }


def json_error(status: int, message: str, fields: Mapping[str, str] | None = None) -> HttpResponse:
    body = problem(status, message, fields)
    return JsonResponse(body, status=status, content_type=PROBLEM, headers={"Vary": "Accept"})


def status_of(error: TableError) -> int:
    match error:
        # With fields, it is a reference's target that is missing, and not the page.
        case NotFound() if not error.fields:
            return 404
        case Refused():
            return 409
        case Invalid():
            return 400
    return 503


def in_words(error: TableError) -> str:
    """Its message for a visitor, to whom the ID of something that is gone means nothing."""
    if isinstance(error, NotFound):
        return f"That {error.entity_type.noun()} {error.reason}."
    return str(error)


def error_page(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    if wants_json(request):
        return json_error(status, message)
    context = {"title": title, "message": message}
    return render(request, "tablestock/error.html", context, status=status)


def error_response(request: HttpRequest, error: TableError) -> HttpResponse:
    status, message = status_of(error), in_words(error)
    if not isinstance(error, Invalid | Refused):
        logger.error("%s", error)
        response = _unavailable(request, error)
        response["Retry-After"] = "2"
        return response
    if wants_json(request):
        return json_error(status, message, error.fields)
    title = {400: "That cannot be used", 404: "Not found", 409: "Nothing was saved"}[status]
    advice = " Look at it again." if status == 409 else ""
    return error_page(request, status, title, message + advice)


def _unavailable(request: HttpRequest, error: TableError) -> HttpResponse:
    if wants_json(request):
        return json_error(503, str(error))
    sent = [(name, value) for name, values in request.POST.lists() for value in values]
    secrets = getattr(request, "sensitive_post_parameters", ())
    has_secret = any(value and ("password" in name or name in secrets) for name, value in sent)
    resendable = not request.FILES and not has_secret
    context = {
        "title": "The table is not set up"
        if isinstance(error, Misconfigured | NeedsUpgrade)
        else "Please try again",
        "message": str(error),
        "path": escape_leading_slashes(request.get_full_path()),
        "sent": sent if resendable else [],
    }
    # Without the request, so that nothing on the page asks the table who is signed in.
    return render(None, "tablestock/unavailable.html", context, status=503)
