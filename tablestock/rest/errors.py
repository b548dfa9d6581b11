"""Every error as RFC 9457's problem details."""

import logging
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import HttpResponse, JsonResponse
from django.utils.text import Truncator
from rest_framework.exceptions import APIException, UnsupportedMediaType, ValidationError
from rest_framework.settings import api_settings

from tablestock.table.errors import Invalid, Refused, TableError
from tablestock.web.errors import PROBLEM, in_words, problem, status_of

logger = logging.getLogger("tablestock")

# Messages quote what was sent, and a reply should stay small whatever that was.
_LONGEST_MESSAGE, _MOST_FIELDS = 1000, 100


class Problem(APIException):
    """An error with any status. `members` are added to its problem details."""

    def __init__(
        self,
        status: int,
        detail: str,
        *,
        fields: Mapping[str, str] = {},
        headers: Mapping[str, str] = {},
        **members: Any,
    ) -> None:
        super().__init__(detail)
        self.status_code, self.fields, self.headers, self.members = status, fields, headers, members

    def response(self) -> HttpResponse:
        named = islice(self.fields.items(), _MOST_FIELDS)
        fields = {_short(name): _short(message) for name, message in named}
        body = problem(self.status_code, _short(str(self.detail)), fields) | self.members
        return JsonResponse(
            body, status=self.status_code, content_type=PROBLEM, headers=dict(self.headers)
        )


def exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    """For DRF's `EXCEPTION_HANDLER`. It leaves an error that is a fault of the code to Django."""
    # Not above: DRF's views import this package for their settings.
    from rest_framework import views

    # It also rolls back a project's SQL transaction.
    usual = views.exception_handler(error := _translated(error), context)
    if usual is None:
        return None
    if isinstance(error, Problem):
        return error.response()
    if isinstance(error, ValidationError):
        fields = dict(_messages(error.detail))
        told = [f"{name}: {it}" if name and name not in it else it for name, it in fields.items()]
        fields.pop("", None)
        return Problem(400, " ".join(told), fields=fields).response()
    detail = usual.data.get("detail", "") if isinstance(usual.data, dict) else ""
    headers = {name: it for name, it in usual.items() if name != "Content-Type"}
    return Problem(usual.status_code, detail or str(usual.data), headers=headers).response()


def _translated(error: Exception) -> Exception:
    if isinstance(error, Invalid | Refused):
        detail = " ".join(dict.fromkeys(error.fields.values())) or in_words(error)
        return Problem(status_of(error), detail, fields=error.fields)
    if isinstance(error, TableError):
        logger.error("%s", error)
        return Problem(503, str(error), headers={"Retry-After": "2"})
    if isinstance(error, UnsupportedMediaType):
        return Problem(415, f"{error} Send JSON, with Content-Type: application/json.")
    # The wait of `tablestock.auth.TooManyAttempts`, which a project may not have installed.
    if isinstance(error, BadRequest) and (seconds := getattr(error, "seconds", 0)):
        detail = f"There have been too many requests. Try again in {seconds} seconds."
        return Problem(429, detail, headers={"Retry-After": str(seconds)})
    if isinstance(error, BadRequest | SuspiciousOperation):
        return Problem(400, "The request could not be understood.")
    return error


def _messages(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """DRF's nested errors, under names such as `lines.0.quantity`."""
    if isinstance(detail, dict):
        for name, inner in detail.items():
            whole = name == api_settings.NON_FIELD_ERRORS_KEY
            yield from _messages(inner, path if whole else (*path, str(name)))
    elif isinstance(detail, list) and not all(isinstance(it, str) for it in detail):
        yield from _messages(dict(enumerate(detail)), path)
    elif detail:
        yield ".".join(path), " ".join(detail) if isinstance(detail, list) else str(detail)


def _short(text: str) -> str:
    return Truncator(text[: _LONGEST_MESSAGE + 1]).chars(_LONGEST_MESSAGE)
