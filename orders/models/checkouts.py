"""The checkout pages that a visitor has open. `orders.checkout.drafts` reads and writes them."""

from tablestock import Entity, Independents, Integer, Text, independent


class OpenCheckouts(Entity):
    # Listed, since an erasure must also find those that a guest or a clerk has left open.
    key = independent("#CHECKOUT")
    never_shown = True
    transient = True

    pages: Text = Text(max_length=300_000)
    expires_at: Integer = Integer()


open_checkouts = Independents(OpenCheckouts)
