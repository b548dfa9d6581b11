"""The geometry of a bar chart. In percent, it fills any width while its text keeps its size."""

from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal
from typing import NamedTuple

# The bars stand between these heights. Above is the scale's label, and below are the dates.
_TOP, _BASE = 12, 88


class Bar(NamedTuple):
    day: date
    text: str
    x: str
    y: str
    width: str
    height: str


class Chart(NamedTuple):
    title: str
    bars: list[Bar]
    highest: str
    top: int = _TOP
    base: int = _BASE


def bar_chart(title: str, values: Mapping[date, Decimal], show: Callable[[Decimal], str]) -> Chart:
    highest = max(values.values())
    slot = 100 / len(values)
    width = min(slot * 0.8, 12)
    bars = []
    for number, (day, value) in enumerate(values.items()):
        # A day with little is still told apart from a day with nothing.
        height = max(float(value / highest) * (_BASE - _TOP), 0.6) if value > 0 else 0
        box = ((number + 0.5) * slot - width / 2, _BASE - height, width, height)
        bars.append(Bar(day, show(value), *(f"{length:.2f}%" for length in box)))
    return Chart(title, bars, show(highest))
