"""What the table's record says: a mark for each declaration that the rows are complete for."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from tablestock.table.schema.entities import Entity, kept_types
from tablestock.table.schema.indexes import Index, Referrers, declared, of_kind
from tablestock.table.schema.tables import Item
from tablestock.table.upgrading.steps import Step, steps

# The row's two attributes. Layout 2 had only the first.
MARKS, STATE = "marks", "state"

# The fingerprint of each declaration, by its tag.
Marks = Mapping[str, str]


@dataclass(frozen=True)
class Record:
    # The layout that a writer must know, and the oldest that a row may be in. 0 is "not known".
    layout: int = 0
    oldest: int = 0
    marks: Marks = field(default_factory=dict)
    # What an upgrade is working on. `round` moves when that grows.
    building: Marks = field(default_factory=dict)
    round: int = 0
    # Unique indexes that are not complete, but that every value written by us has gone through.
    guarding: Marks = field(default_factory=dict)
    # The tag of each reference's target type, for code that does not declare the reference.
    targets: Marks = field(default_factory=dict)
    # While a restore is unfinished: its stage, and the digest of its file.
    restoring: str = ""

    def without(self, unwanted: Callable[[str, str], bool]) -> "Record":
        """With the declarations for whose tag and fingerprint this holds taken as incomplete."""

        def kept(marks: Marks) -> Marks:
            return {tag: mark for tag, mark in marks.items() if not unwanted(tag, mark)}

        # A type with no mark at all would be taken to be stored as it is declared.
        types = {tag: "" for tag, mark in self.marks.items() if _is_type(tag, mark)}
        marks, building, guarding = map(kept, (self.marks, self.building, self.guarding))
        return replace(self, marks={**types, **marks}, building=building, guarding=guarding)

    @classmethod
    def of(cls, row: Item) -> "Record":
        if not row:
            return cls()
        state: Any = json.loads(row[STATE]["S"]) if STATE in row else {"layout": 2, "oldest": 2}
        # A later layout may record more.
        known = {it.name: state[it.name] for it in fields(cls) if it.name in state}
        return cls(marks=json.loads(row[MARKS]["S"]), **known)

    def attributes(self) -> Item:
        state = asdict(self)
        parts = {MARKS: state.pop(MARKS), STATE: state}
        return {name: {"S": json.dumps(part, sort_keys=True)} for name, part in parts.items()}


def mark_of(part: Index | Step | type[Entity]) -> tuple[str, str]:
    if isinstance(part, Index):
        return part.tag, part.fingerprint
    if isinstance(part, Step):
        return part.tag, "done"
    return part.key.tag, part.key.listing


def _is_type(tag: str, mark: str) -> bool:
    # An index's fingerprint starts with the name of its class.
    return not (mark[:1].isupper() or tag.startswith("##"))


def marks_of(types: Collection[type[Entity]]) -> dict[str, str]:
    """Those of these types and their indexes."""
    indexes = (index for kind in types for index in declared(kind))
    return dict([*map(mark_of, types), *map(mark_of, indexes)])


def wanted() -> dict[str, str]:
    return marks_of(kept_types()) | dict(map(mark_of, steps.values()))


def wanted_targets() -> dict[str, str]:
    indexes = (index for kind in kept_types() for index in of_kind(kind, Referrers))
    return {index.tag: index.target.key.tag for index in indexes}


def unkept(types: Collection[type[Entity]]) -> Callable[[str, str], bool]:
    """Tells the marks of these types that this code's writes to them would make untrue."""
    own, type_tags = marks_of(types), {kind.key.tag for kind in types}

    def is_unkept(tag: str, mark: str) -> bool:
        owner = tag if _is_type(tag, mark) else tag.rpartition("#")[0]
        return owner in type_tags and mark not in ("", own.get(tag))

    return is_unkept
