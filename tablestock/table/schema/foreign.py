"""Declaring a table that exists already."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tablestock.table.schema.declarations import Derivable, Term
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.tables import (
    GlobalIndex,
    Schema,
    declared_tables,
)
from tablestock.table.schema.template_keys import NativeIndex, TemplateKey

MAX_KEY_ATTRIBUTES = 4
# For a key of several attributes, one for each. `None` is for one that needs no template.
Templates = str | Sequence[str | None] | None


class Table(Schema):
    """A table that exists already, with keys and indexes of its own."""

    def __init__(
        self,
        name: str,
        *,
        pk: str,
        sk: str | None = None,
        indexes: Mapping[str, GlobalIndex | Sequence[str]] = {},
        types: Mapping[str, str] = {},
        ttl: str = "",
        sole_writer: bool = False,
    ) -> None:
        if not re.fullmatch(r"[\w.-]{3,255}", name, re.ASCII):
            raise TypeError(
                f"A table's name has 3 to 255 letters, digits, _, - or ., not {name!r}."
            )
        found = {index_name: _index(it, pk) for index_name, it in indexes.items()}
        super().__init__(
            name, pk=pk, sk=sk or "", indexes=found, types=types, ttl=ttl, sole_writer=sole_writer
        )
        for attribute, kind in types.items():
            if attribute not in self.types or kind not in ("S", "N", "B"):
                raise TypeError(
                    f"types gives “S”, “N” or “B” for any of the keys {', '.join(self.types)}, "
                    f"not {kind!r} for {attribute!r}."
                )
        declared_tables.append(self)

    def keyed(
        self,
        pk: str | None = None,
        sk: str | None = None,
        *,
        where: Mapping[str, Any] = {},
        version: str = "",
        unless: Sequence[type[Entity]] = (),
    ) -> TemplateKey:
        """A type's key. Its rows have the values in `where`, and are of no type in `unless`."""
        sources = _sources(self.name, GlobalIndex(self.pk, self.sk), pk, sk)
        return TemplateKey(self, sources, where, version, unless)

    def index(
        self,
        name: str,
        pk: Templates = None,
        sk: Templates = None,
        *,
        when: Derivable | None = None,
    ) -> NativeIndex:
        """A type's place in one of the table's indexes, for the rows that meet `when`."""
        if name not in self.indexes:
            raise TypeError(f"{self.name} is declared with no index {name!r}. Add it to indexes=.")
        sources = _sources(name, self.indexes[name], pk, sk)
        return NativeIndex(self, name, sources, None if when is None else Term(when))


def _index(given: GlobalIndex | Sequence[str], pk: str) -> GlobalIndex:
    if not isinstance(given, GlobalIndex):
        keys = (given,) if isinstance(given, str) else given
        if len(keys) not in (1, 2):
            raise TypeError(
                f"An index has a partition key and perhaps a sort key, not {given!r}. For keys of "
                'several attributes, write GlobalIndex(("a", "b"), ("c", "d")).'
            )
        given = GlobalIndex(keys[0], keys[1] if keys[1:] else "")
    index = replace(given, pk=pk) if given.local else given
    most = 1 if index.local else MAX_KEY_ATTRIBUTES
    if not 0 < len(index.partition) <= most >= len(index.sort):
        raise TypeError(
            f"Each key of a global index has 1 to {MAX_KEY_ATTRIBUTES} attributes, and of a local "
            f"one 1, which {', '.join(index.keys)} does not fit."
        )
    return index


def _sources(owner: str, keys: GlobalIndex, pk: Templates, sk: Templates) -> dict[str, str]:
    if sk is not None and not keys.sort:
        raise TypeError(f"{owner} is declared with no sort key. Give it one, or leave out sk=.")
    sources: dict[str, str] = {}
    for names, given in ((keys.partition, pk), (keys.sort, sk)):
        templates = [given] if isinstance(given, str) else given or [None] * len(names)
        if len(templates) != len(names):
            raise TypeError(f"Give {owner} a template or None for each of {', '.join(names)}.")
        sources |= {name: it for name, it in zip(names, templates, strict=True) if it is not None}
    if "" in sources.values():
        raise TypeError("A key is never empty. Give a constant, or a part such as {id}.")
    return sources
