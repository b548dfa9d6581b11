"""The card, as one of an order's ways to pay."""

from datetime import timedelta

from catalog.models import Shop
from orders.bills import Bill
from orders.models import Order, Refund
from orders.ways import Way
from payments.amounts import check_chargeable
from payments.gateway import cards_are_on
from payments.operations import close_session, is_under_way, open_session
from payments.refunds import send_refund
from payments.tasks import ask_stripe


class Card(Way):
    name, label, online = "card", "By card", True

    def is_offered(self, shop: Shop) -> bool:
        return cards_are_on()

    def time_to_pay(self, shop: Shop) -> timedelta:
        return timedelta(minutes=30)

    def check(self, bill: Bill) -> None:
        check_chargeable(bill)

    def start(self, order: Order) -> str:
        return open_session(order)

    def settle(self, order: Order) -> None:
        if is_under_way(close_session(order)):
            ask_stripe.enqueue(*order.ids)

    def refund(self, order: Order, refund: Refund) -> None:
        send_refund(order, refund.id, refund.payment_id)
