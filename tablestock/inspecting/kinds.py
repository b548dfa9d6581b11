"""Sorting a sample into kinds of row, by a discriminator and by the shapes of their keys."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations

from tablestock.inspecting.attributes import is_moment
from tablestock.inspecting.identifiers import is_role, words
from tablestock.inspecting.samples import Sample
from tablestock.inspecting.shapes import Row, Shape, Shapes, Splitter, grouped, signature

# Names that libraries and published designs give a discriminator, without their underscores.
_SURE = {"edbe", "entitytype", "entityname", "typename", "et", "rowtype", "recordtype", "cls"}
_LIKELY = {"type", "entity", "kind", "itemtype", "objecttype", "doctype", "model", "class", "t"}
MAX_KINDS = 100


@dataclass(eq=False)
class Kind:
    rows: list[Row]
    # For each of the table's keys.
    shapes: dict[str, Shape]
    # The discriminators' values, which are None where these rows lack them.
    where: dict[str, str | None] = field(default_factory=dict)
    # Whether its keys are read as text alone, with no time, number or attribute in them.
    plain: bool = False
    # The keys and places whose values must not hold the separator.
    strict: set[tuple[str, int]] = field(default_factory=set)

    @cached_property
    def signature(self) -> frozenset[str]:
        return signature(self.rows)

    def simplify(self) -> bool:
        """Take what follows each key's first labels as one text. False if that is so already."""
        was, self.plain = self.plain, True
        for key, shape in self.shapes.items():
            self.shapes[key] = shape[: shape.index(None) + 1] if None in shape else shape
        return not was

    def keep_apart(self, other: "Kind") -> bool:
        """Be strict before the place where two shapes differ. False if that is so already."""
        before = len(self.strict) + len(other.strict)
        for key in self.shapes:
            short, long = sorted((self, other), key=lambda kind: len(kind.shapes[key]))
            places = list(zip(short.shapes[key], long.shapes[key], strict=False))
            clash = [at for at, labels in enumerate(places) if len(set(labels) - {None}) == 2]
            if clash:
                for kind in (short, long):
                    kind.strict.update((key, at) for at in range(clash[0]))
            elif len(places) < len(long.shapes[key]):
                short.strict.update((key, at) for at in range(len(places)))
        return len(self.strict) + len(other.strict) > before


