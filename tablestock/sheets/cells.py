"""A cell's text, tidied on the way in. What `outputs` guarded comes back whole."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Context, Decimal

SPREADSHEET_ERRORS = re.compile(r"#(N/A|NAME\?|(REF|VALUE|DIV/0|NUM|NULL|SPILL)!)")
INVISIBLE = "\x00\x1a\u200b\ufeff"
TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how exports make Excel keep leading zeros
# Digits in full width, or grouped by a number format. As a code, each would name something new.
DRESSED_DIGITS = re.compile(r"[0-9０-９]+([\xa0\u202f][0-9]{3})*")
MISSING_CODE = re.compile("n/a|N/A|NaN|nan")
ROUNDED_CODE = re.compile(r"\d([.,]\d+)?E\+\d\d")  # what Excel makes of a long barcode
FLOAT_CODE = re.compile(r"\d+\.0")
SPOILT_CODE = re.compile(f"{MISSING_CODE.pattern}|{ROUNDED_CODE.pattern}|{FLOAT_CODE.pattern}")
FORMULA_STARTS = "-=+@＝＋－＠"
# A control character; the start of a formula, were the line split another way; or an escape.
UNSAFE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e]|_(?=x[0-9A-F]{4})"
    rf"|(?<=[;|\t\r\n])[ \"]*+[{FORMULA_STARTS}]"
)
ESCAPED = re.compile(r"_x([0-9A-F]{4})_")

Lines = Iterator[tuple[int, list[str]]]  # each with its number, which is 0 for JSON's keys


class Figure(str):
    """A number that the file typed as one, so its decimal mark is not in doubt."""


class Verbatim(str):
    """Text that was guarded when it was written, to be taken exactly as it is."""


class Unreadable(str):
    """Stands for a value that is neither text nor a number, and describes it."""


def figure(number: Decimal) -> Figure:
    if not number.is_finite() or not -40 < number.adjusted() < 40:
        return Figure(number)
    if number == number.to_integral_value():
        return Figure(int(number))
    # Programs that count in binary write 19.99 as 19.989999999999998.
    return Figure(f"{number.normalize(Context(prec=15)):f}")


def tidy(cell: str) -> str:
    if type(cell) is not str or not cell:
        return cell
    if cell[0] == "'" and needs_guard(text := ESCAPED.sub(lambda x: chr(int(x[1], 16)), cell[1:])):
        return Verbatim(text)
    text = cell.strip().strip(INVISIBLE).strip()
    if text in ("", "NULL", "null", "\\N"):
        return ""
    if text[0] == "#" and SPREADSHEET_ERRORS.fullmatch(text):
        return Unreadable(f"the spreadsheet error {text}")
    if text[0] == "=" and (formula := TEXT_FORMULA.fullmatch(text)):
        return Verbatim(formula[1])
    if not text.isascii() and DRESSED_DIGITS.fullmatch(text):
        return unicodedata.normalize("NFKC", text).replace(" ", "")
    return unicodedata.normalize("NFC", text.replace("\xa0", " "))


def needs_guard(text: str) -> bool:
    """Whether a spreadsheet would run it, a terminal obey it, or reading alter it."""
    bare = text.lstrip("'")
    risky = bare.startswith(tuple(FORMULA_STARTS)) or UNSAFE.search(bare)
    return bool(risky or SPOILT_CODE.fullmatch(bare) or tidy(bare) != bare)
