"""Telling the race's rows from real ones."""

import re

SCRATCH_PREFIX = "race-"
_SCRATCH_ID = re.compile(f"{SCRATCH_PREFIX}[0-9A-Z]{{26}}")


def is_scratch(id: str) -> bool:
    """Whether a user or product belongs to a running race. Lists and the audit pass over those."""
    return bool(_SCRATCH_ID.fullmatch(id))
