"""The people in the catalogue, and who may see them."""

from catalog.models.named import Named
from tablestock import Flag, Independents, Text, independent, searchable

PRIVATE, LISTED = "private", "listed"
ERASED = "Erased customer"


class User(Named):
    key = independent("USER")

    archived: Flag = Flag()
    # Set when an erasure begins. Nothing about them may be stored or sent from then on.
    erased: Flag = Flag("ts_erased", guarded=True)
    # Empty for those whom staff or another program added.
    visibility: Text = Text("ts_visibility", choices=(PRIVATE, LISTED), guarded=True)
    # That of their account, so that a list finds all of its accounts in one call.
    username: Text = Text("ts_username", guarded=True)
    # Someone who ordered without an account, and the address that they gave.
    guest: Flag = Flag("ts_guest", guarded=True)
    email: Text = Text("ts_email", max_length=320, secret=True, guarded=True)

    words = searchable("name", "id")

    @property
    def private(self) -> bool:
        return self.visibility == PRIVATE

    @property
    def public(self) -> bool:
        return not (self.archived or self.private)

    @property
    def findable(self) -> bool:
        """Not once an erasure has ended, since the ID that stays may be one that names them."""
        return bool(self.username or self.email) or not (self.archived and self.name == ERASED)


def can_see(visitor: object, user: User) -> bool:
    """`visitor` is a request's user, signed in or not."""
    staff, own_id = getattr(visitor, "is_staff", False), getattr(visitor, "user_id", None)
    return user.findable and (user.public or staff or own_id == user.id)


users = Independents(User)
