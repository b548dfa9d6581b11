"""Dates and times."""

from datetime import UTC, date, datetime
from typing import Any, Literal, Unpack

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Options


class Date(Field[date | None]):
    """A day, stored as ISO 8601 text. It is `None` when not set."""

    attr_type = "S"

    def __init__(self, attr_name: str | None = None, **options: Unpack[Options]) -> None:
        super().__init__(attr_name, None, **options)

    def serialize(self, value: date | None) -> str | None:
        return value.isoformat() if value else None

    def deserialize(self, value: str) -> date:
        return date.fromisoformat(value)

    def check(self, value: Any) -> None:
        # To isinstance, a datetime is a date.
        if isinstance(value, datetime):
            raise Invalid(f"{self.called} takes a date with no time, not {value}.")
        if value is not None:
            self._expect(value, date)


class Timestamp(Field[datetime | None]):
    """A moment, stored as ISO 8601 text in UTC. It is `None` when not set."""

    attr_type = "S"

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        auto: Literal["created", "updated", ""] = "",
        **options: Unpack[Options],
    ) -> None:
        if auto not in ("created", "updated", ""):
            raise TypeError(f"auto is “created” or “updated”, not {auto!r}.")
        super().__init__(attr_name, None, **options)
        self.auto = auto

    def serialize(self, value: datetime | None) -> str | None:
        return value.astimezone(UTC).isoformat(timespec="microseconds") if value else None

    def deserialize(self, value: str) -> datetime:
        moment = datetime.fromisoformat(value)
        # In the first or last year, a datetime overflows when it is shown in another time zone.
        if not 1 < moment.year < 9999:
            raise ValueError(f"The year {moment.year} is out of range.")
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)

    def check(self, value: Any) -> None:
        if value is not None:
            self._expect(value, datetime)
            if value.tzinfo is None:
                raise Invalid(f"{self.called} needs a time zone.")
            if not 100 <= value.year <= 9000:
                raise Invalid(f"{self.called} takes the years 100 to 9000, not {value.year}.")
