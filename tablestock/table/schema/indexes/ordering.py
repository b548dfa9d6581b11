"""Values as text for keys. Changing what these give changes the table's layout."""

from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields import number_text
from tablestock.table.schema.indexes.folding import plain_words

# END closes a value. It sorts below every character of one, and AFTER_END sorts just above it.
END, AFTER_END = "#", "$"

_INVERTED = str.maketrans("0123456789", "9876543210")
_EXPONENT_BIAS = 500


def exact_key(value: Any) -> str:
    """The same for equal values, and only for those. It is "" for an empty one."""
    match value:
        case Enum():
            return exact_key(value.value)
        case str():
            return value
        case None:
            return ""
        case int() | Decimal() | float():
            return number_text(_decimal(value) or 0)
        case datetime():
            if value.tzinfo is None:
                raise Invalid(f"The time {value} needs a time zone.")
            return value.astimezone(UTC).replace(tzinfo=None).isoformat(timespec="microseconds")
        case date():
            return value.isoformat()
    raise TypeError(f"An index cannot hold a {type(value).__name__}.")


def sort_key(value: Any) -> str:
    """Text that sorts as the values do, with empty ones first."""
    match value:
        case Enum():
            return sort_key(value.value)
        case str():
            return "-".join(plain_words(value))
        case int() | Decimal() | float():
            return _number_key(_decimal(value))
    return exact_key(value)


def _decimal(value: int | Decimal | float) -> Decimal:
    return Decimal(str(value) if isinstance(value, float) else value)


def _number_key(number: Decimal) -> str:
    if not number:
        return "o"
    digits = "".join(map(str, number.as_tuple().digits)).rstrip("0")
    size = f"{number.adjusted() + _EXPONENT_BIAS:03}{digits}"
    # The "~" puts -1 after -1.5, whose digits begin the same.
    return f"p{size}" if number > 0 else f"m{size.translate(_INVERTED)}~"
