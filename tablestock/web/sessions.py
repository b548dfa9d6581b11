"""Django sessions in the table: `SESSION_ENGINE = "tablestock.web.sessions"`."""

import hashlib
import time
from contextlib import suppress
from typing import Any

from django.contrib.sessions import middleware
from django.contrib.sessions.backends.base import CreateError, SessionBase, UpdateError
from django.http import HttpRequest, HttpResponse
from django.utils.crypto import get_random_string

from tablestock.models import WebSession, web_sessions
from tablestock.table.errors import (
    AlreadyExists,
    Conflict,
    NotFound,
    Refused,
    TableError,
    Unavailable,
)
from tablestock.table.schema.entities import has_expired
from tablestock.table.transport import rows
from tablestock.table.transport.conflicts import retrying
from tablestock.table.writing.transactions import outside_transaction, transaction
from tablestock.web.errors import error_response

# Seconds for which a replaced key still gives what the session held before it was replaced.
GRACE = 120


class SessionStore(SessionBase):
    _row: WebSession | None = None
    _replaced: WebSession | None = None

    def load(self) -> dict[str, Any]:
        self._row = self._live_row(self.session_key) if self.session_key else None
        if self._row is None:
            self._session_key = None
            return {}
        return self.decode(self._row.data)

    def exists(self, session_key: str) -> bool:
        return self._live_row(session_key) is not None

    @outside_transaction()
    def create(self) -> None:
        data = dict(self.items())
        self._session_key = get_random_string(32)
        self._insert(data)
        self.modified = True

    @outside_transaction()
    def save(self, must_create: bool = False) -> None:
        data = dict(self.items())
        if self.session_key is None:
            self.create()
        elif must_create:
            self._insert(data)
        else:
            self._update(data)
        old, self._replaced = self._replaced, None
        if old and not old.replaced:
            ends_at = min(old.expires_at, int(time.time()) + GRACE)
            # A 503 now would keep the new key from the browser. The old row expires anyway.
            with suppress(NotFound, Unavailable), transaction() as writes:
                writes.adjust(old, replaced=True, expires_at=ends_at)

    def cycle_key(self) -> None:
        """The old key lasts a little longer, since the second of a double click still sends it.

        What is added from here on, such as who signed in, is under the new key alone.
        """
        self.keys()  # Loading finds the old row.
        self._replaced = self._row
        self.create()

    @outside_transaction()
    def delete(self, session_key: str | None = None) -> None:
        if key := session_key or self.session_key:
            # Whatever its version: signing out must win over another tab.
            with suppress(NotFound):
                retrying(lambda: web_sessions.delete(web_sessions.get(_row_id(key))), "the session")

    @classmethod
    def clear_expired(cls) -> None:
        # Not `scan(WebSession)`, to which an expired row is gone already.
        for row in map(WebSession.from_item, rows.scan()):
            if row and has_expired(row):
                # One that was renewed meanwhile stays.
                with suppress(Refused):
                    web_sessions.delete(row)

    def _read(self, row_id: str) -> WebSession | None:
        return web_sessions.get_or_none(row_id)

    def _live_row(self, session_key: str) -> WebSession | None:
        row = self._read(_row_id(session_key))
        # A subclass may read the row itself, and TTL deletes it days after it expires.
        return row if row and row.expires_at > time.time() else None

    def _insert(self, data: dict[str, Any]) -> None:
        row = WebSession(
            id=_row_id(self.session_key or ""), data=self.encode(data), expires_at=self._expiry()
        )
        try:
            self._row = web_sessions.create(row)
        except AlreadyExists as error:
            raise CreateError from error

    def _update(self, data: dict[str, Any]) -> None:
        if (first := self._row or self._live_row(self.session_key or "")) is None:
            raise UpdateError
        row, merged = first, data
        expiry = first.expires_at if first.replaced else self._expiry()

        def attempt() -> WebSession:
            nonlocal row, merged
            try:
                return web_sessions.update(row, data=self.encode(merged), expires_at=expiry)
            except Conflict as conflict:
                assert isinstance(conflict.current, WebSession)
                row = conflict.current
                if row.replaced and not first.replaced:
                    # Our reply would put the old key back in the browser.
                    raise UpdateError from conflict
                # Another tab saved first. Keep its keys, and apply only what this request changed.
                merged = _reapply(self.decode(first.data), data, self.decode(row.data))
                raise

        try:
            self._row = retrying(attempt, "the session")
        except NotFound as error:
            raise UpdateError from error
        self._session_cache = merged

    def _expiry(self) -> int:
        return int(self.get_expiry_date().timestamp())


class SessionMiddleware(middleware.SessionMiddleware):
    """Django's, but a table that fails while the session is saved gives a 503, not a 500."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        try:
            return super().process_response(request, response)
        except TableError as error:
            return error_response(request, error)


def _row_id(session_key: str) -> str:
    return hashlib.sha256(session_key.encode(errors="replace")).hexdigest()


def _reapply(
    before: dict[str, Any], ours: dict[str, Any], theirs: dict[str, Any]
) -> dict[str, Any]:
    kept = {key: value for key, value in theirs.items() if key in ours or key not in before}
    return kept | {key: value for key, value in ours.items() if (key, value) not in before.items()}
