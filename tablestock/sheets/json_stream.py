"""Walks JSON of any size, decoding one bounded value at a time.

ijson's fast backend silently alters half a surrogate pair, and breaks on a very long integer.
"""

import json
import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any, TextIO

from tablestock.sheets import limits
from tablestock.sheets.problems import BadFile, quoted

Place = tuple[str | None, ...]  # the keys down to a value; None stands for any index in a list

MAX_DEPTH = 2 * limits.NESTING + 10  # a type tag doubles each level, and wrappers add some
READ_AHEAD = limits.ROW_SIZE + 256 * 1024
SPACE = re.compile(r"[ \t\r\n]*")
TOO_DEEP = f"nests deeper than the limit of {limits.NESTING} levels"
TOO_LONG = f"starts a record that is longer than the limit of {limits.ROW_SIZE // limits.MB} MB"


class JsonStream:
    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._buffer = ""
        self._at = self._lines_dropped = 0
        self._ended = False
        self._decoder = json.JSONDecoder(
            parse_int=Decimal, parse_float=Decimal, parse_constant=str, object_pairs_hook=self._map
        )

    def peek(self) -> str:
        """The next character that is not white space, or "" at the end."""
        while True:
            if not self._ended and len(self._buffer) - self._at <= limits.ROW_SIZE:
                self._lines_dropped += self._buffer.count("\n", 0, self._at)
                more = self._text.read(READ_AHEAD - (len(self._buffer) - self._at))
                self._buffer, self._at = self._buffer[self._at :] + more, 0
                self._ended = not more
            start, space = self._at, SPACE.match(self._buffer, self._at)
            self._at = space.end() if space else start
            if self._at == start:
                return self._buffer[start : start + 1]

    def walk(
        self, whole: Callable[[Place], bool], place: Place = ()
    ) -> Iterator[tuple[Place, Any]]:
        """The parts of the next value: those to take `whole`, scalars, and what is empty."""
        closer = {"[": "]", "{": "}"}.get(self.peek())
        if closer is None or whole(place):
            yield place, self._value()
            return
        if len(place) > MAX_DEPTH:
            raise self._refusal(TOO_DEEP)
        self._at += 1
        if self.peek() == closer:
            self._at += 1
            yield place, None
            return
        while True:
            key = None
            if closer == "}":
                key = self._key()
            yield from self.walk(whole, (*place, key))
            if self._take("," + closer) == closer:
                return

    def _key(self) -> str:
        if self.peek() != '"':
            raise self._invalid("Expecting a name in double quotes", self._at)
        key: str = self._value()
        self._take(":")
        return key[:100]

    def _take(self, expected: str) -> str:
        if not (mark := self.peek()) or mark not in expected:
            raise self._invalid(f"Expecting {' or '.join(map(repr, expected))}", self._at)
        self._at += 1
        return mark

    def _value(self) -> Any:
        try:
            value, end = self._decoder.raw_decode(self._buffer, self._at)
        except json.JSONDecodeError as error:
            ran_out = "Unterminated" in error.msg or error.pos - self._at > limits.ROW_SIZE
            if ran_out and len(self._buffer) - self._at > limits.ROW_SIZE:
                raise self._refusal(TOO_LONG) from None
            raise self._invalid(error.msg.removesuffix(" at"), error.pos) from None
        except RecursionError:
            raise self._refusal(TOO_DEEP) from None
        except ArithmeticError:
            raise self._refusal("has a number that is too large") from None
        if end - self._at > limits.ROW_SIZE:
            raise self._refusal(TOO_LONG)
        if end - self._at > 2 * MAX_DEPTH and _is_too_deep(value):
            raise self._refusal(TOO_DEEP)
        self._at = end
        return value

    def _map(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            twice = next(key for key, _ in pairs if members.pop(key, self) is self)
            raise self._refusal(f"starts a record that has the key {quoted(twice)} twice")
        return members

    def _invalid(self, cause: str, at: int) -> BadFile:
        near = self._buffer[max(at - 20, 0) : at + 20].strip()
        return self._refusal(
            f"is not valid JSON ({cause}, near {quoted(near)}). "
            "Look for a stray comma, or a file that was cut short",
            at,
        )

    def _refusal(self, reason: str, at: int | None = None) -> BadFile:
        line = self._lines_dropped + self._buffer.count("\n", 0, at or self._at) + 1
        return BadFile(f"Line {line} {reason}.")


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            member
            for each in level
            if isinstance(each, (dict, list))
            for member in (each.values() if isinstance(each, dict) else each)
        ]
        if not level:
            return False
    return True
