"""The checkout's rules: when a form places its order, and what the buyer must see first if not."""

from dataclasses import dataclass, replace

from accounts.operations import guest_for
from accounts.queries import user_named
from catalog.models import Shop, User
from catalog.shop import read_shop, shop_settings
from orders.bills import ZERO
from orders.cart import Cart
from orders.checkout.offers import GUEST, OWN, PHONE, Offer, new_order_id
from orders.checkout.reviews import Reason, Review, what_is_left
from orders.conflicts import AlreadyOrdered, BillChanged, OrderConflict
from orders.models import Delivery, Order, orders
from orders.operations import Choices, Placed, asks_for_details, place_order, selling_terms
from orders.queries import turn
from orders.ways import ways_offered
from tablestock import Invalid, TooLarge


def needs_details(shop: Shop, offer: Offer) -> bool:
    return asks_for_details(shop) or offer.kind != OWN


def needs_a_page(shop: Shop, offer: Offer) -> bool:
    """Whether there is anything to ask between the cart and the order."""
    return needs_details(shop, offer) or len(ways_offered(shop)) > 1


def last_delivery(user_id: str, email: str) -> Delivery:
    """What a checkout starts from. Reading it from the orders costs placing one no write."""
    recent = sorted(orders.of(user_id).reversed().page(size=10), key=turn, reverse=True)
    last = next((order.delivery for order in recent if order.delivery), Delivery(""))
    # The note was about that order, and the account's address may have changed since.
    return last._replace(note="", email=email or last.email)


@dataclass(frozen=True)
class Till:
    """For one visitor. A stranger's `user_id` and `username` are blank."""

    user_id: str
    username: str
    address: str
    cart: Cart
    policy: str

    def place(
        self, shown: Offer, offer: Offer, delivery: Delivery | None, *, complete: bool
    ) -> Placed | Review:
        """Order `offer`, which is what was `shown` with the buyer's entries, at the bill shown.

        It is not `complete` while the shop asks for something and has no valid answer.
        """
        if not self.owns(offer):
            return _review(Reason.OTHER_BUYER, self._as_new(replace(offer, kind=OWN, customer="")))
        if earlier := self._ordered_in_another_tab(offer):
            return _review(Reason.CART_WAS_ORDERED, self._as_new(offer), earlier)
        if self.user_id and not offer.buyer_id:
            return _review(Reason.SIGNED_IN_SINCE, self._as_new(offer))
        if offer.kind != shown.kind:
            return _review(Reason.NEEDS_DETAILS, self._as_new(offer))
        edited = (offer.quantities, offer.option) != (shown.quantities, shown.option)
        ready = complete and not shown.short and not (edited and shown.bill)
        # A form that has its order, as after Back, goes on to be recognised as a repeat.
        earlier = None if ready and offer.kind == OWN else self.order_placed(offer.order_id)
        if not (ready or earlier):
            return _review(Reason.NEW_TOTAL if complete else Reason.NEEDS_DETAILS, offer)
        return self._order(offer, delivery, earlier)

    def owns(self, offer: Offer) -> bool:
        """Whether its form, and what was typed in it, can be this visitor's."""
        if offer.kind == GUEST:
            return not self.user_id
        return offer.buyer_id in ("", self.user_id)

    def order_placed(self, order_id: str) -> Order | None:
        """By this visitor, for themselves or for another."""
        buyer_id = self.cart.placed_for(self.user_id, order_id) or self.user_id
        return orders.get_or_none(buyer_id, order_id) if buyer_id else None

    def _order(
        self, offer: Offer, delivery: Delivery | None, earlier: Order | None
    ) -> Placed | Review:
        try:
            placed = self._place(offer, delivery, earlier)
        except BillChanged:
            # This process may have had older settings than the one that made the page.
            read_shop()
            return _review(Reason.NEW_TOTAL, offer)
        except OrderConflict as conflict:
            return what_is_left(offer, conflict.faults, conflict.products, selling_terms())
        except AlreadyOrdered as error:
            return _review(Reason.FORM_WAS_ORDERED, self._as_new(offer), error.order)
        except TooLarge as error:
            # The rest stays in the cart. A half that is still too large is halved again.
            half = replace(offer, wants=offer.wants[: (len(offer.wants) + 1) // 2])
            return Review(Reason.TOO_LARGE, half.priced(shop_settings()), [str(error)])
        except Invalid as error:
            review = Review(Reason.REFUSED, offer).brought_up_to_date()
            return replace(review, problems=review.problems or [str(error)])
        if offer.kind != OWN:
            self.cart.note_placed_for(self.user_id, offer.order_id, placed.order.parent_id)
        if offer.held is not None:
            ordered = {id: offer.held[id] for id in placed.order.quantities}
            self.cart.remove_ordered(offer.order_id, ordered)
        return placed

    def _place(self, offer: Offer, delivery: Delivery | None, earlier: Order | None) -> Placed:
        buyer_id, guest = earlier.parent_id if earlier else self.user_id, False
        if delivery and offer.kind != OWN and not earlier:
            buyer = _buyer_of(offer, delivery)
            buyer_id, guest = buyer.id, buyer.guest
        clerk = self.username if offer.kind == PHONE else ""
        return place_order(
            buyer_id,
            offer.wants,
            policy=self.policy,
            order_id=offer.order_id,
            delivery=delivery,
            choices=Choices(offer.option, offer.way, self.address, clerk, guest),
            total=offer.bill or sum((line.total for line in offer.lines()), ZERO),
        )

    def _as_new(self, offer: Offer) -> Offer:
        after = self.cart.last_order_id
        return replace(offer, buyer_id=self.user_id, after=after, order_id=new_order_id())

    def _ordered_in_another_tab(self, offer: Offer) -> Order | None:
        last = self.cart.last_order_id
        if not (offer.from_cart and last) or last == offer.after:
            return None
        return None if self.order_placed(offer.order_id) else self.order_placed(last)


def _review(reason: Reason, offer: Offer, earlier: Order | None = None) -> Review:
    return Review(reason, offer, earlier=earlier).brought_up_to_date()


def _buyer_of(offer: Offer, delivery: Delivery) -> User:
    if not (offer.kind == PHONE and offer.customer):
        return guest_for(delivery.email, name=delivery.name, token=offer.order_id)
    if customer := user_named(offer.customer):
        return customer
    raise Invalid(
        f"No customer has the username or ID “{offer.customer}”, or is alone in having that e-mail "
        "address. Look them up under Users, or leave it empty for a guest."
    )
