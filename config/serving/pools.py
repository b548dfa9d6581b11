"""The threads of a worker. Forms, pages and /healthz each have their own.

In a rush every thread for forms may be waiting on one product's row. Browsing goes on meanwhile,
and the load balancer does not take the server for dead.
"""

import threading
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.core.handlers.wsgi import WSGIHandler

from tablestock import current_table

# On AWS a request mostly waits. On the embedded engine it computes, and more threads only slow it.
AWS_THREADS = 64
EMBEDDED_THREADS = 4
HEALTH_THREADS = 2


class Pools:
    """In place of waitress's one pool."""

    def __init__(self, application: WSGIHandler) -> None:
        self._application = application
        threads = EMBEDDED_THREADS if current_table().embedded else AWS_THREADS
        self._forms = ThreadPoolExecutor(threads, "form")
        self._pages = ThreadPoolExecutor(threads, "page")
        self._health = ThreadPoolExecutor(HEALTH_THREADS, "health")
        self._request = threading.local()

    def add_task(self, channel: Any) -> None:
        self._pool_for(channel.requests[0]).submit(self._serve, channel, time.monotonic())

    def application(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        # `TableMiddleware` takes this off the request's deadline.
        environ["tablestock.queued_seconds"] = self._request.queued_seconds
        return self._application(environ, start_response)

    def shutdown(self) -> None:
        for pool in (self._forms, self._pages, self._health):
            pool.shutdown(wait=False, cancel_futures=True)

    def _pool_for(self, request: Any) -> ThreadPoolExecutor:
        # One that could not be parsed has no method or path, and gets waitress's own 400.
        if request.error:
            return self._pages
        if request.path.rstrip("/") == "/healthz":
            return self._health
        return self._pages if request.command in ("GET", "HEAD") else self._forms

    def _serve(self, channel: Any, received: float) -> None:
        self._request.queued_seconds = time.monotonic() - received
        channel.service()
