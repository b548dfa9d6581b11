"""Attribute values: their limits, their canonical spelling and their size in bytes.

One pass does all three, because every write needs all three.
"""

import base64
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any

from tablestock.embedded.errors import BadRequest
from tablestock.embedded.wire import Json, malformed

MAX_DEPTH = 32
MAX_DIGITS = 38
_EXPONENTS = range(-130, 126)
# Decimal alone would also take "NaN", "1_0", padding and the digits of other scripts.
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,37}")


def utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:
        raise BadRequest("Strings must be valid Unicode") from None


def canonical_map(attributes: Json, depth: int = 1) -> tuple[Json, int]:
    """The attributes as DynamoDB would store them, and their size with their names."""
    result, total = {}, 0
    for name, value in attributes.items():
        size = 0
        if type(value) is dict and len(value) == 1 and name.isascii() and depth <= MAX_DEPTH:
            # Most attributes are plain text or counts, which are canonical already.
            if type(text := value.get("S")) is str and text.isascii():
                size = len(name) + len(text)
            elif type(text := value.get("N")) is str and _PLAIN_INTEGER.fullmatch(text):
                size = len(name) + (len(text.strip("-0")) + 1) // 2 + 1
        if not size:
            value, size = _canonical(value, depth)
            size += len(utf8(name))
        result[name] = value
        total += size
    return result, total


def _canonical(value: object, depth: int) -> tuple[Json, int]:
    if not isinstance(value, dict) or len(value) != 1:
        raise BadRequest("An attribute value must hold exactly one of the supported data types")
    if depth > MAX_DEPTH:
        raise BadRequest(f"Nesting levels have exceeded the supported limit of {MAX_DEPTH}")
    ((kind, content),) = value.items()
    if type(value[kind]) is not _CONTENT.get(kind):
        raise malformed(f"Not a valid attribute value of type {kind}")
    result: Any
    if kind in _SCALARS:
        result, size = _SCALARS[kind](content)
    elif kind == "M":
        result, size = canonical_map(content, depth + 1)
        size += 3 + len(result)
    elif kind == "L":
        members = [_canonical(member, depth + 1) for member in content]
        result = [member for member, _ in members]
        size = 3 + sum(size + 1 for _, size in members)
    elif kind in ("SS", "NS", "BS"):
        result, size = _set(kind, content)
    elif kind == "NULL" and not content:
        raise BadRequest("A NULL attribute value must be true")
    else:
        result, size = content, 1
    return {kind: result}, size


def _string(text: str) -> tuple[str, int]:
    return text, len(utf8(text))


def _number(text: str) -> tuple[str, int]:
    try:
        number = Decimal(text) if _NUMBER.fullmatch(text) else None
    except InvalidOperation:
        number = None
    if number is None:
        raise BadRequest(f"The parameter cannot be converted to a numeric value: {text[:50]}")
    if not number:
        return "0", 1
    if number.adjusted() not in _EXPONENTS:
        raise BadRequest("A number's magnitude must be at least 1E-130 and below 1E+126")
    # Unlike normalize(), formatting never rounds to the context's 28 digits.
    plain = f"{number:f}"
    if "." in plain:
        plain = plain.rstrip("0").rstrip(".")
    digits = len(plain.replace(".", "").strip("-0"))
    if digits > MAX_DIGITS:
        raise BadRequest(
            f"Attempting to store more than {MAX_DIGITS} significant digits in a Number"
        )
    return plain, (digits + 1) // 2 + 1


def _binary(text: str) -> tuple[str, int]:
    try:
        raw = base64.b64decode(text, validate=True)
    except ValueError:
        raise malformed("A binary value is not valid base64") from None
    return base64.b64encode(raw).decode(), len(raw)


def _set(kind: str, content: list[Any]) -> tuple[list[str], int]:
    if not content:
        raise BadRequest("A set may not be empty")
    if not all(isinstance(member, str) for member in content):
        raise malformed(f"Not a valid attribute value of type {kind}")
    sizes = dict(map(_SCALARS[kind[0]], content))
    if len(sizes) < len(content):
        raise BadRequest("A set may not contain duplicates")
    return list(sizes), sum(sizes.values())


_SCALARS: dict[str, Callable[[str], tuple[str, int]]] = {"S": _string, "N": _number, "B": _binary}
_CONTENT: dict[str, type] = {
    **dict.fromkeys(_SCALARS, str),
    **dict.fromkeys(("L", "SS", "NS", "BS"), list),
    **dict.fromkeys(("BOOL", "NULL"), bool),
    "M": dict,
}
