"""Key templates such as "o#{order}#{line:03}", which both format and parse."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from enum import Enum
from functools import cached_property
from string import Formatter, digits
from typing import Any

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields.field import UNREADABLE, Field
from tablestock.table.schema.fields.moments import Date, Timestamp
from tablestock.table.schema.fields.numbers import Numeric, decimal_of, number_text

# Sorts after any character that a key holds.
LAST = "\U0010ffff"

_SPEC = re.compile(r"(?:0(\d{1,2})d?|(lower|upper))? ?(?:without (.+))?", re.DOTALL)
# A format keeps these in order only if it puts larger units first, and pads them.
_MOMENTS = [
    datetime.fromisoformat(f"{text}Z")
    for text in [
        "2021-01-09T09:59",
        "2021-01-09T13",
        "2021-01-10T00",
        "2021-02-01T00",
        "2022-01-01T00",
    ]
]

# The text of each part, by its attribute's name.
Texts = dict[str, str]


class Part:
    """One attribute's place in a template."""

    def __init__(self, name: str, spec: str, field: Field[Any]) -> None:
        if not (match := _SPEC.fullmatch(spec)):
            raise TypeError(
                f"{{{name}:{spec}}} is no format of a part. Use {{{name}:05}} for padding, "
                f"{{{name}:lower}}, {{{name}:upper}} or {{{name}:without #}}."
            )
        self.name = name
        self.field = field
        self.width, self.case, self.without = int(match[1] or 0), match[2], match[3] or ""
        if self.width and not isinstance(field, Numeric):
            raise TypeError(
                f"Only a number is padded. Make {name} an Integer, or write {{{name}}}."
            )

    @cached_property
    def alphabet(self) -> frozenset[str] | None:
        """The characters that its text is made of, if they are few."""
        if isinstance(self.field, Numeric):
            return frozenset(digits + "-+.eE")
        if isinstance(self.field, Date | Timestamp) and not re.search(
            "%[aAbBp]", self.field.format
        ):
            return frozenset(self.spell(digits + "-+.: TZ" + self.text(self.bound(_MOMENTS[0]))))
        return None

    def text(self, value: Any) -> str:
        """A value as an ID. It takes such text too."""
        if value is None or value == "":
            return ""
        try:
            if isinstance(value, str) and not isinstance(value, Enum):
                self.field.from_key_text(text := value)
            else:
                # A number past its limits may still be sought.
                if not isinstance(self.field, Numeric):
                    self.field.check(value)
                text = self.field.key_text(value)
        except UNREADABLE:
            raise Invalid.of({self.name: f"{self.field.called} cannot be {value!r}."}) from None
        return self.unpadded(text)

    def unpadded(self, text: str) -> str:
        return re.sub(r"^(-?)0+(?=\d)", r"\1", text) if self.width else text

    def spell(self, text: str) -> str:
        """The ID as the key has it."""
        return text and self.fold(text.zfill(self.width))

    def fold(self, text: str) -> str:
        return text.lower() if self.case == "lower" else text.upper() if self.case else text

    def value(self, text: str) -> Any:
        # Folding a time's "T" and "Z" loses nothing.
        return self.field.from_key_text(text.upper() if self.case and self.alphabet else text)

    def fits(self, text: str, *, exactly: bool) -> bool:
        """Whether a key could have this text here. With `exactly`, whether we would write it."""
        if any(it in text for it in self.without):
            return False
        if self.spell(self.unpadded(text)) != text or not (
            self.alphabet is None or self.alphabet >= set(text)
        ):
            return False
        try:
            value = self.value(text)
        except UNREADABLE:
            return False
        return not exactly or self.spell(self.field.key_text(value)) == text

    def bound(self, given: Any, *, last: bool = False) -> Any:
        """An end of a range as a value of this part. A day takes in all of its times."""
        if isinstance(given, str) and isinstance(self.field, Timestamp | Date):
            with suppress(ValueError):
                given = date.fromisoformat(given) if len(given) == 10 and "-" in given else given
        if isinstance(self.field, Timestamp) and type(given) is date:
            return datetime.combine(given, time.max if last else time.min, self.field.zone)
        if isinstance(self.field, Date) and given in _MOMENTS:
            return given.date()
        return self.value(self.spell(self.text(given))) if isinstance(given, str) else given

    def keeps_order(self, low: str, high: str) -> bool:
        """Whether the values between two bounds have texts between theirs. "" is an open end."""
        if isinstance(self.field, Date | Timestamp):
            samples = [self.text(self.bound(moment)) for moment in _MOMENTS]
            if self.field.format not in ("seconds", "milliseconds"):
                return samples == sorted(samples)
            # Such a count gains its next digit in the year 2286.
            high = high or "9" * len(samples[0])
        elif not isinstance(self.field, Numeric):
            return True
        elif self.width:
            low, high = low or "0" * self.width, high or "9" * self.width
        return low.isdigit() and high.isdigit() and len(low) == len(high)


