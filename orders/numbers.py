"""Order numbers: eight random digits, since a counter would be one row that every order writes."""

import re
from secrets import randbelow

_NUMBER = re.compile(r"#?\s*([1-9][0-9]{3})[\s-]*([0-9]{4})")


def new_number() -> str:
    # Never with a leading zero, which a spreadsheet would drop.
    return str(10_000_000 + randbelow(90_000_000))


def shown_number(number: str) -> str:
    return f"{number[:4]}-{number[4:]}"


def typed_number(text: str) -> str:
    """The number as it is stored, or "" if the text is none."""
    match = _NUMBER.fullmatch(text)
    return "".join(match.groups()) if match else ""
