"""Declaring a table that exists already."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tablestock.table.schema.declarations import Derivable, Term
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.tables import (
    GlobalIndex,
    LocalIndex,
    Schema,
    declared_tables,
)
from tablestock.table.schema.template_keys import NativeIndex, TemplateKey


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
        return TemplateKey(self, _sources(self.name, self.keys, pk, sk), where, version, unless)

    def index(
        self,
        name: str,
        pk: str | None = None,
        sk: str | None = None,
        *,
        when: Derivable | None = None,
    ) -> NativeIndex:
        """A type's place in one of the table's indexes, for the rows that meet `when`."""
        if name not in self.indexes:
            raise TypeError(f"{self.name} is declared with no index {name!r}. Add it to indexes=.")
        sources = _sources(name, self.indexes[name].keys, pk, sk)
        return NativeIndex(self, name, sources, None if when is None else Term(when))


def _index(given: GlobalIndex | Sequence[str], pk: str) -> GlobalIndex:
    if isinstance(given, GlobalIndex):
        return LocalIndex(given.sk, given.projects, pk=pk) if given.local else given
    keys = (given,) if isinstance(given, str) else given
    if len(keys) not in (1, 2):
        raise TypeError(f"An index has a partition key and perhaps a sort key, not {given!r}.")
    return GlobalIndex(keys[0], "".join(keys[1:]))


def _sources(owner: str, keys: Sequence[str], pk: str | None, sk: str | None) -> dict[str, str]:
    if sk is not None and len(keys) == 1:
        raise TypeError(f"{owner} is declared with no sort key. Give it one, or leave out sk=.")
    if "" in (pk, sk):
        raise TypeError("A key is never empty. Give a constant, or a part such as {id}.")
    return {key: str(it) for key, it in zip(keys, (pk, sk), strict=False) if it is not None}
