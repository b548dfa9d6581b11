"""Numbers as people write them. Whether 1,234 is a thousand is decided for its whole column."""

import re
from decimal import Decimal
from functools import lru_cache

from tablestock.sheets.cells import Figure
from tablestock.sheets.problems import BadFile, Findings, quoted
from tablestock.table.errors import Invalid

MARKS = {"point": ".", "comma": ","}
AMOUNT = re.compile(r"([-+]?) *([0-9.,][0-9.,' ]*?(?:[eE][-+]?[0-9]{1,2})?)(?:(?<=[.,])--?)? *")
# Full-width forms only. Unicode's own folding would also turn 10² into 102.
LOOKALIKES = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "\xa0\u202f\u2009’−–", "   '--"
)


def _notation(mark: str, other: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?P<gap>[{other}' ])\d{{3}}(?:(?P=gap)\d{{3}})*"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if other == "," else ""
    return re.compile(rf"(?=.?\d)(?:\d*|{grouped}{indian})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?")


NOTATIONS = {"point": _notation(".", ","), "comma": _notation(",", ".")}


@lru_cache(maxsize=4096, typed=True)
def _readings(cell: str) -> dict[str, Decimal]:
    """The value under each decimal mark that fits."""
    text = re.sub(r"^\((.*)\)$", r"-\1", cell.translate(LOOKALIKES).strip())  # as accountants do
    if not (amount := AMOUNT.fullmatch(text)):
        return {}
    sign, digits = amount.groups()
    found = {
        mark: Decimal(sign + re.sub(rf"[^-+\deE{MARKS[mark]}]", "", digits).replace(",", "."))
        for mark, notation in NOTATIONS.items()
        if notation.fullmatch(digits)
    }
    return dict.fromkeys(MARKS, found["point"]) if type(cell) is Figure and found else found


class Numbers:
    """A list's numbers. Show it every one with `see`, call `settle`, and then `read` each."""

    def __init__(self, decimal: str = "") -> None:
        self._stated = decimal
        self._marks: dict[str, str] = {}
        self._evidence: dict[str, dict[str, str]] = {}  # for each column and mark, a cell
        self._doubts: dict[str, str] = {}

    def see(self, column: str, row: int, cell: str) -> None:
        readings = _readings(cell) if len(cell) <= 50 else {}
        evidence = self._evidence.setdefault(column, {})
        if len(readings) == 1 and (mark := next(iter(readings))) not in evidence:
            evidence[mark] = f"{quoted(cell)} in row {row}"
        elif len(set(readings.values())) == 2 and column not in self._doubts:
            low, high = sorted(readings.values(), key=abs)
            place = f"Row {row}, column {quoted(column)}: {quoted(cell)}"
            self._doubts[column] = f"{place} could be {low.normalize():f} or {high:f}"

    def settle(self, findings: Findings) -> None:
        """Fix each column's mark: as stated, by its own cells, or else by its neighbours'."""
        shown = {mark for evidence in self._evidence.values() for mark in evidence}
        for column, evidence in self._evidence.items():
            doubt = self._doubts.get(column)
            if self._stated or len(evidence) == 1:
                self._marks[column] = self._stated or next(iter(evidence))
            elif evidence:
                mixed = f"mixes notations: {' and '.join(evidence.values())}"
                findings.doubts.append(BadFile(f"Column {quoted(column)} {mixed}.", ask="decimal"))
            elif doubt and len(shown) == 1:
                (self._marks[column],) = (mark,) = shown
                guess = f"It was read with a decimal {mark}, which another column has"
                findings.warn(f"{doubt}. {guess}", ask="decimal")
            elif doubt:
                findings.doubts.append(BadFile(f"{doubt}.", ask="decimal"))

    def read(self, column: str, cell: str) -> Decimal:
        """Raises `Invalid`, whose message completes a sentence that starts with the cell."""
        if len(cell) > 50 or not (readings := _readings(cell)):
            raise Invalid("is not a number")
        if (mark := self._marks.get(column) or next(iter(readings))) not in readings:
            raise Invalid(f"is not a number with a decimal {mark}")
        return readings[mark]

    def read_whole(self, column: str, cell: str) -> int:
        if (number := self.read(column, cell)) != number.to_integral_value():
            raise Invalid("is not a whole number")
        return int(number)
