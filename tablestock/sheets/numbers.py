"""Numbers as people write them. Whether 1,234 is a thousand is decided for its whole column."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from tablestock.sheets.cells import Figure
from tablestock.sheets.problems import BadCell, BadFile, quoted

MARKS = {"point": ".", "comma": ","}
MARK_NAMES = {mark: name for name, mark in MARKS.items()}
CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|RON|INR|BRL|MXN|ZAR|KRW|SGD|HKD"
)
CURRENCY = rf"[A-Z]{{0,2}}\$|[£¥\u20a0-\u20c0฿円元]|{CURRENCY_CODES}|kr\.?|zł|Kč|Ft|Fr\.|Rs\.?"
AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) ?(?P<before>{CURRENCY})? ?(?P<inner_sign>-?)"
    rf"(?P<digits>[0-9.,][0-9.,' ]*?(?:[eE][-+]?[0-9]{{1,2}})?)(?:(?<=[.,])--?)? ?"
    rf"(?P<after>{CURRENCY})?"
)
# Full-width forms only. Unicode's own folding would also turn 10² into 102.
LOOKALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {
    ord(odd): ord(plain) for odd, plain in zip("\xa0\u202f\u2009’−–￥", "   '--¥", strict=True)
}


def _notation(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if other == "," else ""
    return re.compile(rf"(?=.?\d)(?:\d*|{grouped}{indian})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")


NOTATIONS = {".": _notation(".", ","), ",": _notation(",", ".")}


class Written(NamedTuple):
    readings: dict[str, Decimal]  # the value under each decimal mark that fits
    currency: str = ""


@lru_cache(maxsize=4096)
def _parse(text: str) -> Written:
    text = text.translate(LOOKALIKES)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus
        text = f"-{text[1:-1]}"
    if not (amount := AMOUNT.fullmatch(text)):
        return Written({})
    sign = "-" if "-" in (amount["sign"], amount["inner_sign"]) else ""
    digits = amount["digits"].strip()
    readings = {
        mark: Decimal(sign + re.sub(rf"[^-+\deE{mark}]", "", digits).replace(",", "."))
        for mark, notation in NOTATIONS.items()
        if notation.fullmatch(digits)
    }
    return Written(readings, amount["before"] or amount["after"] or "")


def _written(cell: str) -> Written:
    if len(cell) > 50:
        return Written({})
    written = _parse(cell)
    if isinstance(cell, Figure) and "." in written.readings:
        return Written(dict.fromkeys(NOTATIONS, written.readings["."]))
    return written


class NumberColumn:
    """Show it every cell with `see`, call `settle`, and then `read` each."""

    def __init__(self, header: str, *, money: bool = False) -> None:
        self.header = header
        self.currencies: dict[str, str] = {}  # each with the first cell that shows it
        self._money = money
        self._mark = "."
        self._evidence: dict[str, str] = {}
        self._doubt = ""

    def see(self, row: int, cell: str) -> None:
        readings, currency = _written(cell)
        if currency and self._money and currency not in self.currencies:
            self.currencies[currency] = f"{quoted(cell)} in row {row}"
        if len(readings) == 1:
            if (mark := next(iter(readings))) not in self._evidence:
                self._evidence[mark] = f"{quoted(cell)} in row {row}"
        elif readings and not self._doubt and readings["."] != readings[","]:
            low, high = sorted(readings.values(), key=abs)
            self._doubt = (
                f"Row {row}, column {quoted(self.header)}: {quoted(cell)} could be "
                f"{low.normalize():f} or {high:f}"
            )

    def read(self, cell: str) -> Decimal:
        readings, currency = _written(cell)
        if not readings or (currency and not self._money):
            raise BadCell("is not a number")
        if self._mark not in readings:
            raise BadCell(f"is not a number with a decimal {MARK_NAMES[self._mark]}")
        return readings[self._mark]

    def read_whole(self, cell: str) -> int:
        number = self.read(cell)
        if number != number.to_integral_value():
            raise BadCell("is not a whole number")
        return int(number)

    def _settle(self, stated: str | None, elsewhere: set[str]) -> str | None:
        advice = "Say which mark is the decimal one with --decimal point or --decimal comma."
        if len(self.currencies) > 1:
            first, second, *_ = self.currencies.values()
            raise BadFile(
                f"Column {quoted(self.header)} mixes currencies: {first} and {second}. "
                "Give every amount in the same one."
            )
        marks = {MARKS[stated]} if stated else set(self._evidence)
        if len(marks) > 1:
            cells = " and ".join(self._evidence.values())
            raise BadFile(f"Column {quoted(self.header)} mixes notations: {cells}. {advice}")
        if marks or not self._doubt:
            self._mark = next(iter(marks), ".")
            return None
        if len(elsewhere) != 1:
            raise BadFile(f"{self._doubt}. {advice}")
        (self._mark,) = elsewhere
        return (
            f"{self._doubt}. It was read with a decimal {MARK_NAMES[self._mark]}, which another "
            "column has; --decimal would settle it"
        )


def settle(columns: Iterable[NumberColumn], decimal: str | None) -> list[str]:
    """Fix each column's decimal mark: as stated, by its own cells, or else by its neighbours'.

    Returns a warning for each column that had to follow its neighbours.
    """
    columns = list(columns)
    shown = {mark for column in columns for mark in column._evidence}
    return [warning for column in columns if (warning := column._settle(decimal, shown))]