class Kinds:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        rows, keys = sample.rows, sample.keys
        self.splitters = {name: Splitter.of(name, rows) for name in sample.key_types}
        self.markers = self._discriminators()
        self.shapes = Shapes(keys, self.markers, rows)
        self.all: list[Kind] = []
        by_type = grouped(rows, lambda row: tuple(_text(row, name) for name in self.markers))
        for values, group in by_type.items():
            kinds = [Kind(group, {}, dict(zip(self.markers, values, strict=True)))]
            for key in keys:
                kinds = [
                    Kind(some, kind.shapes | {key: shape}, kind.where)
                    for kind in kinds
                    for shape, some in self.shapes.sort(self.splitters[key], kind.rows).items()
                ]
            self.all += kinds
            if len(self.all) > MAX_KINDS:
                self.merge(*kinds)
        self.all = self.all or [Kind(rows, dict.fromkeys(keys, (None,)))]
        while pair := next((it for it in combinations(self.all, 2) if self._are_one(*it)), None):
            self.merge(*pair)
        self.all = [part for kind in self.all for part in self._by_values(kind)]

    def merge(self, *kinds: Kind) -> None:
        """Replace kinds with one that is wide enough for them all."""
        rows = [row for kind in kinds for row in kind.rows]
        shapes = {
            key: self.splitters[key].widened([kind.shapes[key] for kind in kinds], rows)
            for key in self.sample.keys
        }
        agreed = all(kind.where == kinds[0].where for kind in kinds)
        merged = Kind(rows, shapes, kinds[0].where if agreed else {}, any(it.plain for it in kinds))
        gone = set(kinds)
        self.all = [kind for kind in self.all if kind not in gone] + [merged]

    def index_shape(self, attribute: str, rows: Sequence[Row]) -> Shape:
        """The one shape that a kind's rows have in a key of an index."""
        splitter = self.splitters[attribute]
        texts = {_text(row, attribute) for row in rows}
        if len(texts) == 1 and (text := texts.pop()) and self._is_constant(attribute, text, rows):
            return (text,)
        by_shape = self.shapes.sort(splitter, rows)
        usual = max(by_shape, key=lambda shape: (len(by_shape[shape]), len(shape)))
        # ElectroDB cuts an index key short where a value is missing.
        if 2 * len(by_shape[usual]) > len(rows) and len(set(map(len, by_shape))) > 1:
            return usual
        return splitter.widened(by_shape, rows)

    def _is_constant(self, attribute: str, text: str, rows: Sequence[Row]) -> bool:
        """Whether one word lists all of a kind, as "ORDERS" does."""
        listing = is_role(attribute) and text.replace("_", "").isalpha() and len(rows) > 1
        return attribute in self.markers or (
            listing and not self.shapes.repeats(attribute, text, rows)
        )

    def _by_values(self, kind: Kind) -> list[Kind]:
        """Without labels, a row may show its kind by repeating its partition key, or by a time."""
        if any(kind.where.values()) or not self.sample.keys[1:] or not kind.rows:
            return [kind]
        partition, sort = self.sample.keys

        def trait(row: Row) -> str:
            if row[sort] == row[partition]:
                return "repeats"
            text = str(*row[sort].values())
            return "zero" if text == "0" else "time" if is_moment(text) else ""

        groups = grouped(kind.rows, trait)
        signatures = map(signature, groups.values())
        if len(groups) == 1 or any(self.shapes.alike(*it) for it in combinations(signatures, 2)):
            return [kind]
        return [
            Kind(rows, kind.shapes | ({sort: ("0",)} if found == "zero" else {}), kind.where)
            for found, rows in groups.items()
        ]

    def _are_one(self, one: Kind, other: Kind) -> bool:
        """Whether they differ only because some value holds a separator, or looks like a label."""
        if one.where != other.where:
            return False
        if not self.shapes.alike(one.signature, other.signature):
            return False
        pairs = [sorted((one.shapes[key], other.shapes[key]), key=len) for key in one.shapes]
        if any(one.where.values()):
            return all(short[0] == long[0] or None in (short[0], long[0]) for short, long in pairs)
        return all(
            short == long
            or (short[-1] is None and long == short + (None,) * (len(long) - len(short)))
            for short, long in pairs
        )

    def _discriminators(self) -> list[str]:
        rows = self.sample.rows
        counts = Counter(name for row in rows for name in row if name not in self.sample.keys)
        # ElectroDB may share a table with another program, so it need not mark most rows.
        if "__edb_e__" in counts and self._tells_kinds("__edb_e__"):
            return [name for name in ("__edb_e__", "__edb_v__") if name in counts]
        usual = [name for name in counts if 2 * counts[name] >= len(rows)]
        ranked = sorted(usual, key=lambda name: (_rank(name), -counts[name], name))
        return next(([name] for name in ranked if self._tells_kinds(name)), [])

    def _tells_kinds(self, name: str) -> bool:
        rows = [row for row in self.sample.rows if name in row]
        groups = grouped(rows, lambda row: _text(row, name))
        if len(groups) > MAX_KINDS or not all(value and len(value) < 100 for value in groups):
            return False
        if _rank(name) == 0:
            return True
        if len(groups) < 2 or is_role(name):
            return False
        shapes = Shapes(self.sample.keys, [name])
        labels = {value: self._first_pieces(group) for value, group in groups.items()}
        # Any attribute will do if it is a label of the keys, on rows that have little in common.
        if _rank(name) == 2 and not all(str(value).lower() in labels[value] for value in groups):
            return False
        signatures = {value: signature(group) for value, group in groups.items()}

        def differ(one: str | None, other: str | None) -> bool:
            by_keys = _rank(name) == 1 and labels[one] != labels[other]
            return by_keys or not shapes.alike(signatures[one], signatures[other])

        apart = [one for one in groups if all(differ(one, it) for it in groups if it != one)]
        return 2 * len(apart) >= len(groups)

    def _first_pieces(self, rows: Sequence[Row]) -> set[str]:
        """The words in the keys that all these rows begin with."""
        found = set()
        for key in filter(is_role, self.sample.keys):
            firsts = {next(filter(None, self.splitters[key].pieces(row)), "") for row in rows}
            word = firsts.pop().rstrip("-_.=")
            if not firsts and word.replace("_", "").isalpha():
                found.add(word.lower())
        return found


def _rank(name: str) -> int:
    plain = "".join(words(name))
    return 0 if plain in _SURE or name == "_type" else 1 if plain in _LIKELY else 2


def _text(row: Row, name: str) -> str | None:
    text: str | None = row.get(name, {}).get("S")
    return text
