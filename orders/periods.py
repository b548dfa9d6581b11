"""A range of the shop's days, as reports and exports take it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from django import forms
from django.http import QueryDict
from django.utils.functional import cached_property

from catalog.shop import shop_settings
from tablestock import Invalid

# No order lies outside these, and dates that do would overflow in another time zone.
_EARLIEST, _LATEST = date(1000, 1, 1), date(8999, 1, 1)


@dataclass(frozen=True)
class Period:
    """From the first day to the last, both included. `None` leaves that end open."""

    first: date | None = None
    last: date | None = None

    def __post_init__(self) -> None:
        if self.first and self.last and self.first > self.last:
            raise Invalid(f"The first day, {self.first}, is after the last, {self.last}.")

    @cached_property
    def zone(self) -> ZoneInfo:
        return shop_settings().zone

    @property
    def start(self) -> datetime | None:
        return self._midnight(self.first, 0)

    @property
    def end(self) -> datetime | None:
        """The first moment after it."""
        return self._midnight(self.last, 1)

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def holds(self, moment: datetime | None) -> bool:
        if moment is None:
            return not (self.first or self.last)
        return (self.first or date.min) <= self.day_of(moment) <= (self.last or date.max)

    def _midnight(self, day: date | None, later: int) -> datetime | None:
        if day is None:
            return None
        day = min(max(day, _EARLIEST), _LATEST) + timedelta(days=later)
        # In UTC, since a moment before a local midnight can be in the wrong one of two equal hours.
        return datetime.combine(day, time.min, self.zone).astimezone(UTC)


class PeriodForm(forms.Form):
    def __init__(self, data: QueryDict | dict[str, str]) -> None:
        super().__init__(data)
        # `from` cannot be a class attribute's name.
        self.fields = {"from": _day("From"), "to": _day("To"), **self.fields}

    def clean(self) -> None:
        try:
            self.period = Period(self.cleaned_data.get("from"), self.cleaned_data.get("to"))
        except Invalid as error:
            self.add_error("to", str(error))


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
        error_messages={"invalid": "Give a day as year-month-day, such as 2030-01-31."},
    )
