"""The race's names in release 1. It lives in the app `race`, which nothing else here imports."""

from race.running import RACE_POLICIES, UNGUARDED, Attempt, Race, run_race
from race.scratch import scratch_rows

__all__ = ["RACE_POLICIES", "UNGUARDED", "Attempt", "Race", "run_race", "scratch_rows"]
