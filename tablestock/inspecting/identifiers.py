"""Python names for what a table calls things. Whatever goes in, an ASCII identifier comes out."""

import keyword
import re
from collections.abc import Container, Iterable
from functools import lru_cache

from anyascii import anyascii

MAX_WORDS = 8
_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+")
# A key that is named for its role holds different things in different rows.
_ROLE = re.compile(
    r"((gsi|lsi|gs|ls|idx|index|table|primary|partition|sort|hash|range|key|pk|sk|hk|rk|p|s|data)"
    r"\d*|\d+)+"
)


def words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(anyascii(text[:255]))][:MAX_WORDS]


def snake(text: str) -> str:
    return "_".join(words(text))


def pascal(text: str) -> str:
    return "".join(word.capitalize() for word in words(text))


@lru_cache(1024)
def is_role(attribute: str) -> bool:
    """Whether a key's name, like PK or GSI1-SK, says nothing of what it holds."""
    return bool(_ROLE.fullmatch("".join(words(attribute))))


def singular(name: str) -> str:
    if name.endswith(("ss", "us", "is", "series", "news", "settings", "stats", "details")):
        return name
    if name.endswith("ies") and not name.endswith(("movies", "cookies")):
        return f"{name[:-3]}y"
    if name.endswith(("sses", "shes", "ches", "xes")):
        return name[:-2]
    return name.removesuffix("s") if len(name) > 3 else name


def sounds_secret(name: str) -> bool:
    return not {"password", "secret", "token"}.isdisjoint(words(name))


def spelled_out(short: str, candidates: Iterable[str]) -> str:
    """The shortest candidate that an abbreviation such as “shp” could stand for, or nothing."""
    letters = re.compile(".*?".join(short))
    return min((name for name in candidates if letters.match(name)), key=len, default="")


def unused(name: str, taken: Container[str], noun: str) -> str:
    """The name, or one like it. `noun` is what mends an empty or a reserved one."""
    joint = "" if noun[0].isupper() else "_"
    if not name[:1].isalpha():
        name = joint.join(filter(None, (noun, name)))
    elif keyword.iskeyword(name):
        name = f"{name}{joint}{noun}"
    free, number = name, 1
    while free in taken:
        number += 1
        free = f"{name}{joint}{number}"
    return free
