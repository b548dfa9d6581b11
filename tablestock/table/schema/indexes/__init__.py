"""Declared indexes. Each turns an entity into entries: small rows that point to it."""

from functools import cache
from typing import TypeVar

from tablestock.table.schema.declarations import members
from tablestock.table.schema.entities import Entity, kept_types
from tablestock.table.schema.fields import Field, Reference
from tablestock.table.schema.indexes.index import Index
from tablestock.table.schema.indexes.kinds import (
    LINK,
    Counted,
    Referrers,
    Searchable,
    Sorted,
    Unique,
    counted,
    searchable,
    sorted_by,
    unique,
)

__all__ = [
    "Counted",
    "Index",
    "Referrers",
    "Searchable",
    "Sorted",
    "Unique",
    "counted",
    "declared",
    "of_kind",
    "pointing_at",
    "searchable",
    "sorted_by",
    "unique",
]

Kind = TypeVar("Kind", bound=Index)


@cache
def declared(entity_type: type[Entity]) -> tuple[Index, ...]:
    """Its indexes, with those that its attributes and its key imply."""
    found: list[Index] = [getattr(entity_type, name) for name in members(entity_type, Index)]
    for name, attribute in entity_type.own_attributes().items():
        if isinstance(attribute, Field) and attribute.unique:
            found.append(unique(name).bound(entity_type, f"{name}-unique"))
        if isinstance(attribute, Reference):
            referrers = Referrers(name, attribute.target, attribute.on_delete, attribute.held)
            found.append(referrers.bound(entity_type, name))
    if target := entity_type.key.target:
        # GSI1 lists them too, but it lags, and a delete must not miss a new link.
        found.append(Referrers("id", target, "protect").bound(entity_type, LINK))
    return tuple(found)


def of_kind(entity_type: type[Entity], kind: type[Kind]) -> list[Kind]:
    return [index for index in declared(entity_type) if isinstance(index, kind)]


def pointing_at(target: type[Entity]) -> list[Referrers]:
    return [it for other in kept_types() for it in _referrers(other) if it.target is target]


@cache
def _referrers(entity_type: type[Entity]) -> list[Referrers]:
    return of_kind(entity_type, Referrers)
