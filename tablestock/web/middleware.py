"""One deadline and one log line for each request, and a page for each error of the backend."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.utils.encoding import escape_uri_path

from tablestock.table.errors import TableError
from tablestock.table.transport.connection import current_table
from tablestock.table.transport.retries import deadline
from tablestock.table.transport.usage import count_calls
from tablestock.web.errors import error_response

logger = logging.getLogger("tablestock.requests")


class TableMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        # Time spent waiting for one of the server's threads counts, or a backlog would never clear.
        queued = request.META.get("tablestock.queued_seconds", 0.0)
        started = time.monotonic() - queued
        with deadline(current_table().settings.deadline - queued), count_calls() as usage:
            response = self.get_response(request)
        # No query string, cookie or body, and nothing from the client that is not escaped.
        logger.info(
            "%s %s %d %.0fms calls=%d retries=%d capacity=%g conflict=%s",
            escape_uri_path(request.method or ""),
            escape_uri_path(_without_token(request)),
            response.status_code,
            (time.monotonic() - started) * 1000,
            len(usage.calls),
            usage.retries,
            usage.capacity,
            "yes" if usage.conflicts or response.status_code == 409 else "no",
        )
        return response

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return error_response(request, error) if isinstance(error, TableError) else None


def _without_token(request: HttpRequest) -> str:
    """The path of a link that resets a password is as good as the password."""
    token = request.resolver_match and request.resolver_match.kwargs.get("token")
    return request.path.replace(str(token), "-") if token else request.path
