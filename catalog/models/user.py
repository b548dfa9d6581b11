"""The people in the catalogue, and who may see them."""

import re

from catalog.models.named import Named
from tablestock import Flag, Independents, Text, independent, searchable

PRIVATE, LISTED = "private", "listed"


class User(Named):
    key = independent("USER")

    archived: Flag = Flag()
    # Set when an erasure begins. Nothing about them may be stored or sent from then on.
    erased: Flag = Flag("ts_erased", guarded=True)
    # Empty for those whom staff or another program added, and in layout 1.
    visibility: Text = Text("ts_visibility", choices=(PRIVATE, LISTED), guarded=True)
    # That of their account, so that a list finds all of its accounts in one call.
    username: Text = Text("ts_username", guarded=True)

    words = searchable("name", "id")

    @property
    def private(self) -> bool:
        if self.visibility:
            return self.visibility == PRIVATE
        return bool(self.life) and self.signed_up_as(self.name)

    @property
    def public(self) -> bool:
        return not (self.archived or self.private)

    def signed_up_as(self, username: str) -> bool:
        """Layout 1 has no mark for signing up, but it made this shape of ID."""
        name, _, random = self.id.rpartition("-")
        return name == username and bool(re.fullmatch("[0-9a-f]{8}", random))


def can_see(visitor: object, user: User) -> bool:
    """`visitor` is a request's user, signed in or not."""
    staff, own_id = getattr(visitor, "is_staff", False), getattr(visitor, "user_id", None)
    return user.public or staff or own_id == user.id


users = Independents(User)
