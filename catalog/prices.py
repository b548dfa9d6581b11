"""Prices as people write them, in a file or in a form."""

import re
from decimal import Decimal
from typing import Any

from django import forms

from catalog.money import MAX_PRICE, currency, places, rounded
from tablestock import Invalid
from tablestock.sheets import Findings, Numbers

CODES = (
    "USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|KRW|SGD|HKD"
    "|TRY|ILS|THB|AED|SAR|RUB|UAH|ARS|CLP|COP|TWD|ISK|IDR|MYR|PHP|VND|NGN|KES|EGP|BGN|KWD|BHD"
)
_SIGN = rf"{CODES}|[A-Z]{{0,2}}[$＄]|[£¥￥\u20a0-\u20c0฿円元]|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
_CURRENCY = re.compile(rf"^([-+−(]?\s?)(?P<before>{_SIGN})|(?P<after>{_SIGN})(\)?)$")
_IN_HEADER = re.compile(rf"(?<![A-Za-z])((?i:{CODES})|[$£¥€₹])(?![A-Za-z])")
# The currencies that each sign can stand for.
_MEANINGS = {
    **dict.fromkeys("$＄", "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD"),
    **dict.fromkeys("¥￥円元", "JPY CNY"),
    **{"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₴": "UAH"},
    **{"฿": "THB", "₪": "ILS", "₫": "VND", "₱": "PHP", "₦": "NGN", "zł": "PLN", "Kč": "CZK"},
    **{"US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD"},
    **{"R$": "BRL", "S$": "SGD", "HK$": "HKD", "MX$": "MXN", "Ft": "HUF", "Fr": "CHF"},
    **{"kr": "SEK NOK DKK ISK", "Rs": "INR PKR LKR NPR"},
}


def split_currency(cell: str) -> tuple[str, str]:
    """The bare number, and the sign or code that stood with it."""
    if len(cell) > 50 or not (found := _CURRENCY.search(cell)):
        return _settled(cell), ""
    return _settled(_CURRENCY.sub(r"\1\4", cell, count=1)), found["before"] or found["after"]


def _settled(number: str) -> str:
    """1,200 yen can only be a thousand and more, and 1.250 dinars are written with their fils."""
    # A workbook's number, which is a subclass, is in no doubt.
    doubt = type(number) is str and re.fullmatch(r" *([1-9]\d{0,2})([.,])(\d{3}) *", number)
    if doubt and places() == 0:
        return doubt[1] + doubt[3]
    return f"{number.strip()}0" if doubt and (places(), doubt[2]) == (3, ".") else number


def header_currency(header: str) -> str:
    return found[1].upper() if (found := _IN_HEADER.search(header)) else ""


def is_foreign(sign: str) -> bool:
    meanings = _MEANINGS.get(sign.rstrip("."), sign.upper())
    return bool(sign) and currency().upper() not in meanings.split()


def checked_price(amount: Decimal) -> Decimal:
    if not 0 <= amount <= MAX_PRICE:
        raise Invalid(f"is not a price from 0 to {MAX_PRICE:,}")
    if amount != rounded(amount):
        raise Invalid(f"has more decimals than the {places()} of {currency()}")
    return rounded(abs(amount))


class PriceField(forms.Field):
    """Takes what a list's price column does: 1.234,50 as well as $1,234.50."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def to_python(self, value: Any) -> Decimal | None:
        if not (typed := str("" if value is None else value).strip()):
            return None
        number, sign = split_currency(typed)
        numbers, findings = Numbers(), Findings()
        numbers.see("", 0, number)
        numbers.settle(findings)
        try:
            if is_foreign(sign):
                raise Invalid(f"is not in the shop’s currency, {currency()}")
            if findings.doubts:
                raise Invalid("could be read in two ways. Write it as 1234 or as 1.23")
            return checked_price(numbers.read("", number))
        except Invalid as error:
            raise forms.ValidationError(f"“{typed[:50]}” {error}.", code="invalid") from None
