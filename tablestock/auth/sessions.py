"""A session engine that reads a session and its account in one call."""

from functools import lru_cache

from django.contrib.auth import SESSION_KEY

from tablestock.auth.entities import Account, account_id, accounts
from tablestock.models import WebSession
from tablestock.table.schema.tables import Address
from tablestock.table.transport import rows
from tablestock.web import sessions

# Anyone can make such a session, and most never come back to it.
STRANGER_SECONDS = 2 * 24 * 3600


class _Guess:
    """Whose a session was when this process last saw it. It only chooses which row to read."""

    account: Address | None = None


@lru_cache(maxsize=10_000)
def _guess_for(row_id: str) -> _Guess:
    return _Guess()


class SessionStore(sessions.SessionStore):
    _account: Account | None = None

    def account(self) -> Account | None:
        """The account that the session names, as it is stored during this request."""
        if not (id := account_id(self.get(SESSION_KEY, ""))):
            return None
        if self._account and self._account.id == id:
            return self._account
        self._note_owner()
        return accounts.get_or_none(id)

    def save(self, must_create: bool = False) -> None:
        super().save(must_create)
        self._note_owner()

    def get_session_cookie_age(self) -> int:
        age = super().get_session_cookie_age()
        return age if SESSION_KEY in self else min(age, STRANGER_SECONDS)

    def _read(self, row_id: str) -> WebSession | None:
        if (guess := _guess_for(row_id).account) is None:
            return super()._read(row_id)
        own = WebSession.key.address(row_id)
        found = rows.get_many([own, guess])
        self._account = Account.from_item(found[guess]) if guess in found else None
        return WebSession.from_item(found[own]) if own in found else None

    def _note_owner(self) -> None:
        if self._row and (id := account_id(self.get(SESSION_KEY, ""))):
            _guess_for(self._row.id).account = Account.key.address(id)
