"""The race's names in release 1. It lives in the app `race`, which nothing else here imports."""

from race.running import RACE_POLICIES, UNGUARDED, Attempt, Race, run_race
from race.scratch import scratch_rows
from race.timeline import ROW_HEIGHT, WIDTH, drawing, summarise

__all__ = [
    "RACE_POLICIES",
    "ROW_HEIGHT",
    "UNGUARDED",
    "WIDTH",
    "Attempt",
    "Race",
    "drawing",
    "run_race",
    "scratch_rows",
    "summarise",
]
