"""Amounts as Stripe counts them, by docs.stripe.com/currencies. That differs from ISO 4217."""

from decimal import Decimal

from catalog.money import money
from orders.bills import Bill
from tablestock import Invalid

# ISK and UGX have no decimals either, but Stripe counts them in hundredths.
_NO_DECIMALS = "BIF CLP DJF GNF JPY KMF KRW MGA PYG RWF VND VUV XAF XOF XPF"
_THREE_DECIMALS = "BHD JOD KWD OMR TND"
_PLACES = dict.fromkeys(_NO_DECIMALS.split(), 0) | dict.fromkeys(_THREE_DECIMALS.split(), 3)

_USUAL_LEAST = 50
_LEAST = {
    "AED": 200,
    "CZK": 1500,
    "DKK": 250,
    "GBP": 30,
    "HKD": 400,
    "HUF": 17500,
    "MXN": 1000,
    "MYR": 200,
    "NOK": 300,
    "PLN": 200,
    "RON": 200,
    "SEK": 300,
    "THB": 1000,
}


def to_stripe(amount: Decimal, currency: str) -> int:
    return int(amount.scaleb(_PLACES.get(currency, 2)))


def from_stripe(units: int, currency: str) -> Decimal:
    return Decimal(units).scaleb(-_PLACES.get(currency, 2))


def check_chargeable(bill: Bill) -> None:
    """So that no order holds stock for a payment that Stripe would refuse."""
    least = from_stripe(_LEAST.get(bill.currency, _USUAL_LEAST), bill.currency)
    if bill.total < least:
        problem = f"A card payment must come to at least {money(least, bill.currency)}."
    elif bill.total != round(bill.total, 2):
        problem = f"A card cannot be charged {money(bill.total, bill.currency)}: it must end in 0."
    else:
        return
    raise Invalid.of({"way": f"{problem} Change the order, or pay in another way."})
