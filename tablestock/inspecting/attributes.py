"""The field that reads an attribute's values, and writes them back as they were."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from tablestock.inspecting.identifiers import words
from tablestock.table.schema import fields

Stored = dict[str, Any]

_BY_TYPE: dict[str, type[fields.Field[Any]]] = {
    "S": fields.Text,
    "N": fields.Number,
    "B": fields.Binary,
    "BOOL": fields.Flag,
    "M": fields.Map,
    "L": fields.List,
    "SS": fields.TextSet,
    "NS": fields.NumberSet,
    "BS": fields.BinarySet,
}
_MONEY = {"price", "amount", "total", "subtotal", "cost", "balance", "fee", "tax", "rent", "salary"}
_TIMES = {
    "at",
    "time",
    "timestamp",
    "ts",
    "date",
    "ttl",
    "epoch",
    "expires",
    "expiry",
    "expiration",
}
_TIMES |= {"created", "updated", "modified", "since", "until", "on", "start", "end"}
# Their digits are no quantity.
_CODES = {"id", "code", "zip", "postcode", "phone", "number", "no", "sku", "isbn", "pin", "key"}
_CODES |= {"name", "title", "ref", "reference", "version", "v", "token", "card", "account"}
# From 1973 to 2100.
_EPOCHS = {"seconds": range(10**8, 41 * 10**8), "milliseconds": range(10**11, 41 * 10**11)}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")
_MOMENT = re.compile(
    r"\d{4}(?P<dash>[-/])\d\d[-/]\d\d"
    r"((?P<gap>[T ])\d\d:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d{3}|\.\d{6})?"
    r"(?P<zone>Z|\+00:00|\+0000)?)?",
    re.ASCII,
)


@dataclass(frozen=True)
class Guess:
    type: type[fields.Field[Any]]
    options: dict[str, Any] = field(default_factory=dict)
    note: str = ""

    def kept(self, values: Sequence[Stored]) -> int:
        """How many of the values it would write back as they are."""
        built = self.type(None, **self.options)
        return sum(built.stored(built.read(value)) == value for value in values)


def of_type(kind: str) -> Guess:
    """For an attribute of which only the type is known."""
    return Guess(_BY_TYPE.get(kind, fields.AnyValue))


def guess(name: str, values: Sequence[Stored], *, is_ttl: bool = False) -> Guess:
    present = [value for value in values if "NULL" not in value]
    found = _guess("ttl" if is_ttl else name, present)
    if len(present) < len(values):
        return Guess(found.type, found.options | {"none_as_null": True}, found.note)
    return found


def is_moment(text: str) -> bool:
    return bool(_MOMENT.fullmatch(text))


def in_key(texts: Sequence[str]) -> Guess:
    """For a value that only a key holds. Digits there are an ID, unless they spell a time."""
    return _moment(texts, share=1) or Guess(fields.Text)


def _guess(name: str, values: Sequence[Stored]) -> Guess:
    kinds = sorted({kind for value in values for kind in value})
    if len(kinds) != 1:
        note = f"Rows differ in its type: {', '.join(kinds)}." if kinds else "It was always NULL."
        return Guess(fields.AnyValue, note=note)
    (kind,), hints = kinds, words(name)
    if kind not in ("S", "N"):
        return of_type(kind)
    texts = [value[kind] for value in values]
    if kind == "N":
        return _number(hints, texts, {})
    if all(map(_NUMBER.fullmatch, texts)) and not _CODES.intersection(hints[-1:]):
        number = _number(hints, texts, {"stored_as": "S"})
        return Guess(number.type, number.options, number.note or "Guess: a number, kept as text.")
    multiline = {"multiline": True} if any("\n" in text for text in texts) else {}
    return _moment(texts, share=0.8) or Guess(fields.Text, multiline)


def _number(hints: list[str], texts: Sequence[str], options: dict[str, str]) -> Guess:
    places = max(len(text.partition(".")[2]) for text in texts)
    if not places and _TIMES.intersection(hints):
        for unit, span in _EPOCHS.items():
            if all(int(Decimal(text)) in span for text in texts):
                note = f"Guess: {unit} since 1970."
                return Guess(fields.Timestamp, {"format": unit, **options}, note)
    if _MONEY.intersection(hints[-1:]) and places <= 2:
        return Guess(fields.Amount, options)
    return Guess(fields.Number if places else fields.Integer, options)


def _moment(texts: Sequence[str], share: float) -> Guess | None:
    """A date or a time, if all are such and one format writes this share of them back."""
    matches = [_MOMENT.fullmatch(text) for text in texts]
    if not all(matches):
        return None
    patterns = [_pattern(match) for match in matches if match]
    pattern = max(sorted(set(patterns)), key=patterns.count)
    if "%H" not in pattern:
        found = Guess(fields.Date, {} if pattern == "%Y-%m-%d" else {"format": pattern})
    else:
        zoned = pattern.endswith(("Z", "z"))
        found = Guess(fields.Timestamp, {"format": pattern}, "" if zoned else "Guess: in UTC.")
    kept = found.kept([{"S": text} for text in texts])
    return found if kept >= share * len(texts) else None


def _pattern(moment: re.Match[str]) -> str:
    pattern = moment["dash"].join(("%Y", "%m", "%d"))
    if moment["gap"]:
        pattern += f"{moment['gap']}%H:%M{':%S' if moment['seconds'] else ''}"
        pattern += {4: ".%3f", 7: ".%f"}.get(len(moment["fraction"] or ""), "")
        pattern += {"Z": "Z", "+00:00": "%:z", "+0000": "%z"}.get(moment["zone"], "")
    return pattern
