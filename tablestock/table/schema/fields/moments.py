"""Dates and times, as ISO 8601 text, in a format of the table's own, or counted from 1970."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import Any, Literal, Unpack
from zoneinfo import ZoneInfo

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import Field, Options, Stored
from tablestock.table.schema.fields.numbers import StoredAs, attr_type_for, decimal_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECONDS_IN = {"seconds": 1_000_000, "milliseconds": 1_000}
_DIRECTIVE = re.compile(r"%(?:3f|:z|.)")


def _formatted(moment: datetime, pattern: str) -> str:
    """`strftime`, with milliseconds, an offset with a colon, and four digits for every year."""
    offset = f"{moment:%z}"
    own = {
        "%Y": f"{moment.year:04}",
        "%3f": f"{moment.microsecond // 1000:03}",
        "%:z": f"{offset[:3]}:{offset[3:]}",
    }
    return moment.strftime(_DIRECTIVE.sub(lambda match: own.get(match[0], match[0]), pattern))


def _parsed(text: str, pattern: str) -> datetime:
    return datetime.strptime(text, pattern.replace("%3f", "%f").replace("%:z", "%z"))


def _check_pattern(pattern: str) -> None:
    sample = datetime(2030, 11, 28, 13, 14, 15, tzinfo=UTC)
    try:
        reads_back = _parsed(_formatted(sample, pattern), pattern).year == sample.year
    except (ValueError, re.error):
        reads_back = False
    if not reads_back:
        raise TypeError(
            f"The format {pattern!r} cannot be read back. Give a pattern such as “%Y-%m-%d”, "
            "or for a Timestamp “seconds” or “milliseconds”."
        )


class Date(Field[date | None]):
    """A day, stored as text. It is `None` when not set."""

    attr_type = "S"

    def __init__(
        self, attr_name: str | None = None, *, format: str = "", **options: Unpack[Options]
    ) -> None:
        super().__init__(attr_name, None, **options)
        self.format = format
        if format:
            _check_pattern(format)

    def serialize(self, value: date | None) -> str | None:
        if value and self.format:
            return _formatted(datetime(value.year, value.month, value.day), self.format)
        return value.isoformat() if value else None

    def deserialize(self, value: str) -> date:
        return _parsed(value, self.format).date() if self.format else date.fromisoformat(value)

    def from_json(self, data: Any) -> date:
        return date.fromisoformat(data)

    def check(self, value: Any) -> None:
        # To isinstance, a datetime is a date.
        if isinstance(value, datetime):
            raise Invalid(f"{self.called} takes a date with no time, not {value}.")
        if value is not None:
            self._expect(value, date)


class Timestamp(Field[datetime | None]):
    """A moment, by default stored as ISO 8601 text in UTC. It is `None` when not set."""

    def __init__(
        self,
        attr_name: str | None = None,
        *,
        auto: Literal["created", "updated", ""] = "",
        format: str = "",
        stored_as: StoredAs | None = None,
        zone: str = "",
        **options: Unpack[Options],
    ) -> None:
        if auto not in ("created", "updated", ""):
            raise TypeError(f"auto is “created” or “updated”, not {auto!r}.")
        super().__init__(attr_name, None, **options)
        self.auto = auto
        self.format = format
        self.zone = ZoneInfo(zone) if zone else UTC
        self._unit = _MICROSECONDS_IN.get(format)
        self.attr_type = attr_type_for(stored_as or ("N" if self._unit else "S"))
        if format and not self._unit:
            _check_pattern(format)

    def get_value(self, value: Stored) -> Any:
        return value.get("S") or value.get("N", "")

    def serialize(self, value: datetime | None) -> str | None:
        if value is None:
            return None
        if self._unit:
            return str((value - _EPOCH) // timedelta(microseconds=self._unit))
        local = value.astimezone(self.zone)
        if self.format:
            return _formatted(local, self.format)
        return local.isoformat(timespec="microseconds")

    def deserialize(self, value: str) -> datetime:
        if self._unit:
            moment = _EPOCH + timedelta(microseconds=int(decimal_of(value) * self._unit))
        elif not self.format or self.format.startswith(("%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M")):
            moment = self._from_iso(value)
        else:
            moment = _parsed(value, self.format)
        # In the first or last year, a datetime overflows when it is shown in another time zone.
        if not 1 < moment.year < 9999:
            raise ValueError(f"The year {moment.year} is out of range.")
        return moment if moment.tzinfo else moment.replace(tzinfo=self.zone)

    def _from_iso(self, text: str) -> datetime:
        """Far quicker than a pattern, and it takes rows that have more or fewer decimals."""
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            return _parsed(text, self.format or "%Y-%m-%dT%H:%M:%S")

    def from_json(self, data: Any) -> datetime:
        return datetime.fromisoformat(data)

    def check(self, value: Any) -> None:
        if value is not None:
            self._expect(value, datetime)
            if value.tzinfo is None:
                raise Invalid(f"{self.called} needs a time zone.")
            if not 100 <= value.year <= 9000:
                raise Invalid(f"{self.called} takes the years 100 to 9000, not {value.year}.")
