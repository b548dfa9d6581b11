"""Amounts of money in the shop's currency: as they are stored, charged and shown."""

from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal, localcontext
from functools import cache, lru_cache

from babel.numbers import format_currency, get_currency_precision
from django.conf import settings

from tablestock import Amount

MAX_PRICE = 1_000_000_000
# Wide enough for any number that another program can store.
_EXACT = Context(MAX_PREC, ROUND_HALF_UP)
_precision = cache(get_currency_precision)


def currency() -> str:
    return str(settings.TABLESTOCK_CURRENCY)


def places(code: str = "") -> int:
    """The currency's decimals: 2 for dollars, 0 for yen and 3 for dinars."""
    return _precision(code or currency())


def smallest_unit(code: str = "") -> Decimal:
    return Decimal(1).scaleb(-places(code))


def rounded(amount: Decimal, code: str = "") -> Decimal:
    """To the smallest unit, halves up. Another program's 3.3000000000000003 is charged as 3.30."""
    return amount.quantize(smallest_unit(code), context=_EXACT)


def money(amount: Decimal | None, code: str = "") -> str:
    """Such as $1,200.00 or ¥1,200. `code` is for an amount that was stored with its currency."""
    return "—" if amount is None else _written(amount, code or currency())


@lru_cache(maxsize=4096)
def _written(amount: Decimal, code: str) -> str:
    with localcontext(_EXACT):
        # Adding 0 takes the sign off a negative zero.
        return format_currency(Decimal(0) + amount, code, locale="en")


class Money(Amount):
    """An amount that is held to the currency's smallest unit."""

    def __init__(self, attr_name: str | None = None, *, guarded: bool = False) -> None:
        super().__init__(attr_name, minimum=0, maximum=MAX_PRICE, guarded=guarded)

    @property
    def places(self) -> int:
        return places()

    @places.setter
    def places(self, _: int) -> None:
        """The currency decides, whatever `Amount` assigns."""


class Percent(Amount):
    """A tax rate, such as 8.875."""

    def __init__(self, *, guarded: bool = False) -> None:
        super().__init__(places=3, minimum=0, maximum=100, guarded=guarded)

    def deserialize(self, value: str) -> Decimal:
        # 20, and not 20.000.
        return Decimal(value)
