"""Names as pages and messages give them."""

import re

from django.utils.text import Truncator, capfirst


def label_for(name: str) -> str:
    return capfirst(re.sub(r"\bid\b", "ID", name.replace("_", " ").strip()))


def in_quotes(name: object) -> str:
    """A name for a message, which has to fit in a cookie."""
    return f"“{Truncator(str(name)).chars(60)}”"
