"""What many orders come to. The report and the audit both add up here."""

from dataclasses import dataclass, field
from decimal import Decimal

from catalog.money import currency
from orders.bills import ZERO, Tax
from orders.models import CANCELLED, Order


@dataclass
class Takings:
    """The first five are net of returns, and leave cancelled orders out."""

    orders: int = 0
    goods: Decimal = ZERO
    delivery: Decimal = ZERO
    revenue: Decimal = ZERO
    _taxes: dict[Decimal, Tax] = field(default_factory=dict)
    # What returns took off the revenue.
    returned: Decimal = ZERO
    # These take in cancelled orders too, since money may have come and gone for them.
    paid: Decimal = ZERO
    refunded: Decimal = ZERO
    refunds_pending: Decimal = ZERO
    goodwill: Decimal = ZERO
    due: Decimal = ZERO
    # Orders that are in none of the figures, since the shop had another currency then.
    other_currency: int = 0

    def add(self, order: Order) -> Decimal | None:
        """Returns its revenue, or `None` if it counts as no sale."""
        if order.currency not in ("", currency()):
            self.other_currency += 1
            return None
        self.paid += order.paid
        self.refunded += order.refunded
        self.refunds_pending += order.refund_pending
        self.goodwill += order.goodwill
        if order.status == CANCELLED:
            return None
        kept = order.kept
        self.orders += 1
        self.goods += kept.goods
        self.delivery += kept.delivery
        self.revenue += kept.total
        self.returned += sum(each.credit.total for each in order.returns)
        self.due += order.due
        for rate, net, amount in kept.taxes:
            so_far = self._taxes.get(rate, Tax(rate, ZERO, ZERO))
            self._taxes[rate] = Tax(rate, so_far.net + net, so_far.amount + amount)
        return kept.total

    @property
    def tax(self) -> Decimal:
        return sum((tax.amount for tax in self._taxes.values()), ZERO)

    @property
    def tax_added(self) -> Decimal:
        """The part of the tax that was not in the prices."""
        return self.revenue - self.goods - self.delivery

    @property
    def net(self) -> Decimal:
        return self.revenue - self.tax

    @property
    def taxes(self) -> list[Tax]:
        """By rate, the lowest first. With what was not taxed, they add up to the revenue."""
        taxes = sorted(self._taxes.values())
        untaxed = self.net - sum(tax.net for tax in taxes)
        return [Tax(ZERO, untaxed, ZERO), *taxes] if taxes and untaxed else taxes

    @property
    def unasked(self) -> Decimal:
        """The revenue of orders for which the shop asked no payment."""
        held = self.paid - self.refunded - self.refunds_pending
        return self.revenue - self.due - self.goodwill - held
