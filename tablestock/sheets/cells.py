"""A cell's text: tidied on the way in, and guarded on the way out so that it comes back whole."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Context, Decimal

NULLS = frozenset({"NULL", "null", "\\N"})
SPREADSHEET_ERRORS = frozenset(
    {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"}
)
FORMULA_STARTS = tuple("=+-@＝＋－＠")
INVISIBLE = "\x00\x1a\u200b\ufeff"
TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports make Excel keep leading zeros
ROUNDED_CODE = re.compile(r"\d([.,]\d+)?E\+\d\d")  # what Excel makes of a long barcode
WHOLE_WITH_POINT = re.compile(r"\d+\.0")
# Digits in full width, or grouped by a number format. As a code, each would name something new.
DRESSED_DIGITS = re.compile(r"[0-9０-９]+([\xa0\u202f][0-9]{3})*")
PLACEHOLDERS = frozenset({"n/a", "N/A", "NaN", "nan"})
FLOAT_DIGITS = Context(prec=15)


class Figure(str):
    """A number that the file typed as one, so its decimal mark is not in doubt."""


class Verbatim(str):
    """Text that was guarded when it was written, to be taken exactly as it is."""


class Unreadable(str):
    """Stands for a value that is neither text nor a number, and describes it."""


@dataclass(frozen=True)
class Grid:
    """One view of a file as numbered rows: a worksheet, a JSON list or a choice of separator."""

    rows: Callable[[], Iterator[tuple[int, list[str]]]]
    name: str = ""
    separated: bool = False


def figure(number: Decimal) -> Figure:
    if not -40 < number.adjusted() < 40:
        return Figure(number)
    if number == number.to_integral_value():
        return Figure(int(number))
    # Programs that count in binary write 19.99 as 19.989999999999998.
    return Figure(f"{number.normalize(FLOAT_DIGITS):f}")


def tidy(cell: str) -> str:
    if type(cell) is not str or not cell:
        return cell
    if cell[0] == "'" and _needs_guard(cell[1:]):
        return Verbatim(cell[1:])
    text = cell.strip().strip(INVISIBLE).strip()
    if text in NULLS:
        return ""
    if text in SPREADSHEET_ERRORS:
        return Unreadable(f"the spreadsheet error {text}")
    if formula := TEXT_FORMULA.fullmatch(text):
        return Verbatim(formula[1])
    if text.isascii():
        return text
    if DRESSED_DIGITS.fullmatch(text):
        return unicodedata.normalize("NFKC", text).replace(" ", "")
    return unicodedata.normalize("NFC", text)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run, or that reading would alter."""
    return f"'{text}" if _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'")
    return (
        bare.startswith(FORMULA_STARTS)
        or tidy(bare) != bare
        or bare in PLACEHOLDERS
        or bool(ROUNDED_CODE.fullmatch(bare) or WHOLE_WITH_POINT.fullmatch(bare))
    )
