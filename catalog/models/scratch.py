"""Telling the race's rows from real ones."""

import re

SCRATCH_PREFIX = "race-"
_SCRATCH_ID = re.compile(f"{SCRATCH_PREFIX}[0-9A-Z]{{26}}")


def is_scratch(id: str) -> bool:
    """Whether an ID is a race's. Release 1 gave such IDs to a real user and product."""
    return bool(_SCRATCH_ID.fullmatch(id))
