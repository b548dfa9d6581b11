"""Entities as a page shows them: choices by their labels, references by name, and no secrets."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.safestring import SafeString
from pynamodb.attributes import Attribute

from tablestock.table.repositories import Independents
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import (
    Binary,
    Choice,
    Field,
    Reference,
    Text,
    TextList,
    Timestamp,
)
from tablestock.table.schema.fields.documents import Document, SetField, decoded, tagged
from tablestock.table.schema.fields.field import is_secret
from tablestock.web.access import Access, access_for
from tablestock.web.fields import moment_text
from tablestock.web.labels import label_for
from tablestock.web.links import url_for

HIDDEN = "(hidden)"
NOT_SHOWN = "(not shown)"


@dataclass(frozen=True)
class Mention:
    """An entity's name, which a template shows as a link if it has a page."""

    name: str
    url: str = ""

    def __str__(self) -> str:
        return format_html('<a href="{}">{}</a>', self.url, self.name) if self.url else self.name


@dataclass(frozen=True)
class Nested:
    """A map or a list, which a template shows in one line or as an outline."""

    data: Any

    def __str__(self) -> str:
        return json.dumps(self.data, ensure_ascii=False)

    @property
    def summary(self) -> str:
        return _summary(self.data)

    @property
    def outline(self) -> SafeString:
        return _outline(self.data)


def _summary(data: Any) -> str:
    if data and isinstance(data, dict):
        return ", ".join(f"{name}: {_summary(member)}" for name, member in data.items())
    if data and isinstance(data, list):
        return "; ".join(map(_summary, data))
    return data if isinstance(data, str) else json.dumps(data)


def _outline(data: Any) -> SafeString:
    if data and isinstance(data, dict):
        pairs = (format_html("<dt>{}</dt><dd>{}</dd>", k, _outline(v)) for k, v in data.items())
        return format_html('<dl class="nested">{}</dl>', SafeString("".join(pairs)))
    if data and isinstance(data, list):
        items = (format_html("<li>{}</li>", _outline(each)) for each in data)
        return format_html('<ol class="nested">{}</ol>', SafeString("".join(items)))
    return format_html("<bdi>{}</bdi>", data if isinstance(data, str) else json.dumps(data))


def holds_value(entity: Entity, attribute: Attribute[Any]) -> bool:
    return entity.has(attribute) and "NULL" not in entity._view.get(attribute.attr_name, ())


def unreadable_text(entity: Entity, name: str) -> str:
    """What is stored, if the attribute cannot read it, and otherwise ""."""
    attribute = entity.own_attributes()[name]
    stored = entity._view.get(attribute.attr_name)
    if not (stored and isinstance(attribute, Field)) or attribute.readable(stored):
        return ""
    data = tagged(decoded(stored))
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def is_named(request: HttpRequest, access: Access[Any], name: str, target: Entity) -> bool:
    """Whether a reference tells its target's name: no more often than the site has allowed."""
    theirs = access_for(type(target))
    if theirs.allows(request, "view"):
        return theirs.shows(request, target)
    return access.vouches_for(type(target)) and access.may_refer(request, name, target)


