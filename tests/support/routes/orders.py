from orders.operations import place_order
from orders.wants import Want
from tests.support.routes.people import ANYONE, MEMBERS, ORDER, OWNER, STAFF

RULES = {
    "cart": ([], ANYONE),
    "cart-add": ([], ANYONE),
    "cart-update": ([], ANYONE),
    "cart-remove": (["p#1"], ANYONE),
    # A stranger's valid form is sent on to sign in; tests/orders shows that.
    "checkout": ([], ANYONE),
    "checkout-page": ([ORDER], ANYONE),
    "checkout-phone": ([], STAFF),
    "order-list": ([], MEMBERS),
    "order-detail": ([ORDER], OWNER),
    "order-cancel": ([ORDER], OWNER),
    "order-pay": ([ORDER], OWNER),
    "order-receipt": ([ORDER], OWNER),
    "order-ship": ([ORDER], STAFF),
    "order-tracking": ([ORDER], STAFF),
    "order-paid": ([ORDER], STAFF),
    "order-note": ([ORDER], STAFF),
    "order-paid-back": ([ORDER], STAFF),
    "order-correct": ([ORDER], STAFF),
    "order-return": ([ORDER], STAFF),
    "queue": ([], STAFF),
    "queue-ship": ([], STAFF),
    "queue-slips": ([], STAFF),
    "queue-status": (["shipped"], STAFF),
}


def add_samples():
    place_order("U1", [Want("p#0", 2), Want("p#1", 1)], order_id=ORDER)