class Template:
    """The text of one key attribute, of the type `kind`: constants, and parts between them."""

    def __init__(self, source: str, fields: Mapping[str, Any], kind: str = "S") -> None:
        self.source = source
        self.kind = kind
        self.parts: list[Part] = []
        # One before each part, and one after the last.
        self.constants = [""]
        try:
            pieces = list(Formatter().parse(source))
        except ValueError:
            raise TypeError(
                f"The braces of {source!r} do not pair up. Write {{name}} for a part, "
                "and {{ or }} for a brace itself."
            ) from None
        for constant, name, spec, _ in pieces:
            self.constants[-1] += constant
            if name is not None:
                self._add(name, spec or "", fields)
        self.names = tuple(dict.fromkeys(part.name for part in self.parts))
        self.bare = self.constants == ["", ""]
        if kind != "S":
            self._check_kind()

    def __repr__(self) -> str:
        return repr(self.source)

    def _add(self, name: str, spec: str, fields: Mapping[str, Any]) -> None:
        if not isinstance(field := fields.get(name), Field):
            raise TypeError(
                f"{self} names {name!r}, which is none of the class's fields. "
                f"Declare it, as in {name or 'id'}: Text = Text()."
            )
        if field.secret:
            raise TypeError(f"A key is shown in links, so {name} cannot be secret and in {self}.")
        if self.parts and not self.constants[-1] and self.parts[-1].alphabet is None:
            raise TypeError(
                f"Nothing in {self} says where {self.parts[-1].name} ends. Put the separator "
                "between the two parts, or make them one."
            )
        self.parts.append(Part(name, spec, field))
        self.constants.append("")

    def _check_kind(self) -> None:
        if self.bare and self.parts[0].field.attr_type == self.kind and not self.parts[0].width:
            return
        if self.kind == "N" and re.fullmatch(r"-?\d+", self.source):
            return
        needs = "a number, such as an Integer" if self.kind == "N" else "a Binary"
        raise TypeError(
            f"{self} is for a key of type {self.kind}. Make it one part that is {needs}, with no "
            "padding or constant, or correct the Table's types."
        )

    def format(self, texts: Mapping[str, str]) -> str:
        """The key, or "" if a part has no value."""
        if not all(texts.get(name) for name in self.names):
            return ""
        key = self.start([texts[part.name] for part in self.parts])
        return number_text(decimal_of(key) or 0) if self.kind == "N" else key

    def start(self, texts: Sequence[str]) -> str:
        """How the keys begin whose first parts are these."""
        pieces = zip(self.parts, texts, self.constants[1:], strict=False)
        return self.constants[0] + "".join(part.spell(it) + after for part, it, after in pieces)

    def parse(self, key: str, known: Mapping[str, str] = {}) -> Texts | None:
        """`known` and the parts of a key, or `None` if it is not of this template."""
        head, tail = self.constants[0], self.constants[-1]
        if not self.parts:
            return dict(known) if key == head else None
        if not (key.startswith(head) and key.endswith(tail)):
            return None
        # A time such as "2020-06-21T19" can be read, but is not where "{at}:{id}" should split.
        for exactly in (True, False) if len(self.parts) > 1 else (False,):
            if texts := self._parse(key, len(head), 0, dict(known), exactly, set()):
                return texts
        return None

    def _parse(
        self, key: str, start: int, at: int, texts: Texts, exactly: bool, dead: set[tuple[int, int]]
    ) -> Texts | None:
        if at == len(self.parts):
            return texts
        # Without this, a key full of separators would take for ever.
        if (start, at) in dead:
            return None
        part, after = self.parts[at], self.constants[at + 1]
        for end in self._ends(key, start, at):
            text, earlier = key[start:end], texts.get(part.name)
            if text == part.spell(earlier) if earlier else part.fits(text, exactly=exactly):
                more = {part.name: part.unpadded(text)} | texts
                if whole := self._parse(key, end + len(after), at + 1, more, exactly, dead):
                    return whole
        dead.add((start, at))
        return None

    def _ends(self, key: str, start: int, at: int) -> Iterator[int]:
        """Where a part could end, shortest first."""
        after = self.constants[at + 1]
        if at == len(self.parts) - 1:
            yield from (end for end in [len(key) - len(after)] if end > start)
            return
        end = start
        while (end := key.find(after, end + 1)) != -1:
            yield end

    def overlaps(self, other: "Template") -> bool:
        """Whether some key could be of both."""
        ours, theirs = self._steps(), other._steps()
        seen, waiting = set(), [(0, 0)]
        while waiting:
            i, j = state = waiting.pop()
            if state == (len(ours), len(theirs)):
                return True
            if state not in seen and i < len(ours) and j < len(theirs):
                seen.add(state)
                if _share_a_character(ours[i], theirs[j]):
                    # A part may take the next character too.
                    onward = [(i + 1, j + 1), (i, j + 1), (i + 1, j)]
                    allowed = [True, isinstance(ours[i], Part), isinstance(theirs[j], Part)]
                    waiting += [it for it, ok in zip(onward, allowed, strict=True) if ok]
        return False

    def _steps(self) -> list[str | Part]:
        steps: list[str | Part] = [*self.constants[0]]
        for part, after in zip(self.parts, self.constants[1:], strict=True):
            steps += [part, *after]
        return steps


def part_names(templates: Iterable[Template]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for template in templates for name in template.names))


def _share_a_character(one: str | Part, other: str | Part) -> bool:
    if isinstance(one, str):
        return one == other if isinstance(other, str) else _share_a_character(other, one)
    if isinstance(other, Part):
        # Any part can hold a digit.
        return True
    allowed = one.alphabet is None or other in one.alphabet
    return allowed and other not in one.without and one.spell(other) == other
