"""The ways to ask for a type's rows without a scan: by key, by index and by reference."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time
from functools import partial
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.text import get_text_list

from tablestock.table.reading.paging import Listing
from tablestock.table.repositories import Children, Links, Repository, Rows
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Field, Flag, Reference, Text, TextList, is_secret
from tablestock.table.schema.indexes import Sorted, declared
from tablestock.table.schema.template_keys import TemplateKey
from tablestock.table.schema.templates import Template
from tablestock.table.upgrading.record import is_upgraded
from tablestock.web.edits import as_text
from tablestock.web.fields import TextField
from tablestock.web.forms import id_fields, plain_field
from tablestock.web.labels import label_for

_DATE_LENGTH = len("2030-01-31")


@dataclass(frozen=True)
class Lookup:
    entity_type: type[Entity]
    # What `?by=` calls it.
    name: str
    # The attributes whose values pick one list, and the one that orders that list, or "".
    parts: Sequence[str]
    order: str
    rows: Callable[..., Listing[Any]]
    # On somebody else's table: the index's name there, or "", and what its partition key holds.
    index_name: str = ""
    template: Template | None = None

    @property
    def label(self) -> str:
        names = self.parts or [self.order or "key"]
        words = [_label(self.entity_type, name).removesuffix(" ID").lower() for name in names]
        return f"By {get_text_list(words, 'and')}"

    def form(self, query: QueryDict, tenant: Mapping[str, Any]) -> forms.Form:
        """It is bound once its parts are given. Their names start with "-", as no other does."""
        known = {name: it for name, it in tenant.items() if name in self.parts}
        query = query.copy()
        query.update({f"-{name}": self._text(name, it) for name, it in known.items()})
        asked = all(f"-{name}" in query for name in self.parts)
        form = forms.Form(query if asked else None)
        form.fields = {f"-{name}": self._field(name, required=True) for name in self.parts}
        for name in known:
            form.fields[f"-{name}"] = forms.CharField(widget=forms.HiddenInput)
        attribute = self.entity_type.own_attributes().get(self.order)
        if type(attribute) is Text and not attribute.choices:
            label = f"{label_for(self.order)} starts with"
            form.fields["prefix"] = TextField(required=False, label=label)
        elif isinstance(attribute, Field) and not isinstance(attribute, Flag | Reference):
            for end in ("from", "to"):
                form.fields[end] = field = self._field(self.order, required=False)
                field.label = f"{field.label} {end}"
        if self.order:
            form.fields["reverse"] = forms.BooleanField(required=False, label="Last first")
        return form

    def listing(self, form: forms.Form) -> Listing[Any]:
        data = form.cleaned_data
        listing = self.rows(*(data[f"-{name}"] for name in self.parts))
        listing = listing.reversed() if data.get("reverse") else listing
        if data.get("prefix"):
            return listing.starting_with(data["prefix"])
        low, high = (None if data.get(end) == "" else data.get(end) for end in ("from", "to"))
        if isinstance(high, datetime) and len(form["to"].data.strip()) <= _DATE_LENGTH:
            high = datetime.combine(high, time.max, high.tzinfo)
        return listing.between(low, high)

    def query_for(self, values: Sequence[Any]) -> dict[str, str]:
        """The query string that asks for one of its lists."""
        pairs = zip(self.parts, values, strict=True)
        return {"by": self.name, **{f"-{name}": self._text(name, it) for name, it in pairs}}

    def _text(self, name: str, value: Any) -> str:
        return value if type(value) is str else as_text(self._field(name, required=True), value)

    def lists_around(self, entity: Entity) -> Iterator[tuple[str, list[Any]]]:
        """Those of its lists that are about this entity: each one's key, and its values."""
        table = entity.key.table
        if self.template is None:
            if len(self.parts) == 1 and _target(self.entity_type, self.parts[0]) is type(entity):
                yield "", [entity.id]
        elif table is self.entity_type.key.table and self.parts:
            attributes = self.entity_type.own_attributes()
            # A sort key such as "p#42" names another partition, and a constant one does not.
            named = zip(entity.row_key, entity.key.layout, strict=False)
            for key in dict.fromkeys(key for key, layout in named if "{" in layout):
                with suppress(ValueError):
                    if (texts := self.template.parse(key)) and texts.keys() == {*self.parts}:
                        fields: list[Any] = [attributes[name] for name in self.parts]
                        yield key, [it.from_key_text(texts[it._name]) for it in fields]

    def _field(self, name: str, required: bool) -> forms.Field:
        attribute = self.entity_type.own_attributes().get(name)
        if attribute is None:
            field = id_fields(self.entity_type).get(name) or TextField()
        else:
            field = plain_field(Text() if isinstance(attribute, TextList) else attribute)
        if isinstance(field, TextField):
            # A key that another program wrote may end in a space.
            field.strip = False
        field.required = required and not isinstance(field, forms.BooleanField)
        field.label, field.help_text, field.initial = _label(self.entity_type, name), "", None
        return field


def _target(entity_type: type[Entity], name: str) -> type[Entity] | None:
    if isinstance(attribute := entity_type.own_attributes().get(name), Reference):
        return attribute.target
    return {"parent_id": entity_type.key.parent, "id": entity_type.key.target}.get(name)


def _label(entity_type: type[Entity], name: str) -> str:
    target = None if name in entity_type.own_attributes() else _target(entity_type, name)
    return label_for(target.noun() if target else name)


def lookups_of(repository: Repository[Any, ...]) -> list[Lookup]:
    kind: type[Entity] = repository.entity_type
    key, found = kind.key, []
    if isinstance(repository, Rows) and isinstance(key, TemplateKey):
        order = "".join(key.parts[len(key.partition_parts) :][:1])
        template = key.templates[key.table.pk]
        found.append(Lookup(kind, "key", key.partition_parts, order, repository.of, "", template))
        for name, it in key.indexes.items():
            rows, order = partial(repository.through, it), "".join(it.sort_parts[:1])
            found.append(
                Lookup(kind, name, it.partition_parts, order, rows, it.index_name, it.templates[0])
            )
    if isinstance(repository, Children):
        found.append(Lookup(kind, "key", ["parent_id"], "", repository.of))
    if isinstance(repository, Links):
        found.append(Lookup(kind, "target", ["id"], "", repository.to))
    attributes = kind.own_attributes()
    for index in declared(kind):
        # No form can ask for what a function gives, and a link's own index is `to`.
        if isinstance(index, Sorted) and all(index.scope) and index.scope != ("id",):
            order = index.terms[0].attribute if index.terms else ""
            named = [attributes[name] for name in (*index.scope, order) if name in attributes]
            if not any(map(is_secret, named)) and is_upgraded(index):
                rows = partial(repository.through, index)
                found.append(Lookup(kind, index.name, index.scope, order, rows, index.name))
    return found
