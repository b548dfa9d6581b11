"""Entities' values as a page shows them: choices by their labels, and references by name."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest

from tablestock.table.entity import Entity
from tablestock.web.wording import label_for


def values_of(
    request: HttpRequest, entities: Sequence[Entity], names: Sequence[str]
) -> list[list[Any]]:
    """A row for each entity."""
    return [[getattr(entity, name) for name in names] for entity in entities]


def facts(request: HttpRequest, entity: Entity, names: Sequence[str]) -> list[tuple[str, Any]]:
    (values,) = values_of(request, [entity], names)
    return [("ID", entity.id), *zip(map(label_for, names), values, strict=True)]
