"""One kind's fields, and the templates that build its keys from them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from tablestock.inspecting import attributes
from tablestock.inspecting.attributes import Guess
from tablestock.inspecting.identifiers import is_role, words
from tablestock.inspecting.kinds import Kind, Kinds
from tablestock.inspecting.samples import key_names
from tablestock.inspecting.shapes import HEADINGS, Row
from tablestock.inspecting.workbench import Json
from tablestock.table.schema.fields import AnyValue, Flag, Text

# With more, the names are data, and a lock on all of them would outgrow an expression.
MAX_FIELDS = 120
_VERSIONS = {"version", "lockversion", "rowversion", "recordversion", "versionnumber"}
_PREFIX = re.compile(r"([A-Za-z]\w*[-_:=.])?")
# The text that each row, by its `id`, has in one place of a key.
Column = dict[int, str]


@dataclass(eq=False)
class Value:
    """A field to be."""

    guess: Guess
    # Without a stored name it lives only in keys, in the place that the rest describes.
    stored: str | None = None
    column: Column = field(default_factory=dict)
    label: str = ""
    attribute: str = ""
    place: int = 0
    name: str = ""


@dataclass(frozen=True)
class Part:
    value: Value
    spec: str = ""

    def without(self, separator: str, column: Column) -> "Part":
        """The same, refusing the separator, unless it is no text or a sampled value has that."""
        held = any(mark in text for mark in separator for text in column.values())
        if held or not separator or self.value.guess.type is not Text:
            return self
        return Part(self.value, f"{self.spec} without {separator[0]}".strip())


Template = list[str | Part]


@dataclass(eq=False)
class Index:
    description: Json
    rows: list[Row]
    # The field and the value that mark the rows of a sparse index.
    when: tuple[Value, str | bool] | None = None
    name: str = ""


class Model:
    """A class to be."""

    def __init__(self, kind: Kind, kinds: Kinds) -> None:
        self.kind, self.name, self.repository = kind, "", ""
        # The classes whose rows would otherwise fit this one's key too.
        self.unless: list[Model] = []
        self._kinds, sample = kinds, kinds.sample
        self.facet = sample.facet_of(kind.rows)
        self.indexes = [
            Index(index, rows)
            for index in sample.indexes
            if (rows := [row for row in kind.rows if row.keys() >= set(key_names(index))])
            or not kind.rows
        ]
        self.shapes = dict(kind.shapes)
        for name in (name for index in self.indexes for name in key_names(index.description)):
            if name not in self.shapes:
                rows = self._rows_with(name)
                self.shapes[name] = kinds.index_shape(name, rows) if rows else (None,)
        # The others are plain attributes, which happen to be keys.
        composed = [
            name for name, shape in self.shapes.items() if is_role(name) or shape != (None,)
        ]
        self.stored = self._stored_values({*composed, *kind.where})
        self.in_keys: list[Value] = []
        self.templates = {name: self._template(name) for name in composed}
        for name in self.shapes.keys() - self.templates.keys():
            self._keep_as_text(self.stored[name])
        self.version = self._version()
        for index in self.indexes:
            index.when = self._when(index)

    def parts(self, attribute: str) -> list[Value]:
        if attribute not in self.templates:
            return [self.stored[attribute]]
        return [piece.value for piece in self.templates[attribute] if isinstance(piece, Part)]

    @property
    def values(self) -> list[Value]:
        """Those of the primary key first."""
        keyed = [value for name in self.kind.shapes for value in self.parts(name)]
        return list(dict.fromkeys([*keyed, *self.in_keys, *self.stored.values()]))

    def position(self) -> tuple[list[str], bool, list[list[str]]]:
        """Sorts the classes of one partition together, after the one that describes it."""
        first, *rest = ([label or "" for label in shape] for shape in self.kind.shapes.values())
        partition, *sort = map(self.parts, self.kind.shapes)
        return first, any(set(parts) - set(partition) for parts in sort), rest

    def precision(self) -> tuple[int, ...]:
        """Greater for a key that fits fewer rows."""
        pieces = [piece for name in self.kind.shapes for piece in self.templates.get(name, ())]
        parts = [value for name in self.kind.shapes for value in self.parts(name)]
        return (
            len(self.kind.where),
            sum(len(piece) for piece in pieces if isinstance(piece, str)),
            -len(set(parts)),
            sum(value.guess.type is not Text for value in parts),
        )

    def _rows_with(self, name: str) -> list[Row]:
        return [row for row in self.kind.rows if name in row]

    def _stored_values(self, skipped: set[str]) -> dict[str, Value]:
        sample, rows = self._kinds.sample, self.kind.rows
        counts = Counter(name for row in rows for name in row)
        seen = {name for name, _ in counts.most_common(MAX_FIELDS)}
        self.left_out = len(counts) - len(seen)
        modelled = self.facet.attributes if self.facet else () if rows else sample.types
        values = {}
        for name in (*(name for name in counts if name in seen), *modelled, *self.shapes):
            unused_key = name in sample.key_types and is_role(name)
            if name in skipped or name in values or unused_key:
                continue
            held = [row[name] for row in self._rows_with(name)]
            if held:
                values[name] = Value(attributes.guess(name, held, is_ttl=name == sample.ttl), name)
            else:
                kind = (sample.types | sample.key_types).get(name, "")
                values[name] = Value(attributes.of_type(kind), name)
        return values

    def _template(self, attribute: str) -> Template:
        splitter, shape = self._kinds.splitters[attribute], self.shapes[attribute]
        if None not in shape:
            return [(splitter.separator or "").join(map(str, shape))]
        fitted = {id(row): splitter.fitted(row, shape) for row in self._rows_with(attribute)}
        template: Template = []
        for place, label in enumerate(shape):
            if place:
                template.append(splitter.separator or "")
            if label is None:
                column = {row: pieces[place] for row, pieces in fitted.items() if pieces}
                before = next((it for it in reversed(shape[:place]) if it != ""), None) or ""
                prefix, part = self._part(attribute, place, before, column)
                if (attribute, place) in self.kind.strict:
                    part = part.without(splitter.separator or "", column)
                template += [prefix, part]
            else:
                template.append(label)
        return template

    def _part(self, attribute: str, place: int, label: str, column: Column) -> tuple[str, Part]:
        """A prefix, and the attribute that this place repeats, another key's value or a new one."""
        kind = self._kinds.sample.key_types[attribute]
        if self.kind.plain and attribute in self.kind.shapes:
            self.in_keys.append(
                Value(attributes.of_type(kind), None, column, label, attribute, place)
            )
            return "", Part(self.in_keys[-1])
        matches = list(self._repeated(attribute, label, column))
        if matches:
            _, prefix, part = max(matches, key=lambda match: match[0])
            self._keep_as_text(part.value)
            return prefix, part
        for value in self.in_keys:
            if column and column.items() <= value.column.items() and _is_same(value, label, column):
                return "", Part(value)
        if kind == "S" and column:
            guess = attributes.in_key(list(column.values()))
        elif column:
            guess = attributes.guess("time", [row[attribute] for row in self._rows_with(attribute)])
        else:
            guess = attributes.of_type(kind)
        self.in_keys.append(Value(guess, None, column, label, attribute, place))
        return "", Part(self.in_keys[-1])

    def _repeated(
        self, attribute: str, label: str, column: Column
    ) -> Iterator[tuple[tuple[bool, ...], str, Part]]:
        """Each stored attribute that could fill a place, after how likely that is."""
        rows = [row for row in self.kind.rows if id(row) in column]
        key_type = self._kinds.sample.key_types[attribute]
        # ElectroDB's keys are in lower case, even where no sampled value shows it.
        folded = all(
            "__edb_e__" in row and (key := row[attribute].get("S", ""))[:1] == "$" and key.islower()
            for row in rows
        )
        for name, value in self.stored.items():
            texts = [_key_text(row.get(name), key_type) for row in rows]
            if not rows or not all(texts) or "none_as_null" in value.guess.options:
                continue
            kinds = {kind for row in rows for kind in row[name]}
            found = len(kinds) == 1 and _spelling(texts, [column[id(row)] for row in rows], kinds)
            if not found or value.guess.type is AnyValue:
                continue
            prefix, spec = found
            named = _are_related(name, prefix or label)
            few = len(set(texts)) < (3 if min(map(len, texts)) < 3 else 2)
            if few and not named and (len(texts[0]) < 4 or prefix or texts[0].isdigit()):
                continue
            # A name in lower case is often a slug, which stays when the name changes.
            if spec.isalpha() and not (named or folded or len(set(texts)) > 4):
                continue
            spec = spec or ("lower" if folded and kinds == {"S"} else "")
            exactly = "".join(words(name)) == "".join(words(prefix or label))
            yield (
                (exactly, named, not prefix, "updated" not in words(name)),
                prefix,
                Part(value, spec),
            )

    def _keep_as_text(self, value: Value) -> None:
        """A key must hold any value that their program puts there, and hold it to the letter."""
        held = [row[value.stored] for row in self.kind.rows if value.stored in row]
        if held and all("S" in each for each in held):
            value.guess = attributes.in_key([each["S"] for each in held])

    def _version(self) -> str | None:
        keyed = {value for name in self.shapes for value in self.parts(name)}
        for name, value in self.stored.items():
            counts = [row.get(name, {}).get("N", "") for row in self.kind.rows]
            likely = "".join(words(name)) in _VERSIONS and value not in keyed
            if likely and counts and all(map(str.isdigit, counts)):
                return self.stored.pop(name).stored
        return None

    def missing_from(self, index: Index) -> list[Row]:
        """The rows that have every value of the index's keys, and are not in it all the same."""
        inside = set(map(id, index.rows))
        needed = [value for name in key_names(index.description) for value in self.parts(name)]
        return [
            row
            for row in self.kind.rows
            if id(row) not in inside
            and all(it.stored in row if it.stored else id(row) in it.column for it in needed)
        ]

    def _when(self, index: Index) -> tuple[Value, str | bool] | None:
        outside = self.missing_from(index)
        for name, value in self.stored.items() if outside else ():
            mark = index.rows[0].get(name, {})
            is_state = "S" in mark and words(name)[-1:] in (["status"], ["state"])
            if (
                value.guess.type is (Text if is_state else Flag)
                and mark.keys() & {"S", "BOOL"}
                and all(row.get(name) == mark for row in index.rows)
                and all(row.get(name, {"BOOL": False}) != mark for row in outside)
            ):
                return value, mark["S" if is_state else "BOOL"]
        return None