class Display:
    """For one request, in which it reads each target once."""

    def __init__(
        self, request: HttpRequest, access: Access[Any], url_of: Callable[[Entity], str] = url_for
    ) -> None:
        self.request, self.access, self.url_of = request, access, url_of
        self.entity_type: type[Entity] = access.entity_type
        self._targets: dict[tuple[type[Entity], str], Entity | None] = {}

    def titles(self, entities: Sequence[Entity]) -> list[str]:
        """A link with no name of its own goes by its target's."""
        key = self.entity_type.key
        if not key.target or any(str(each) != each.id for each in entities):
            return [str(each) or label_for(each.noun()) for each in entities]
        return [it.name for it in self._named("id", key.target, (each.id for each in entities))]

    def title(self, entity: Entity) -> str:
        return self.titles([entity])[0]

    def rows(self, entities: Sequence[Entity], names: Sequence[str]) -> list[list[Any]]:
        columns = [self._column(entities, name) for name in names]
        return [[column[number] for column in columns] for number in range(len(entities))]

    def table(self, entities: Sequence[Entity], names: Sequence[str]) -> dict[str, Any]:
        """The context of `_rows.html`. Its first column leads to each row's page."""
        key = self.entity_type.key
        heading, titles = "ID", [entity.id for entity in entities]
        names = [name for name in names if name not in key.parts]
        if not key.table.ours:
            heading = " / ".join(map(label_for, key.parts)) or "Row"
            titles = [" / ".join(entity.ids) or "Open" for entity in entities]
        elif key.target:
            heading, titles = label_for(key.target.noun()), self.titles(entities)
        elif key.auto_id:
            # Nobody knows an automatic ID, so the name leads, in place of its own column.
            heading, titles = label_for(self.entity_type.noun()), self.titles(entities)
            names = [name for name in names if [getattr(it, name) for it in entities] != titles]
        labels, values = [label_for(name) for name in names], self.rows(entities, names)
        if key.parent and len({entity.parent_id for entity in entities}) > 1:
            parents = self._named("parent_id", key.parent, (it.parent_id for it in entities))
            labels = [label_for(key.parent.noun()), *labels]
            values = [[parent, *row] for parent, row in zip(parents, values, strict=True)]
        cells = [list(zip(labels, row, strict=True)) for row in values]
        return {
            "columns": labels,
            "first_column": heading,
            "lines": list(zip(map(self.url_of, entities), titles, cells, strict=True)),
        }

    def facts(self, entity: Entity, names: Sequence[str]) -> list[tuple[str, Any]]:
        key = self.entity_type.key
        ids: list[tuple[str, Any]] = [("ID", entity.id)]
        if not key.table.ours:
            ids, names = [], list(dict.fromkeys([*key.parts, *names]))
        elif key.parent and key.target:
            ends = zip(key.parts, (key.parent, key.target), entity.ids, strict=True)
            ids = [(label_for(it.noun()), self._named(end, it, [id])[0]) for end, it, id in ends]
        return [*ids, *zip(map(label_for, names), self.rows([entity], names)[0], strict=True)]

    def knows(self, entity: Entity) -> None:
        """Spare a read of an entity that the page has already."""
        self._targets[type(entity), entity.id] = entity

    def _column(self, entities: Sequence[Entity], name: str) -> Sequence[Any]:
        attribute = self.entity_type.own_attributes()[name]
        if is_secret(attribute):
            return [HIDDEN] * len(entities)
        if isinstance(attribute, Reference):
            return self._named(name, attribute.target, (getattr(it, name) for it in entities))
        return [_value(entity, name) for entity in entities]

    def _named(self, name: str, target: type[Entity], ids: Iterable[str]) -> list[Mention]:
        ids = list(ids)
        if unread := {id for id in ids if id and (target, id) not in self._targets}:
            found = Independents(target).get_many(unread)
            self._targets |= {(target, id): found.get(id) for id in unread}
        return [self._mention(name, target, id) if id else Mention("") for id in ids]

    def _mention(self, name: str, target: type[Entity], id: str) -> Mention:
        entity, theirs = self._targets[target, id], access_for(target)
        viewable = theirs.allows(self.request, "view")
        if entity is None:
            return Mention(f"(deleted {target.noun()})" if viewable else id)
        if is_named(self.request, self.access, name, entity):
            return Mention(str(entity), self.url_of(entity) if viewable else "")
        return Mention(id if theirs.shows(self.request, entity) else NOT_SHOWN)


def _value(entity: Entity, name: str) -> Any:
    attribute, value = entity.own_attributes()[name], getattr(entity, name)
    if text := unreadable_text(entity, name):
        return text
    if getattr(attribute, "exact", False) and not holds_value(entity, attribute):
        return "NULL" if entity.has(attribute) else None
    match attribute:
        case Text() | Choice():
            return attribute.labels.get(value, value)
        case TextList():
            return ", ".join(value)
        case Timestamp() if value and attribute.exact:
            return moment_text(value, exact=True)
        case SetField():
            return ", ".join(map(str, attribute.to_json(value)))
        case Binary() | Document():
            data = attribute.to_json(value)
            return Nested(data) if isinstance(data, dict | list) else data
    return value
