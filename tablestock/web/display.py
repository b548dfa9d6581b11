"""Entities as a page shows them: choices by their labels, and references by name."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.http import HttpRequest

from tablestock.table.repositories import Independents
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Choice, Reference, Text, TextList
from tablestock.table.schema.keys import LinkKey
from tablestock.web.labels import label_for
from tablestock.web.references import Mention, mention


class Showing:
    """For one request, in which it reads each target once."""

    def __init__(self, request: HttpRequest, entity_type: type[Entity]) -> None:
        self.request, self.entity_type = request, entity_type
        self._mentions: dict[tuple[type[Entity], str], Mention] = {}

    def titles(self, entities: Sequence[Entity]) -> list[str]:
        """A link with no name of its own goes by its target's."""
        key = self.entity_type.key
        if not isinstance(key, LinkKey) or any(str(each) != each.id for each in entities):
            return [str(each) for each in entities]
        return [target.name for target in self._named(key.target, (each.id for each in entities))]

    def title(self, entity: Entity) -> str:
        return self.titles([entity])[0]

    def rows(self, entities: Sequence[Entity], names: Sequence[str]) -> list[list[Any]]:
        columns = [self._column(entities, name) for name in names]
        return [[column[number] for column in columns] for number in range(len(entities))]

    def facts(self, entity: Entity, names: Sequence[str]) -> list[tuple[str, Any]]:
        key = self.entity_type.key
        ids: list[tuple[str, Any]] = [("ID", entity.id)]
        if isinstance(key, LinkKey):
            ends = zip((key.parent, key.target), entity.ids, strict=True)
            ids = [(label_for(kind.noun()), self._named(kind, [id])[0]) for kind, id in ends]
        return [*ids, *zip(map(label_for, names), self.rows([entity], names)[0], strict=True)]

    def knows(self, entity: Entity) -> None:
        """Spare a read of an entity that the page has already."""
        self._mentions[type(entity), entity.id] = mention(self.request, entity)

    def _column(self, entities: Sequence[Entity], name: str) -> Sequence[Any]:
        values = [getattr(entity, name) for entity in entities]
        match attribute := self.entity_type.own_attributes()[name]:
            case Reference():
                named = self._named(attribute.target, values)
                return [target if id else "" for id, target in zip(values, named, strict=True)]
            case Text() | Choice():
                return [attribute.labels.get(value, value) for value in values]
            case TextList():
                return [", ".join(value) for value in values]
        return values

    def _named(self, target: type[Entity], ids: Iterable[str]) -> list[Mention]:
        ids = list(ids)
        if unread := {id for id in ids if id and (target, id) not in self._mentions}:
            self._mentions |= {(target, id): Mention(id) for id in unread}
            for entity in Independents(target).get_many(unread).values():
                self.knows(entity)
        return [self._mentions.get((target, id), Mention("")) for id in ids]
