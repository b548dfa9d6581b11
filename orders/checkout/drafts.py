"""Checkout pages that are open, kept so that Back and reloading show them with what was typed.

They are rows of their own, and not in the session, so that erasing a buyer can find them.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from django.dispatch import receiver
from django.utils.crypto import salted_hmac

from accounts.queries import accounts_of
from accounts.signals import erasing
from catalog.models import users
from orders.checkout.offers import OWN, Offer
from orders.checkout.reviews import Reason, Review
from orders.forms.delivery import DeliveryForm
from orders.models import Order
from orders.models.checkouts import OpenCheckouts, open_checkouts
from tablestock import NotFound, Refused, retrying

SECONDS = 3600
# For several tabs.
_MOST, _MOST_BYTES = 3, 100_000


class Draft(NamedTuple):
    review: Review
    # The delivery form's values.
    typed: dict[str, str]
    # Whether they were sent from this checkout, and so are shown with their errors.
    sent: bool


class Drafts:
    def __init__(self, owner: str) -> None:
        """`owner` is a user's ID, or the token of a guest's session."""
        self._id = salted_hmac("checkout", owner, algorithm="sha256").hexdigest()

    def get(self, order_id: str, find_order: Callable[[str], Order | None]) -> Draft | None:
        row = open_checkouts.get_or_none(self._id)
        if not (page := json.loads(row.pages).get(order_id) if row else None):
            return None
        earlier = find_order(page["earlier"]) if page["earlier"] else None
        offer = Offer.unpacked(page["offer"])
        review = Review(Reason[page["reason"]], offer, page["problems"], earlier)
        return Draft(review, page["typed"], page["sent"])

    def keep(self, review: Review, typed: dict[str, str]) -> None:
        page = {
            "reason": review.reason.name,
            "offer": review.offer.packed(),
            "problems": review.problems,
            "earlier": review.earlier and review.earlier.id,
            "sent": bool(typed),
        }

        def attempt() -> None:
            row = open_checkouts.get_or_none(self._id)
            pages = json.loads(row.pages) if row else {}
            begun = typed or _typed_before(pages, review.offer)
            pages.pop(review.offer.order_id, None)
            pages[review.offer.order_id] = page | {"typed": begun}
            text, expires_at = _newest(pages), int(time.time()) + SECONDS
            if row:
                open_checkouts.update(row, pages=text, expires_at=expires_at)
            else:
                open_checkouts.create(OpenCheckouts(id=self._id, pages=text, expires_at=expires_at))

        retrying(attempt, "the checkout", on=Refused)

    def clear(self) -> None:
        with suppress(NotFound):
            retrying(lambda: open_checkouts.delete(open_checkouts.get(self._id)), "the checkout")


def _typed_before(pages: dict[str, Any], offer: Offer) -> dict[str, str]:
    """For a buyer who went back to the cart. The last guest or caller may be someone else."""
    own = (page["typed"] for page in reversed(pages.values()) if page["offer"]["kind"] == OWN)
    return next(own, {}) if offer.kind == OWN else {}


def _newest(pages: dict[str, Any]) -> str:
    kept = list(pages.items())[-_MOST:]
    while len((text := json.dumps(dict(kept), ensure_ascii=False)).encode()) > _MOST_BYTES:
        if len(kept) == 1:
            break
        del kept[0]
    return text


@receiver(erasing)
def forget_drafts(user_id: str, username: str, **_: Any) -> None:
    """Their own, and those of any guest or clerk that have their name or address."""
    Drafts(user_id).clear()
    user = users.get(user_id)
    traces = (user_id, username, user.name, user.email, *(it.email for it in accounts_of(user)))
    sought = {trace.casefold() for trace in traces if trace}

    def attempt(id: str) -> None:
        row = open_checkouts.get(id)
        pages = json.loads(row.pages)
        kept = {key: page for key, page in pages.items() if not sought & _whom_it_names(page)}
        open_checkouts.update(row, pages=_newest(kept))

    for row in open_checkouts.all():
        if any(sought & _whom_it_names(page) for page in json.loads(row.pages).values()):
            with suppress(NotFound):
                retrying(partial(attempt, row.id), "the checkout")


def _whom_it_names(page: dict[str, Any]) -> set[str]:
    typed = DeliveryForm.values_in(page["typed"])
    said = page["offer"]["customer"], typed.get("name", ""), typed.get("email", "")
    return {text.strip().casefold() for text in said}
