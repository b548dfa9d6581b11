"""Which pieces of a key are constants, and so which rows are of one kind.

"ORDER#17#ITEM#2" has the shape ("ORDER", None, "ITEM", None): two labels and two values.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from tablestock.inspecting.identifiers import is_role, snake

Row = dict[str, Any]
Shape = tuple[str | None, ...]
Key = TypeVar("Key", bound=Hashable)

SEPARATORS = ("#", "|", "::", ":", "/", "~", ";")
# What designs call the row that describes its partition.
HEADINGS = {"meta", "metadata", "detail", "details", "info", "root", "main", "data", "base", "a"}
_CONSTANTS = HEADINGS | {"profile", "settings", "config", "summary", "latest", "stats", "count"}
# More words than these in one place, on rows that look the same, are values.
MAX_TWINS, MAX_LABELS = 3, 12
# A key with more pieces holds a path or a list, and a template for it would be slow to match.
MAX_PIECES = 12

_WORD = re.compile(r"""[$_@!"]*[A-Za-z][A-Za-z_-]{0,39}[.=!"]?""")
_PREFIX = re.compile(r"([A-Za-z]+[-_.=]|[A-Za-z]+(?=\d{2,}$))(.+)", re.DOTALL)
_TIME = re.compile(r"\d\d:\d\d(:\d\d)?([.,]\d+)?([+-]\d\d:\d\d)?(?![^Z:#|])|\d{4}/\d\d/\d\d|://")


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def signature(rows: Sequence[Row]) -> frozenset[str]:
    """The attributes that most of these rows have."""
    counts = Counter(name for row in rows for name in row)
    return frozenset(name for name, count in counts.items() if 2 * count >= len(rows))


def is_word(text: str) -> bool:
    return bool(_WORD.fullmatch(text))


@dataclass(frozen=True)
class Splitter:
    """Cuts the values of one key attribute into pieces."""

    attribute: str
    # With "", a value is cut once, after a prefix such as "user-". With None, it is left whole.
    separator: str | None
    once: bool = False

    @classmethod
    def of(cls, attribute: str, rows: Sequence[Row]) -> "Splitter":
        rows = [row for row in rows if "S" in row.get(attribute, ())]
        for splitter in (cls(attribute, separator) for separator in SEPARATORS):
            if splitter._suits(rows):
                counts = (row[attribute]["S"].count(splitter.separator) for row in rows)
                long = sum(count >= MAX_PIECES for count in counts)
                return replace(splitter, once=20 * long > len(rows))
        prefixes = Counter(cut[0] for cut in map(cls(attribute, "").pieces, rows) if cut[1:])
        marked = sum(count for prefix, count in prefixes.items() if not prefix.isalpha())
        # Random IDs begin with letters now and then.
        usual = 5 * marked >= len(rows) or 2 * prefixes.total() > len(rows)
        # One prefix alone may well belong to the ID, unless other rows are constants.
        constants = any(row[attribute]["S"].lower() in _CONSTANTS for row in rows)
        telling = usual and (len(prefixes) > 1 or (marked and (constants or is_role(attribute))))
        return cls(attribute, "" if telling else None)

    def _suits(self, rows: Sequence[Row]) -> bool:
        cut = [(row, pieces) for row in rows if len(pieces := self.pieces(row)) > 1]
        if not cut:
            return False
        if is_role(self.attribute):
            return self.separator == "#" or 5 * len(cut) >= len(rows)
        # An address or a path has separators too, and is still one value.
        if str(self.separator) in self.attribute or all(
            any({"S": piece} in row.values() for piece in pieces) for row, pieces in cut
        ):
            return True
        labels = [pieces[0] for _, pieces in cut if is_word(pieces[0] or pieces[1])]
        marked = self.separator in ("#", "|") or (self.separator != "/" and len(set(labels)) > 1)
        return marked and 5 * len(labels) >= len(rows)

    def pieces(self, row: Row) -> list[str]:
        ((kind, content),) = row[self.attribute].items()
        if kind != "S" or self.separator is None:
            return [str(content)]
        if not self.separator:
            prefixed = _PREFIX.fullmatch(content)
            return list(prefixed.groups()) if prefixed else [content]
        # The marks inside a time separate nothing.
        masked = _TIME.sub(lambda time: "0" * len(time[0]), content)
        pieces, start = [], 0
        once = self.once or masked.count(self.separator) >= MAX_PIECES
        for piece in masked.split(self.separator, 1 if once else -1):
            pieces.append(content[start : start + len(piece)])
            start += len(piece) + len(self.separator)
        return pieces

    def fitted(self, row: Row, shape: Shape) -> list[str] | None:
        """The row's piece for each place in the shape, of which the last takes what is left."""
        pieces, last = self.pieces(row), len(shape) - 1
        pieces[last:] = [(self.separator or "").join(pieces[last:])]
        fits = len(pieces) == len(shape) and all(
            piece if label is None else piece == label
            for piece, label in zip(pieces, shape, strict=True)
        )
        return pieces if fits else None

    def widened(self, shapes: Iterable[Shape], rows: Sequence[Row]) -> Shape:
        """One shape for rows that have several."""
        shape = tuple(
            place[0] if len(set(place)) == 1 else None for place in zip(*shapes, strict=False)
        )
        if self.separator == "" and shape[0] is None:
            shape = (None,)
        while shape != (None,) and not all(self.fitted(row, shape) for row in rows):
            shape = (*shape[: -1 if shape[-1] else -2], None)
        return shape


