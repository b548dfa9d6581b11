"""The key of a type in somebody else's table: its templates, discriminators and indexes."""

import copy
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, Self

from pynamodb.attributes import Attribute, VersionAttribute
from pynamodb.expressions.operand import Path

from tablestock.table.errors import Invalid
from tablestock.table.schema.declarations import Term, members
from tablestock.table.schema.entities import Entity, attributes_of, is_declared, new_values
from tablestock.table.schema.fields.documents import encoded
from tablestock.table.schema.fields.field import Field
from tablestock.table.schema.keys import Changes, Ids, Key, changed, stored_values
from tablestock.table.schema.tables import (
    Address,
    Item,
    Schema,
)
from tablestock.table.schema.templates import Template, Texts, part_names

_MAX_KEY_BYTES = (2048, 1024)


@dataclass(frozen=True, eq=False)
class NativeIndex:
    """The templates by which a type's rows are in one of the table's indexes."""

    table: Schema
    index_name: str
    sources: Mapping[str, str]
    when: Term | None = None
    # These are known once it is bound to a class.
    name: str = ""
    templates: tuple[Template, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return self.table.indexes[self.index_name].keys

    @property
    def partition(self) -> tuple[Template, ...]:
        return self.templates[: len(self.table.indexes[self.index_name].partition)]

    @property
    def sort(self) -> tuple[Template, ...]:
        return self.templates[len(self.partition) :]

    @property
    def partition_parts(self) -> tuple[str, ...]:
        return part_names(self.partition)

    @property
    def sort_parts(self) -> tuple[str, ...]:
        return part_names(self.templates)[len(self.partition_parts) :]

    @property
    def names(self) -> set[str]:
        return {*self.partition_parts, *self.sort_parts, *(self.when.names if self.when else ())}


class TemplateKey(Key):
    """A row that is written with it is the row that the table's own programs would write."""

    parent = target = None
    auto_id = False
    indexes: Mapping[str, NativeIndex]

    def __init__(
        self,
        table: Schema,
        sources: Mapping[str, str],
        where: Mapping[str, Any],
        version: str,
        unless: Sequence[type[Entity]],
    ) -> None:
        self.table = table
        self.version = version
        self.unless = tuple(unless)
        self.where = {name: None if it is None else encoded(it) for name, it in where.items()}
        self._sources = sources
        self.present = table.present
        for name, value in self.where.items():
            self.present &= Path([name]) == value if value else Path([name]).does_not_exist()

    @property
    def tag(self) -> str:
        # Types differ in their keys' shapes or their discriminators. Fields may be renamed.
        places = {name: f"<{at}>" for at, name in enumerate(self.parts)}
        templates = (self.templates[key] for key in self.table.keys)
        shape = [it.start([places[part.name] for part in it.parts]) for it in templates]
        values = [f"{name}={[*(it or {}).values()]}" for name, it in sorted(self.where.items())]
        return "@" + " ".join([self.table.name, *shape, *values]).replace("#", "|")

    @property
    def layout(self) -> tuple[str, str]:
        pk, *sk = (self.templates[key].source for key in self.table.keys)
        return pk, "".join(sk)

    def bound(self, entity_type: type[Entity]) -> Self:
        key = copy.copy(self)
        try:
            key._take_fields(entity_type)
            key._take_templates(members(entity_type, NativeIndex))
        except TypeError as error:
            raise TypeError(f"{entity_type.__name__}: {error}") from None
        for name, index in key.indexes.items():
            setattr(entity_type, name, index)
        return key

    def _take_fields(self, entity_type: type[Entity]) -> None:
        self.entity_type = entity_type
        self.fields: dict[str, Any] = {}
        for name, attribute in attributes_of(entity_type).items():
            if isinstance(attribute, VersionAttribute) and attribute is not Entity.version:
                self.version = self.version or attribute.attr_name
            elif is_declared(name, attribute):
                self.fields[name] = attribute
            if name in self.fields and isinstance(attribute, Field) and not attribute.exact:
                # A base class may share it with a type of our own table.
                if name not in vars(entity_type):
                    self.fields[name] = copy.copy(attribute)
                    setattr(entity_type, name, self.fields[name])
                self.fields[name].exact = True
        if self.version and "version" in self.fields:
            raise TypeError(
                "The lock's number is read as `version`. Declare no field of that name."
            )
        if self.version:
            entity_type.version = VersionAttribute(default=0, attr_name=self.version)

    def _take_templates(self, indexes: Mapping[str, NativeIndex]) -> None:
        table = self.table
        # Keys that are plain attributes.
        self._plain = {it.attr_name for it in self.fields.values()} & table.types.keys()
        sources = {
            it.attr_name: f"{{{name}}}"
            for name, it in self.fields.items()
            if it.attr_name in self._plain
        }
        # An index may list rows by their discriminator.
        constants = {
            key: table.text_of(key, {key: it})
            for key, it in self.where.items()
            if it and key in table.types
        }
        for given in (constants, self._sources, *(index.sources for index in indexes.values())):
            for key, source in given.items():
                if sources.setdefault(key, source) != source:
                    raise TypeError(
                        f"{key} cannot hold both {sources[key]!r} and {source!r}. Give it one "
                        "template, and store no field under its name unless it holds just that."
                    )
        for key in (*table.keys, *(key for index in indexes.values() for key in index.keys)):
            if key not in sources:
                raise TypeError(
                    f"Nothing says what {key} holds. Give a template in pk= or sk=, or declare "
                    f"a field that is stored under that name, such as Text({key!r})."
                )
        self.templates = {
            key: Template(it, self.fields, table.types[key]) for key, it in sources.items()
        }
        self.indexes = {
            name: replace(it, name=name, templates=tuple(self.templates[key] for key in it.keys))
            for name, it in indexes.items()
        }
        self._index_keys = [key for key in self.templates if key not in (*table.keys, *constants)]
        templates = [self.templates[key] for key in (*table.keys, *self._index_keys)]
        self._part = {part.name: part for it in reversed(templates) for part in it.parts}
        self.partition_parts = templates[0].names
        self.parts = part_names(self.templates[key] for key in table.keys)
        self._in_indexes = frozenset(name for it in self.indexes.values() for name in it.names)
        if unknown := self._in_indexes - self.fields.keys():
            raise TypeError(f"when= reads {min(unknown)!r}. Name its parameters after fields.")
        composed = (it for key, it in self.templates.items() if key not in self._plain)
        conditions = (it.when.names for it in self.indexes.values() if it.when)
        self.followed = frozenset(self.parts).union(*(it.names for it in composed), *conditions)
        self._key_only = {
            name
            for name, part in self._part.items()
            if not part.field.named and part.field.attr_name not in self._plain
        }

    def ids(self, *values: Any) -> Ids:
        if len(values) != len(self.parts):
            raise TypeError(
                f"A {self.entity_type.noun()} is found by {', '.join(self.parts) or 'no value'}: "
                f"{len(self.parts)} in all, not {len(values)}."
            )
        return tuple(self._part[n].text(it) for n, it in zip(self.parts, values, strict=True))

    def same_ids(self, ids: Ids, values: Sequence[Any]) -> bool:
        parts = [self._part[name] for name in self.parts]
        pairs = zip(parts, ids, self.ids(*values), strict=True)
        return len(parts) == 1 or all(
            part.value(part.spell(one)) == part.value(part.spell(other))
            for part, one, other in pairs
        )

    def ids_of(self, entity: Entity) -> Ids:
        texts = self.texts(new_values(entity))
        return tuple(texts.get(name, "") for name in self.parts)

    def texts(self, values: Mapping[str, Any]) -> Texts:
        """The IDs of those values that are in a key and not empty."""
        found = ((name, values.get(name)) for name in self._part)
        return {name: self._part[name].text(it) for name, it in found if it not in (None, "", b"")}

    def address(self, *ids: Any) -> Address:
        texts = dict(zip(self.parts, self.ids(*ids), strict=True))
        if empty := [name for name, text in texts.items() if not text]:
            raise Invalid.of(
                {name: f"{self.fields[name].called} cannot be empty." for name in empty}
            )
        keys = [self.templates[key].format(texts) for key in self.table.keys]
        for key, limit in zip(keys, _MAX_KEY_BYTES, strict=False):
            if re.search("[\ud800-\udfff]", key) or len(key.encode()) > limit:
                raise Invalid(
                    f"A key is valid Unicode of at most {limit:,} bytes. Shorten this one."
                )
        return Address(keys[0], "".join(keys[1:]), self.table)

    def parse(self, address: Address) -> Ids | None:
        texts = self._parse(address) if address.table is self.table else None
        return None if texts is None else tuple(texts[name] for name in self.parts)

    def _parse(self, address: Address) -> Texts | None:
        texts: Texts | None = {}
        for key, text in zip(self.table.keys, address, strict=False):
            texts = None if texts is None else self.templates[key].parse(text, texts)
        return texts

    def read(self, item: Item) -> tuple[Ids, Item] | None:
        if any(item.get(name) != value for name, value in self.where.items()):
            return None
        address, kept = self.table.address_of(item), self.texts_in(item, self.parts)
        keys = zip(self.table.keys, address, strict=False)
        # An attribute has the letter case and the separators that its key may not.
        agree = bool(kept) and all(self.templates[key].format(kept) == it for key, it in keys)
        texts = kept if agree else self._parse(address)
        if texts is None or any(other.key.read(item) for other in self.unless):
            return None
        view = dict(item)
        for name, text in texts.items():
            if self._part[name].spell(kept.get(name, "")) == self._part[name].spell(text):
                texts[name] = kept[name]
            else:
                view[self.fields[name].attr_name] = self._stored(name, text)
        for key in self._index_keys:
            template = self.templates[key]
            lacking = [name for name in template.names if self.fields[name].attr_name not in view]
            if lacking and (found := template.parse(self.table.text_of(key, item))):
                for name in lacking:
                    view[self.fields[name].attr_name] = self._stored(name, found[name], template)
        return tuple(texts[name] for name in self.parts), view

    def texts_in(self, item: Item, names: Iterable[str]) -> Texts:
        """The IDs of those of these parts that a row has as attributes."""
        texts = {}
        for name in names:
            field = self.fields[name]
            if (stored := item.get(field.attr_name)) and "NULL" not in stored:
                with suppress(Invalid):
                    if field.readable(stored):
                        texts[name] = self._part[name].text(stored.get("S") or field.read(stored))
        return texts

    def _stored(self, name: str, text: str, template: Template | None = None) -> Any:
        parts = template.parts if template else [self._part[name]]
        part = next(part for part in parts if part.name == name)
        return part.field.stored(part.value(text))

    def new_item(self, entity: Entity, values: Mapping[str, Any]) -> Item:
        texts = self.texts(values)
        item = self.table.key_item(self.address(*(texts.get(name, "") for name in self.parts)))
        own = {name: it for name, it in values.items() if name not in self._key_only}
        changes = stored_values(type(entity), own) | self._keys(self._index_keys, texts, entity)
        if self.version:
            changes[self.version] = {"N": "1"}
        return changed({}, changes | self.where) | item

    def _keys(self, keys: Iterable[str], texts: Texts, holder: object) -> Changes:
        """These index keys for an entity's values. A row is in an index only with all its parts."""
        whole = {
            key
            for index in self.indexes.values()
            if all(it.format(texts) for it in index.templates)
            and (index.when is None or index.when(holder))
            for key in index.keys
        }
        sparse = {key for index in self.indexes.values() if index.when for key in index.keys}
        changes: Changes = {}
        for key in keys:
            template = self.templates[key]
            # Half of an index's keys may be all that holds a value.
            held = self._key_only.intersection(template.names).difference(self.parts)
            only_home = held and key not in sparse
            text = template.format(texts) if key in whole | self._plain or only_home else ""
            changes[key] = self.table.stored(key, text) if text else None
        return changes

    def check_new(self, entity: Entity, values: Mapping[str, Any], item: Item) -> None:
        # Keys that are given verbatim were read from a row, however odd they are.
        if entity.verbatim.keys().isdisjoint(self.templates):
            self._check_reads_back(item, self.texts(values))
        if self.read(item) is None:
            raise Invalid(f"That is no row of a {entity.noun()}.")

    def _check_reads_back(self, item: Item, texts: Texts) -> None:
        found = self.read(item)
        read = self.texts_in(found[1], texts) if found else {}
        for name, text in texts.items():
            part = self._part[name]
            templates = " or ".join(str(it) for it in self.templates.values() if name in it.names)
            parts = (part for it in self.templates.values() for part in it.parts)
            width = min((it.width for it in parts if it.name == name and it.width), default=0)
            if width and (len(text) > width or text.startswith("-")):
                advice = f"{templates} has room for {width} digits and no sign"
            elif read.get(name) == text or not (name in self._key_only or name in self.parts):
                continue
            elif found and name not in read:
                advice = f"it is kept only in {templates}, and this row would not have that key"
            else:
                advice = f"{templates} would not read back as the same {self.entity_type.noun()}"
            raise Invalid.of({name: f"{part.field.called} cannot be “{text}”: {advice}."})

    def beginning(self, ids: Ids) -> Item:
        if set(self._index_keys) - self._plain:
            raise TypeError(
                f"{self.entity_type.__name__} is in an index, so apply cannot create one."
            )
        values = {n: self._part[n].value(id) for n, id in zip(self.parts, ids, strict=True)}
        item = self.new_item(self.entity_type(**values), values)
        self._check_reads_back(item, self.texts(values))
        return {
            name: it for name, it in item.items() if name not in (*self.table.keys, self.version)
        }

    def changes(self, old: Entity, values: Mapping[str, Any]) -> Changes:
        own = {
            name: value
            for name, value in values.items()
            if name not in self._key_only or self.fields[name].attr_name in old._item
        }
        changes = stored_values(type(old), own)
        if self._part.keys().isdisjoint(values) and self._in_indexes.isdisjoint(values):
            return changes
        before = self.texts_in(old._view, self._part) | dict(zip(self.parts, old.ids, strict=True))
        texts = {name: it for name, it in before.items() if name not in values} | self.texts(values)
        for name in values.keys() & self.parts:
            part = self._part[name]
            if part.spell(texts.get(name, "")) != part.spell(part.text(getattr(old, name))):
                message = f"{part.field.called} is part of the key. Create another {old.noun()}."
                raise Invalid.of({name: message})
        changes |= self._moved_keys(old, values, before, texts)
        changes = {name: it for name, it in changes.items() if name not in self.table.keys}
        others = {name: it for name, it in texts.items() if name not in self.parts}
        self._check_reads_back(changed(old._item, changes), others)
        return changes

    def _moved_keys(
        self, old: Entity, values: Mapping[str, Any], before: Texts, after: Texts
    ) -> Changes:
        """Only the index keys that these values concern, so that the rest stay as they are."""
        now = SimpleNamespace(**{it: values.get(it, getattr(old, it)) for it in self._in_indexes})
        indexes = [index for index in self.indexes.values() if index.names & values.keys()]
        touched = {key for index in indexes for key in index.keys}
        touched |= {self.fields[name].attr_name for name in values}
        moved = {}
        for key, stored in self._keys(touched.intersection(self._index_keys), after, now).items():
            template, text = self.templates[key], self.table.text_of(key, old._item)
            if text and stored and values.keys().isdisjoint(template.names):
                continue
            if text and self._key_only.intersection(template.names) - before.keys():
                raise Invalid(
                    f"The stored {key} is not of the form {template}, so this change would lose "
                    "what it holds. Correct the template, or the row."
                )
            moved[key] = stored
        return moved

    def rests_on(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset() if self._in_indexes.isdisjoint(names) else self._in_indexes

    def holders(self, name: str, attribute: Attribute[Any]) -> tuple[str, ...]:
        if name not in self.fields:
            # Of our bookkeeping, their rows have at most a version and the mark of a delete.
            kept = {"version": self.version, "deleting": self.table.sole_writer}
            return (attribute.attr_name,) if kept.get(name) else ()
        keys = (key for key in self._index_keys if name in self.templates[key].names)
        return (attribute.attr_name, *keys)