def _key_text(stored: Json | None, key_type: str) -> str:
    """How a key of this type could hold the value, if it can."""
    ((kind, content),) = (stored or {"NULL": True}).items()
    if kind == "BOOL" and key_type == "S":
        return str(content).lower()
    return str(content) if kind == key_type or (kind, key_type) == ("N", "S") else ""


def _spelling(texts: list[str], pieces: list[str], kinds: set[str]) -> tuple[str, str] | None:
    """The prefix and the format that turn each text into its piece."""
    formats = {"": texts}
    if kinds == {"S"}:
        formats |= {"lower": [it.lower() for it in texts], "upper": [it.upper() for it in texts]}
    elif all(map(str.isdigit, texts)):
        width = len(pieces[0]) - len(pieces[0].rstrip("0123456789"))
        formats[f"0{width}"] = [text.zfill(width) for text in texts]
    for spec, spelled in formats.items():
        prefix = pieces[0].removesuffix(spelled[0])
        if _PREFIX.fullmatch(prefix) and pieces == [prefix + text for text in spelled]:
            return prefix, spec
    return None


def _are_related(name: str, label: str) -> bool:
    name, label = "".join(words(name)), "".join(words(label))
    return bool(name and label) and (name.startswith(label) or name in label or name == "id")


def _is_same(value: Value, label: str, column: Column) -> bool:
    """Whether equal texts are one value. In a small sample, order 1 may belong to customer 1."""
    labels = {"".join(words(it)) for it in (value.label, label)} - {"", "profile", *HEADINGS}
    if value.label == label:
        return True
    if len(labels) == 2:
        return len(set(column.values())) > 2
    return len(set(column.values())) > 1 or min(map(len, column.values())) > 3 or not labels
