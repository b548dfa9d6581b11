"""Which column holds which field, from the names that people give their columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from tablestock.sheets.problems import BadFile, listed, quoted


@dataclass(frozen=True)
class Layout:
    """One kind of file. Each field lists the headers that it may have, the likeliest first."""

    name: str
    fields: Mapping[str, Sequence[str]]
    required: Sequence[str] = ()
    # What gives this kind away: the file has a header from each of these groups.
    signs: Sequence[Sequence[str]] = ()
    # The fields for which two equally good columns are an error. Others take the first.
    vital: Collection[str] = ()
    # Fields that can be in the same column. Else one that is chosen for a field is no other's.
    alike: frozenset[str] = frozenset()
    # Headers, as typed, that only look like a field's, unless it lists them just so.
    never: Collection[str] = ()
    # A pattern of the units that may end a header without changing what it means.
    units: str = "each|pcs|units"

    def signed(self, headers: Sequence[str]) -> bool:
        present = set(map(_plain, headers))
        return all(present.intersection(map(_plain, group)) for group in self.signs)

    def bars(self, header: str) -> bool:
        return header.casefold() in map(str.casefold, self.never)

    def candidates(self, headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
        """For each field that is there, the columns with an equally good claim to hold it."""
        found = {field: _named(headers, name) if name else [] for field, name in chosen.items()}
        by_name: dict[str, list[int]] = {}
        for index, header in enumerate(headers):
            if header:
                by_name.setdefault(_plain(header, self.units), []).append(index)
        barred = {i: text.casefold() for i, text in enumerate(headers) if self.bars(text)}
        for field, names in self.fields.items():
            taken = {i for other in chosen if {field, other} - self.alike for i in found[other]}
            taken |= {i for i, text in barred.items() if text not in map(str.casefold, names)}
            claims = ([i for i in by_name.get(_plain(n), []) if i not in taken] for n in names)
            found.setdefault(field, next(filter(None, claims), []))
        return {field: found[field] for field in self.fields if found[field]}

    def columns(self, headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
        found = self.candidates(headers, chosen)
        present = f"The columns are {listed(filter(None, headers))}."
        for field, header in chosen.items():
            if field not in self.fields:
                raise BadFile(f"There is no field {quoted(field)} in {self.name}.")
            if header and field not in found:
                raise BadFile(f"There is no column {quoted(header)}. {present}", ask=field)
        if missing := [field for field in self.required if field not in found]:
            raise BadFile(f"No column was found for {' or '.join(missing)}. {present}", missing[0])
        for field, indexes in found.items():
            if len(indexes) > 1 and field in (*self.required, *self.vital):
                rivals = listed(labels(headers)[index] for index in indexes)
                raise BadFile(f"The columns {rivals} could each be the {field}.", ask=field)
        return {field: indexes[0] for field, indexes in found.items()}


def labels(headers: Sequence[str]) -> list[str]:
    """A name for each column, by which one of two with the same header can be chosen."""
    counts = Counter(filter(None, headers))
    return [
        f"{text} (column {n})" if counts[text] > 1 else text for n, text in enumerate(headers, 1)
    ]


def _named(headers: Sequence[str], name: str) -> list[int]:
    exact = [index for index, label in enumerate(labels(headers)) if label == name]
    return exact or [i for i, text in enumerate(headers) if text and _plain(text) == _plain(name)]


@lru_cache(maxsize=4096)
def _plain(header: str, units: str = "") -> str:
    """Without case, accents, spacing or punctuation. "Item #" is not "Item", so that mark stays."""
    bare = re.sub(rf"(?i)\W+(in\W+)?({units})\W*$", "", header) if units else header
    letters = unicodedata.normalize("NFKD", bare).casefold().replace("#", "no")
    return "".join(filter(str.isalnum, letters))
