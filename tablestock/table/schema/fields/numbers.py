"""Numbers and flags."""

import re
from decimal import Decimal
from typing import Any, Literal, NoReturn, Unpack

from pynamodb.expressions.condition import Condition

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Options, Stored, T

StoredAs = Literal["N", "S"]

# Narrower than Python's, which takes "NaN", "1_000" and an exponent that would fill the memory.
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?", re.ASCII)
_DIGITS, _EXPONENTS = 38, range(-130, 126)


def number_text(value: int | Decimal) -> str:
    """As DynamoDB keeps it: every digit, but no trailing zeros."""
    text = format(Decimal(value), "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


def decimal_of(value: Any) -> Decimal:
    """A number, or text that spells one, exactly. A float is the digits that it prints as."""
    if not _NUMBER.fullmatch(text := str(value).strip()):
        raise ValueError(f"{value!r} is not a number.")
    return Decimal(text)


def storable_number(value: Any) -> str:
    """The text of a number that DynamoDB can hold, or `ValueError`."""
    exact = decimal_of(value)
    text = number_text(exact) if exact else "0"
    digits = text.replace(".", "").strip("-0")
    if len(digits) > _DIGITS or (exact and exact.adjusted() not in _EXPONENTS):
        raise ValueError(f"A number has at most {_DIGITS} digits, and is from 1E-130 to 1E+125.")
    return text


def attr_type_for(stored_as: str) -> str:
    if stored_as not in ("N", "S"):
        raise TypeError(f"stored_as is “N” for a number or “S” for text, not {stored_as!r}.")
    return stored_as


class Numeric(Field[T]):
    """It reads a number however that is stored, and writes it as `stored_as` says."""

    _empty: Any = None

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        minimum: int | None = None,
        maximum: int | None = None,
        stored_as: StoredAs = "N",
        **options: Unpack[Options],
    ) -> None:
        super().__init__(attr_name, self._empty, **options)
        self.minimum = minimum
        self.maximum = maximum
        self.attr_type = attr_type_for(stored_as)
        self._as_text = stored_as == "S"

    def get_value(self, value: Stored) -> Any:
        return value.get("N") or value.get("S", "")

    def serialize(self, value: Any) -> str | None:
        if value is None:
            return None
        exact = decimal_of(value)
        # Text keeps its zeros: their "19.90" is not "19.9".
        return format(exact, "f") if self._as_text else number_text(exact)

    def _check_number(self, value: float | Decimal) -> None:
        if not Decimal(value).is_finite():
            raise Invalid(f"{self.called} is a number, not {value}.")
        if self.minimum is not None and value < self.minimum:
            raise Invalid(f"{self.called} is at least {self.minimum:,}, not {value}.")
        if self.maximum is not None and value > self.maximum:
            raise Invalid(f"{self.called} is at most {self.maximum:,}, not {value}.")
        try:
            (decimal_of if self._as_text else storable_number)(value)
        except ValueError as error:
            raise Invalid(f"{self.called} cannot be stored. {error}") from None

    def _refuse_arithmetic(self) -> NoReturn:
        raise TypeError(
            f"{self.called} is stored as text, which DynamoDB cannot add to, and in which “10” "
            "is less than “9”. Work the value out in Python, and pass it to update or merge."
        )

    def __lt__(self, other: Any) -> Any:
        return self._refuse_arithmetic() if self._as_text else super().__lt__(other)

    def __le__(self, other: Any) -> Any:
        return self._refuse_arithmetic() if self._as_text else super().__le__(other)

    def __gt__(self, other: Any) -> Any:
        return self._refuse_arithmetic() if self._as_text else super().__gt__(other)

    def __ge__(self, other: Any) -> Any:
        return self._refuse_arithmetic() if self._as_text else super().__ge__(other)

    def between(self, lower: Any, upper: Any) -> Any:
        return self._refuse_arithmetic() if self._as_text else super().between(lower, upper)

    def add(self, *values: Any) -> Any:
        return self._refuse_arithmetic() if self._as_text else super().add(*values)


class Integer(Numeric[int]):
    _empty = 0

    def serialize(self, value: Any) -> str | None:
        return str(value) if type(value) is int else super().serialize(value)

    def deserialize(self, value: str) -> int:
        if value.isdecimal():
            return int(value)
        exact = decimal_of(value)
        if exact != int(exact):
            raise ValueError(f"{value} is not a whole number.")
        return int(exact)

    def check(self, value: Any) -> None:
        self._expect(value, int)
        self._check_number(value)


class Number(Numeric[Decimal | None]):
    """An exact decimal with any number of places. It is `None` when not set."""

    def deserialize(self, value: str) -> Decimal:
        return decimal_of(value)

    def from_json(self, data: Any) -> Decimal:
        return decimal_of(data)

    def check(self, value: Any) -> None:
        if value is not None:
            self._expect(value, Decimal, int)
            self._check_number(value)


class Amount(Number):
    """An exact decimal with few places, such as money."""

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        places: int = 2,
        minimum: int | None = None,
        maximum: int | None = None,
        stored_as: StoredAs = "N",
        **options: Unpack[Options],
    ) -> None:
        super().__init__(
            attr_name, minimum=minimum, maximum=maximum, stored_as=stored_as, **options
        )
        self.places = places

    def deserialize(self, value: str) -> Decimal:
        if self._as_text:
            return decimal_of(value)
        whole, _, decimals = value.partition(".")
        if not (whole + decimals).isdecimal():
            whole, _, decimals = number_text(decimal_of(value)).partition(".")
        # DynamoDB drops trailing zeros, and forms should show 18.50 rather than 18.5.
        return Decimal(f"{whole}.{decimals.rstrip('0').ljust(self.places, '0')}")

    def check(self, value: Any) -> None:
        super().check(value)
        if value is not None and Decimal(f"{Decimal(value):.{self.places}f}") != value:
            raise Invalid(f"{self.called} has at most {self.places} decimals, not {value}.")


class Float(Numeric[float | None]):
    """A measurement, where the last digits do not matter. It is `None` when not set."""

    def deserialize(self, value: str) -> float:
        return float(decimal_of(value))

    def check(self, value: Any) -> None:
        if value is not None:
            self._expect(value, float, int)
            self._check_number(value)


class Flag(Field[bool]):
    attr_type = "BOOL"

    def __init__(self, attr_name: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(attr_name, False, **options)

    def serialize(self, value: Any) -> bool | None:
        # In our own table False is no attribute, which is also what other programs' rows have.
        return bool(value) if value or self.exact else None

    def key_text(self, value: Any) -> str:
        return "true" if value else "false"

    def from_key_text(self, text: str) -> bool:
        if text not in ("true", "false"):
            raise ValueError(f"{text!r} is neither true nor false.")
        return text == "true"

    def __eq__(self, other: Any) -> Condition:  # type: ignore[override]
        return self != True if other is False else super().__eq__(other)  # noqa: E712

    def __ne__(self, other: Any) -> Condition:  # type: ignore[override]
        return self == True if other is False else ~(self == other)  # noqa: E712

    def check(self, value: Any) -> None:
        self._expect(value, bool)
