"""Marks users of layout 1 with their username, and as private if they had signed up."""

import re
from contextlib import suppress
from typing import Any

from catalog.models import User, users
from catalog.models.user import PRIVATE
from tablestock import Conflict, NotFound, Upgrade, scan, upgrade_step
from tablestock.auth import Account


@upgrade_step("private customers")
def mark_users(run: Upgrade) -> None:
    for account in scan(Account):
        user = users.get_or_none(account.user_id) if account.user_id else None
        if user and (marks := _missing_marks(user, account)):
            run.differs(f"The user {user.id} lacks: {', '.join(marks)}.")
            if not run.check:
                # Whoever wrote meanwhile, the user or another upgrade, knew better.
                with suppress(Conflict, NotFound):
                    users.merge(user, **marks)


def _missing_marks(user: User, account: Account) -> dict[str, Any]:
    marks = {} if user.username else {"username": account.username}
    # Layout 1 has no mark for signing up, but it made this shape of ID.
    signed_up = f"{re.escape(account.username)}-[0-9a-f]{{8}}"
    if not user.visibility and re.fullmatch(signed_up, user.id):
        marks["visibility"] = PRIVATE
    return marks
