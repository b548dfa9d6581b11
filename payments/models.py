"""What ties an order to Stripe. Neither row holds anything about a card or a person."""

from catalog.models import User
from tablestock import (
    Children,
    Entity,
    Flag,
    Independents,
    Integer,
    Text,
    child_of,
    independent,
)


class CardSession(Entity):
    """An order's Checkout Session, under the order's ID.

    A buyer is given a session's address only once its ID is stored here. So no other session can
    be paid, and one whose creation failed halfway can be left to expire.
    """

    key = child_of(User, "#CARD", protect=True)
    never_shown = True

    # Stored before the call, since a repeat under one idempotency key must be the same request.
    attempt: Integer = Integer()
    ends: Integer = Integer()
    session_id: Text = Text()
    # The shop has begun to stop payment, so no session may be stored from now on.
    closed: Flag = Flag()


class CardPayment(Entity):
    """Leads from a PaymentIntent's ID, which is all that a refund's event names, to its order."""

    key = independent("#CARDPAYMENT", listed=False)
    never_shown = True

    buyer_id: Text = Text(required=True)
    order_id: Text = Text(required=True)


card_sessions = Children(CardSession)
card_payments = Independents(CardPayment)
