"""The page for each error of the backend, or JSON for a request that prefers it."""

import logging
from collections.abc import Mapping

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


def wants_json(request: HttpRequest) -> bool:
    return request.get_preferred_type(["text/html", "application/json"]) == "application/json"


def json_error(status: int, message: str, fields: Mapping[str, str] | None = None) -> HttpResponse:
    body = {"error": message, "fields": dict(fields or {})}
    return JsonResponse(body, status=status, headers={"Vary": "Accept"})


def error_page(request: HttpRequest, status: int, title: str, message: str) -> HttpResponse:
    if wants_json(request):
        return json_error(status, message)
    context = {"title": title, "message": message}
    return render(request, "tablestock/error.html", context, status=status)


def error_response(request: HttpRequest, error: TableError) -> HttpResponse:
    match error:
        # With fields, it is a reference's target that is missing, and not the page.
        case NotFound() if not error.fields:
            status, title, message = 404, "Not found", str(error)
        case Refused():
            status, title, message = 409, "Nothing was saved", f"{error} Look at it again."
        case Invalid():
            status, title, message = 400, "That cannot be used", str(error)
        case _:
            logger.error("%s", error)
            response = _unavailable(request, error)
            response["Retry-After"] = "2"
            return response
    if wants_json(request):
        return json_error(status, str(error), error.fields)
    return error_page(request, status, title, message)


def _unavailable(request: HttpRequest, error: TableError) -> HttpResponse:
    if wants_json(request):
        return json_error(503, str(error))
    sent = [(name, value) for name, values in request.POST.lists() for value in values]
    resendable = not request.FILES and not any("password" in name for name, _ in sent)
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
