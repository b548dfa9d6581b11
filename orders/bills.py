"""What an order comes to. The cart, the checkout, the order and its returns all add up here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple

from catalog.models import DeliveryOption, Shop
from catalog.money import currency, rounded

ZERO = Decimal(0)


class Line(NamedTuple):
    product_id: str
    name: str
    quantity: int
    price: Decimal
    # In percent: the product's own rate, or else the shop's.
    tax_rate: Decimal = ZERO
    sku: str = ""
    # Whether it took units from the stock.
    counted: bool = True

    @property
    def total(self) -> Decimal:
        return self.price * self.quantity


class Tax(NamedTuple):
    rate: Decimal
    # What is taxed at this rate, without the tax.
    net: Decimal
    amount: Decimal


class Bill(NamedTuple):
    """`goods` and `delivery` are as priced, so they hold the tax if it is included."""

    goods: Decimal = ZERO
    delivery: Decimal = ZERO
    # One for each rate above 0, the lowest first.
    taxes: tuple[Tax, ...] = ()
    total: Decimal = ZERO
    tax_included: bool = False
    # The name of the delivery option, and the tax rate of its charge.
    option: str = ""
    delivery_rate: Decimal = ZERO
    currency: str = ""

    @property
    def tax(self) -> Decimal:
        return sum((tax.amount for tax in self.taxes), ZERO)

    def made_out_for(self, lines: Iterable[Line], delivery: Decimal) -> "Bill":
        """On the same terms. Tax is rounded once for each rate, not for each line."""
        goods, by_rate = ZERO, defaultdict(Decimal, {self.delivery_rate: delivery})
        for line in lines:
            goods += line.total
            by_rate[line.tax_rate] += line.total
        taxes = tuple(self._tax(*each) for each in sorted(by_rate.items()) if all(each))
        added = ZERO if self.tax_included else sum(tax.amount for tax in taxes)
        total = goods + delivery + added
        return self._replace(goods=goods, delivery=delivery, taxes=taxes, total=total)

    def less(self, other: "Bill") -> "Bill":
        theirs = {tax.rate: tax for tax in other.taxes}
        taxes = []
        for rate, net, amount in self.taxes:
            off = theirs.get(rate, Tax(rate, ZERO, ZERO))
            taxes.append(Tax(rate, net - off.net, amount - off.amount))
        return self._replace(
            goods=self.goods - other.goods,
            delivery=self.delivery - other.delivery,
            taxes=tuple(tax for tax in taxes if tax.net or tax.amount),
            total=self.total - other.total,
        )

    def _tax(self, rate: Decimal, priced: Decimal) -> Tax:
        if self.tax_included:
            amount = rounded(priced * rate / (100 + rate), self.currency)
            return Tax(rate, priced - amount, amount)
        return Tax(rate, priced, rounded(priced * rate / 100, self.currency))


def bill_for(lines: Sequence[Line], shop: Shop, option: DeliveryOption | None) -> Bill:
    """At the shop's present terms. Delivery is taxed at the shop's own rate."""
    terms = Bill(tax_included=shop.prices_include_tax, currency=currency())
    if not (option and lines):
        return terms.made_out_for(lines, ZERO)
    terms = terms._replace(option=option.name, delivery_rate=shop.tax_rate or ZERO)
    return terms.made_out_for(lines, option.charge(sum((line.total for line in lines), ZERO)))


def option_named(shop: Shop, name: str) -> DeliveryOption | None:
    """The first if none has this name, and `None` if the shop has no options."""
    named = [option for option in shop.delivery_options if option.name == name]
    return next(iter(named or shop.delivery_options), None)
