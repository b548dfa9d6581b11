"""Declared indexes. Each turns an entity into entries: small rows that point to it."""

from functools import cache

from tablestock.table.schema.declarations import members
from tablestock.table.schema.entities import Entity, entity_types
from tablestock.table.schema.fields import Field, Reference
from tablestock.table.schema.indexes.index import Index, owner_of
from tablestock.table.schema.indexes.kinds import (
    Referrers,
    Searchable,
    Sorted,
    Unique,
    searchable,
    sorted_by,
    unique,
)
from tablestock.table.schema.keys import LinkKey

__all__ = [
    "Index",
    "Referrers",
    "Searchable",
    "Sorted",
    "Unique",
    "declared",
    "owner_of",
    "pointing_at",
    "searchable",
    "sorted_by",
    "unique",
]


@cache
def declared(entity_type: type[Entity]) -> tuple[Index, ...]:
    """Its indexes, with those that its attributes and its key imply."""
    found: list[Index] = [getattr(entity_type, name) for name in members(entity_type, Index)]
    for name, attribute in entity_type.own_attributes().items():
        if isinstance(attribute, Field) and attribute.unique:
            found.append(unique(name).bound(entity_type, f"{name}-unique"))
        if isinstance(attribute, Reference):
            referrers = Referrers(name, attribute.target, attribute.on_delete == "cascade")
            found.append(referrers.bound(entity_type, name))
    if isinstance(key := entity_type.key, LinkKey):
        # GSI1 lists them too, but it lags, and a delete must not miss a new link.
        found.append(Referrers("id", key.target, cascade=False).bound(entity_type, "-link"))
    return tuple(found)


def pointing_at(target: type[Entity]) -> list[Referrers]:
    return [
        index
        for entity_type in entity_types
        for index in declared(entity_type)
        if isinstance(index, Referrers) and index.target is target
    ]
