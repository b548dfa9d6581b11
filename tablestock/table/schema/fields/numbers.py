"""Numbers and flags."""

from decimal import Decimal
from typing import Any, Unpack

from pynamodb.expressions.condition import Condition

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Options, T


def number_text(value: int | Decimal) -> str:
    """As DynamoDB keeps it: every digit, but no trailing zeros."""
    text = format(Decimal(value), "f")
    return text.rstrip("0").rstrip(".") if "." in text else text


class _Number(Field[T]):
    attr_type = "N"

    def __init__(
        self,
        attr_name: str | None,
        empty: T,
        minimum: int | None,
        maximum: int | None,
        options: Options,
    ) -> None:
        super().__init__(attr_name, empty, **options)
        self.minimum = minimum
        self.maximum = maximum

    def serialize(self, value: Any) -> str | None:
        return None if value is None else number_text(value)

    def _check_range(self, value: int | Decimal) -> None:
        if self.minimum is not None and value < self.minimum:
            raise Invalid(f"{self.called} is at least {self.minimum:,}, not {value}.")
        if self.maximum is not None and value > self.maximum:
            raise Invalid(f"{self.called} is at most {self.maximum:,}, not {value}.")


class Integer(_Number[int]):
    def __init__(
        self,
        attr_name: str | None = None,
        *,
        minimum: int | None = None,
        maximum: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(attr_name, 0, minimum, maximum, options)

    def deserialize(self, value: str) -> int:
        return int(Decimal(value))

    def check(self, value: Any) -> None:
        self._expect(value, int)
        self._check_range(value)


class Amount(_Number[Decimal | None]):
    """An exact decimal, such as money. It is `None` when not set."""

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        places: int = 2,
        minimum: int | None = None,
        maximum: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(attr_name, None, minimum, maximum, options)
        self.places = places

    def deserialize(self, value: str) -> Decimal:
        # DynamoDB drops trailing zeros, and forms should show 18.50 rather than 18.5.
        exact = Decimal(value)
        padded = Decimal(f"{exact:.{self.places}f}")
        return padded if padded == exact else exact

    def check(self, value: Any) -> None:
        if value is None:
            return
        self._expect(value, Decimal, int)
        exact = Decimal(value)
        if not exact.is_finite():
            raise Invalid(f"{self.called} is a number, not {value}.")
        self._check_range(exact)
        if Decimal(f"{exact:.{self.places}f}") != exact:
            raise Invalid(f"{self.called} has at most {self.places} decimals, not {value}.")


class Flag(Field[bool]):
    attr_type = "BOOL"

    def __init__(self, attr_name: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(attr_name, False, **options)

    def serialize(self, value: Any) -> bool | None:
        # False is stored as no attribute, which is also what other programs' rows have.
        return True if value else None

    def __eq__(self, other: Any) -> Condition:  # type: ignore[override]
        return self != True if other is False else super().__eq__(other)  # noqa: E712

    def __ne__(self, other: Any) -> Condition:  # type: ignore[override]
        return self == True if other is False else ~(self == other)  # noqa: E712

    def check(self, value: Any) -> None:
        self._expect(value, bool)