class Shapes:
    """Sorts rows by the shape of one key."""

    def __init__(
        self, keys: Sequence[str], markers: Sequence[str], rows: Sequence[Row] = ()
    ) -> None:
        self._partition = keys[0]
        # The table's keys and its discriminators, which all rows have.
        self._shared = frozenset((*keys, *markers))
        self._markers = markers
        self._texts = {
            value.get("S")
            for row in rows
            for name, value in row.items()
            if name not in self._shared and not is_role(name)
        }

    def alike(self, one: frozenset[str], other: frozenset[str]) -> bool:
        """Whether rows with these signatures could be of one kind."""
        return 2 * len((one & other) - self._shared) >= len((one | other) - self._shared)

    def sort(self, splitter: Splitter, rows: Sequence[Row]) -> dict[Shape, list[Row]]:
        found: dict[Shape, list[Row]] = defaultdict(list)
        pieces = {id(row): splitter.pieces(row) for row in rows}
        waiting: list[tuple[Shape, list[Row]]] = [((), list(rows))]
        while waiting:
            shape, group = waiting.pop()
            # A label is told from a value among the pieces that are as far from the end.
            places: dict[int, dict[str, list[Row]]] = defaultdict(lambda: defaultdict(list))
            for row in group:
                if rest := pieces[id(row)][len(shape) :]:
                    places[len(rest)][rest[0]].append(row)
                else:
                    found[shape].append(row)
            for left, by_piece in places.items():
                labels = self._labels(splitter, shape, by_piece, last=left == 1)
                waiting += [((*shape, label), by_piece.pop(label)) for label in labels]
                values = [row for rest in by_piece.values() for row in rest]
                if values and splitter.separator == "":
                    found[(*shape, None)] += values
                elif values:
                    waiting.append(((*shape, None), values))
        return found

    def _labels(
        self, splitter: Splitter, before: Shape, by_piece: dict[str, list[Row]], *, last: bool
    ) -> list[str]:
        attribute = splitter.attribute
        previous = next((piece for piece in reversed(before) if piece != ""), None)
        sure = [
            piece
            for piece, rows in by_piece.items()
            if self._is_sure(attribute, piece, rows, labelled=bool(previous), last=last)
        ]
        # A name such as State#Date says that every piece is a value.
        if previous or (splitter.separator and splitter.separator in attribute):
            return sure
        signatures = {piece: signature(rows) for piece, rows in by_piece.items()}
        possible = [
            piece
            for piece, rows in by_piece.items()
            if piece not in sure and self._may_be_label(splitter, before, piece, rows, last=last)
        ]
        if len(possible) > 5 * MAX_LABELS:
            return sure

        def is_label(piece: str) -> bool:
            own = signatures[piece]
            others = [other for other in by_piece if other != piece and other not in sure]
            similar = [other for other in others if self.alike(own, signatures[other])]
            if last and not before:
                partitions = {str(row[self._partition]) for row in by_piece[piece]}
                if is_role(attribute):
                    return not similar and (piece.isupper() or len(partitions) > 1)
                return not similar and bool(others) and len(partitions) > 1
            twins = [other for other in similar if signatures[other] == own]
            few = len(twins) < MAX_TWINS and len(similar) < MAX_LABELS
            return few and all(twin in possible for twin in twins)

        return sure + [piece for piece in possible if is_label(piece)]

    def _may_be_label(
        self, splitter: Splitter, before: Shape, piece: str, rows: Sequence[Row], *, last: bool
    ) -> bool:
        whole_key = last and not before
        if not is_word(piece.replace(" ", "_") if whole_key else piece):
            return False
        if None in before and not piece.isupper():
            # In "REPO#kim#notes", the last word is a name if nothing suggests otherwise.
            leading = {splitter.pieces(row)[len(before) - 1] for row in rows}
            if piece in self._texts or (last and len(leading) == 1 and is_word(leading.pop())):
                return False
        return not self.repeats(splitter.attribute, piece, rows)

    def _is_sure(
        self, attribute: str, piece: str, rows: Sequence[Row], *, labelled: bool, last: bool
    ) -> bool:
        if not piece:
            return True
        row, text = rows[0], piece.lower()
        types = [row.get(marker, {}).get("S", "").lower() for marker in self._markers]
        if "__edb_e__" in row and row[attribute].get("S", "").startswith("$"):
            # ElectroDB writes "$service#name_value" and "$collection#entity_version#name_value".
            if piece.startswith("$") or "_" not in piece:
                return True
            return types[:1] == [text.rpartition("_")[0]] and not self.repeats(
                attribute, piece, rows
            )
        known = snake(piece) in _CONSTANTS and is_word(piece)
        if len(piece) == 1:
            # Some designs sort a partition's own row first with the key "A".
            known = known and last and not labelled and is_role(attribute)
        return (known or text in types) and not self.repeats(attribute, piece, rows)

    def repeats(self, attribute: str, piece: str, rows: Sequence[Row]) -> bool:
        """Whether the piece is the value of an attribute, perhaps behind that one's name."""
        text = piece.lower()
        return all(
            any(
                text in (value.lower(), f"{name}_{value}".lower())
                for name, stored in row.items()
                if name not in self._shared and name != attribute and not is_role(name)
                for value in (str(stored.get("S", stored.get("N", ""))),)
            )
            for row in rows[:20]
        )
