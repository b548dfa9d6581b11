"""Names as pages and messages give them."""

from django.utils.text import Truncator, capfirst


def label_for(name: str) -> str:
    return capfirst(name.replace("_", " "))


def in_quotes(name: object) -> str:
    """A name for a message, which has to fit in a cookie."""
    return f"“{Truncator(str(name)).chars(60)}”"
