"""A race reduced to what its picture needs, small enough to travel in a link."""

from typing import Any

from race.operations import Race

WIDTH = 230
ROW_HEIGHT = 14

_OUTCOMES = {
    "placed": "good",
    "oversold": "bad",
    "stock_wrong": "bad",
    "conflict": "warn",
    "sold_out": "plain",
    "error": "bad",
}


def summarise(races: list[Race]) -> list[dict[str, Any]]:
    """Each buyer's times as x positions, on one scale so that the policies can be compared."""
    starts = [min(attempt.read_start for attempt in race.attempts) for race in races]
    ends = [max(attempt.write_end for attempt in race.attempts) for race in races]
    span = max(0.001, *(end - start for start, end in zip(starts, ends, strict=True)))
    return [
        {
            "policy": race.policy,
            "figures": race.figures(),
            "milliseconds": round(span * 1000),
            "buyers": _buyers(race, start, WIDTH / span),
        }
        for race, start in zip(races, starts, strict=True)
    ]


def _buyers(race: Race, start: float, scale: float) -> list[list[Any]]:
    buyers, figures, placed = [], race.figures(), 0
    taken_off = figures["placed"] - figures["not_taken_off"]
    for outcome, *times in sorted(race.attempts, key=lambda attempt: attempt.write_end):
        placed += outcome == "placed"
        shown = outcome
        if outcome == "placed" and placed > taken_off:
            shown = "oversold" if placed > figures["stock_before"] else "stock_wrong"
        buyers.append([shown, *(round((moment - start) * scale) for moment in times)])
    return buyers


def drawing(summary: dict[str, Any]) -> dict[str, Any]:
    bars = [
        {
            "y": number * ROW_HEIGHT,
            "label": outcome.replace("_", " "),
            "tone": _OUTCOMES[outcome],
            "read_x": read_start,
            "read_width": max(2, read_end - read_start),
            "write_x": write_start,
            "write_width": max(2, write_end - write_start),
        }
        for number, (outcome, read_start, read_end, write_start, write_end) in enumerate(
            summary["buyers"]
        )
    ]
    return summary | {"bars": bars, "axis_y": len(bars) * ROW_HEIGHT + 2}
