"""Which column holds which field, from the names that people give their columns."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tablestock.sheets.numbers import CURRENCY_CODES
from tablestock.sheets.problems import BadFile, listed, quoted

# Only units that leave a number's meaning alone: "(cents)" or "(boxes)" must not match.
UNIT = re.compile(rf"\W+(in\W+)?({CURRENCY_CODES}|each|pcs|units)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """One kind of file. Each field lists the headers that it may have, the likeliest first."""

    name: str
    fields: Mapping[str, Sequence[str]]
    required: Sequence[str]
    # Headers that give this kind away, of which the file must have one.
    signs: Sequence[str] = ()

    def signed(self, headers: Sequence[str]) -> bool:
        return not self.signs or any(_named(headers, sign) for sign in self.signs)

    def candidates(self, headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, list[int]]:
        """For each field that is there, the columns with an equally good claim to hold it."""
        by_name: dict[str, list[int]] = {}
        for index, header in enumerate(headers):
            if header and len(header) < 200:
                by_name.setdefault(_plain(UNIT.sub("", header)), []).append(index)
        found = {field: _named(headers, header) for field, header in chosen.items()}
        taken = {index for indexes in found.values() for index in indexes}
        for field, names in self.fields.items():
            if field not in chosen:
                claims = ([i for i in by_name.get(_plain(n), []) if i not in taken] for n in names)
                found[field] = next(filter(None, claims), [])
        return {field: found[field] for field in self.fields if found.get(field)}

    def columns(self, headers: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
        found = self.candidates(headers, chosen)
        present = f"The columns are {listed(filter(None, headers))}."
        for field, header in chosen.items():
            if field not in self.fields:
                raise BadFile(
                    f"--column knows no field {quoted(field)}. "
                    f"The fields are {', '.join(self.fields)}."
                )
            if field not in found:
                raise BadFile(f"--column names {quoted(header)}, which is not there. {present}")
        if missing := [field for field in self.required if field not in found]:
            raise BadFile(
                f"No column was found for {' or '.join(missing)}. {present} "
                f"Rename one, or name it with --column {missing[0]}=HEADER."
            )
        for field, indexes in found.items():
            if len(indexes) > 1:
                raise BadFile(
                    f"The columns {listed(headers[i] for i in indexes)} could each be the {field}. "
                    f"Rename one, or choose with --column {field}=HEADER."
                )
        return {field: indexes[0] for field, indexes in found.items()}


def parse_columns(pairs: Sequence[str]) -> dict[str, str]:
    chosen = {}
    for pair in pairs:
        field, _, header = pair.partition("=")
        if not header.strip():
            raise BadFile(f"--column takes FIELD=HEADER, not {quoted(pair)}.")
        chosen[field.strip().lower()] = header.strip()
    return chosen


def _named(headers: Sequence[str], name: str) -> list[int]:
    exact = [index for index, header in enumerate(headers) if header == name]
    return exact or [
        i for i, header in enumerate(headers) if header and _plain(header) == _plain(name)
    ]


def _plain(header: str) -> str:
    """Without case, accents, spacing or punctuation. "Item #" is not "Item", so that mark stays."""
    letters = unicodedata.normalize("NFKD", header[:200]).casefold().replace("#", "no")
    return "".join(filter(str.isalnum, letters))
