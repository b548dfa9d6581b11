"""The threads of a worker. Forms, pages and /healthz each have their own.

In a rush every thread for forms may be waiting on one product's row. Browsing goes on meanwhile,
and the load balancer does not take the server for dead.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.core.handlers.wsgi import WSGIHandler

from payments import gateway
from tablestock import current_table

# On AWS a request mostly waits. On the embedded engine it computes, and more threads only slow it.
AWS_THREADS = 64
EMBEDDED_THREADS = 4
HEALTH_THREADS = 2


class Pool:
    """Runs jobs in order, `places` at a time. One that waits for Stripe gives up its place."""

    def __init__(self, places: int, name: str) -> None:
        self._free = places
        self._jobs: deque[Callable[[], None]] = deque()
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(places + gateway.MOST_CALLS, name)

    def submit(self, job: Callable[[], None]) -> None:
        self._jobs.append(job)
        self._add_places(0)

    def shutdown(self) -> None:
        with self._lock:
            self._jobs.clear()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _add_places(self, number: int) -> None:
        with self._lock:
            self._free += number
            while self._free > 0 and self._jobs:
                self._free -= 1
                self._threads.submit(self._run, self._jobs.popleft())

    def _run(self, job: Callable[[], None]) -> None:
        gateway.while_waiting.set(self._aside)
        try:
            job()
        finally:
            self._add_places(1)

    @contextmanager
    def _aside(self) -> Iterator[None]:
        self._add_places(1)
        try:
            yield
        finally:
            # It goes on at once, and the next job to end is not replaced.
            self._add_places(-1)


class Pools:
    """In place of waitress's one pool."""

    def __init__(self, application: WSGIHandler) -> None:
        self._application = application
        threads = EMBEDDED_THREADS if current_table().embedded else AWS_THREADS
        self._forms = Pool(threads, "form")
        self._pages = Pool(threads, "page")
        self._health = Pool(HEALTH_THREADS, "health")
        self._request = threading.local()

    def add_task(self, channel: Any) -> None:
        self._pool_for(channel.requests[0]).submit(partial(self._serve, channel, time.monotonic()))

    def application(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        # `TableMiddleware` takes this off the request's deadline.
        environ["tablestock.queued_seconds"] = self._request.queued_seconds
        return self._application(environ, start_response)

    def shutdown(self) -> None:
        for pool in (self._forms, self._pages, self._health):
            pool.shutdown()

    def _pool_for(self, request: Any) -> Pool:
        # One that could not be parsed has no method or path, and gets waitress's own 400.
        if request.error:
            return self._pages
        if request.path.rstrip("/") == "/healthz":
            return self._health
        return self._pages if request.command in ("GET", "HEAD") else self._forms

    def _serve(self, channel: Any, received: float) -> None:
        self._request.queued_seconds = time.monotonic() - received
        channel.service()
