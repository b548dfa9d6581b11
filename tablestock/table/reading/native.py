"""Reading other people's tables: a partition of the table or of an index, by its templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import Enum
from typing import Any

from tablestock.table.errors import Invalid
from tablestock.table.reading.readers import Read, Reader, read_some
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes.index import cut
from tablestock.table.schema.keys import MAX_SORT_KEY_BYTES
from tablestock.table.schema.tables import Item
from tablestock.table.schema.template_keys import NativeIndex, TemplateKey
from tablestock.table.schema.templates import LAST, Part, Template, Texts, part_names
from tablestock.table.transport import rows
from tablestock.table.transport.rows import Source


@dataclass(frozen=True)
class Partition:
    """Its rows of every type, whole even if an index holds only a part of each."""

    source: Source

    def read(self, limit: int, after: Any, descending: bool) -> Read:
        source = self.source
        items, stop = read_some(source, limit, after, descending)
        partial = source.indexed and source.table.indexes[source.index].projects is not None
        found: Sequence[Item | None] = self._whole(items) if partial else items
        return list(zip(map(source.position, items), found, strict=True)), stop

    def _whole(self, items: list[Item]) -> list[Item | None]:
        table, keys = self.source.table, self.source.keys
        stored = rows.get_many(map(table.address_of, items))
        pairs = ((item, stored.get(table.address_of(item))) for item in items)
        # The index may still show a row that has left it.
        return [
            row if row and all(row.get(k) == it[k] for k in keys) else None for it, row in pairs
        ]

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        if not all(isinstance(it, str | int | Decimal | None) for it in (low, high)):
            raise TypeError("Rows of several types are narrowed by their sort keys, as stored.")
        low, high = ("" if it is None else str(it) for it in (low, high))
        return self.ranged(low, high + LAST if prefix else high)

    def ranged(self, low: str, high: str) -> "Partition":
        source = self.source
        if not source.sort_key:
            raise TypeError("This list has no sort key to narrow it by.")
        low, high = cut(low, MAX_SORT_KEY_BYTES), cut(high, MAX_SORT_KEY_BYTES)
        least, greatest = source.sk_range or ("", "")

        def tightest(choose: Any, *ends: str) -> str:
            rank = lambda text: source.table.sortable(source.sort_key, text)  # noqa: E731
            return str(choose(filter(None, ends), key=rank, default=""))

        sk_range = tightest(max, low, least), tightest(min, high, greatest)
        return Partition(replace(source, sk_range=sk_range))


@dataclass(frozen=True)
class Typed:
    """One type's rows in a partition. Keys narrow the query, and values settle what is in."""

    partition: Partition
    key: TemplateKey = field(repr=False)
    # The parts that are fixed, and the limits on the next one of the sort key.
    given: Texts
    ranges: tuple[tuple[Any, Any], ...] = ()
    prefixes: tuple[str, ...] = ()

    @property
    def _templates(self) -> dict[str, Template]:
        return {name: self.key.templates[name] for name in self.partition.source.keys}

    @property
    def _next(self) -> tuple[Template, int]:
        for template in list(self._templates.values())[1:]:
            for at, part in enumerate(template.parts):
                if part.name not in self.given:
                    return template, at
        raise TypeError("This list's sort key has no part left to narrow it by.")

    def read(self, limit: int, after: Any, descending: bool) -> Read:
        found, stop = self.partition.read(limit, after, descending)
        convert = self.key.entity_type.from_item
        entities = ((at, convert(row) if isinstance(row, dict) else None) for at, row in found)
        return [(at, it if it and self._keeps(it) else None) for at, it in entities], stop

    def _keeps(self, entity: Entity) -> bool:
        for attribute, template in self._templates.items():
            # One part that is fixed cannot be in doubt.
            if len(template.parts) < 2 and self.given.keys() >= {*template.names}:
                continue
            stored = self.key.table.text_of(attribute, entity._item)
            texts = self.key.texts_in(entity._view, template.names)
            if template.format(texts) != stored:
                texts = template.parse(stored) or texts
            for part in template.parts:
                text = part.spell(texts.get(part.name, ""))
                if text and not self._allows(part, text):
                    return False
        return True

    def _allows(self, part: Part, text: str) -> bool:
        if part.name in self.given:
            return text == part.spell(self.given[part.name])
        if not (self.ranges or self.prefixes):
            return True
        template, at = self._next
        if part is not template.parts[at]:
            return True
        value = _rank(part.value(text))
        return all(map(text.startswith, self.prefixes)) and all(
            (low is None or low <= value) and (high is None or value <= high)
            for low, high in self.ranges
        )

    def narrowed(self, low: Any, high: Any, *, prefix: bool) -> Reader:
        template, at = self._next
        part, start = template.parts[at], self.partition.source.sk_prefix
        if prefix:
            text = part.fold(str(low))
            narrower = self.partition
            if template.kind == "S":
                narrower = narrower.ranged(start + text, start + text + LAST)
            return replace(self, partition=narrower, prefixes=(*self.prefixes, text))
        low = None if low in (None, "") else part.bound(low)
        high = None if high in (None, "") else part.bound(high, last=True)
        least, greatest = ("" if it is None else part.spell(part.text(it)) for it in (low, high))
        narrower = self.partition
        if template.kind != "S":
            narrower = narrower.ranged(least, greatest)
        elif part.keeps_order(least, greatest):
            end = _last_key(part, greatest, template.constants[at + 1])
            narrower = narrower.ranged(start + least, start + end)
        return replace(self, partition=narrower, ranges=(*self.ranges, (_rank(low), _rank(high))))


def _rank(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def _last_key(part: Part, text: str, separator: str) -> str:
    if not text or part.alphabet:
        return text + LAST
    # "a|" sorts after "ab|", though "a" comes before "ab".
    ends = (text[:size] + separator + LAST for size in range(1, len(text) + 1))
    return max(ends) if separator else text


def partition(key: TemplateKey, index: NativeIndex | None, values: Sequence[Any]) -> Partition:
    """The partition that these values of a type's partition key name."""
    templates = index.partition if index else [key.templates[key.table.pk]]
    given = _texts(templates, len(part_names(templates)), values)
    first, *rest = (template.format(given) for template in templates)
    name = index.index_name if index else ""
    return Partition(Source(first, bool(index), table=key.table, index=name, fixed=tuple(rest)))


def typed(key: TemplateKey, index: NativeIndex | None, values: Sequence[Any]) -> Typed:
    """`values` are those of the partition key's parts, and then of any that begin the sort key."""
    templates = index.templates if index else [key.templates[name] for name in key.table.keys]
    needed = len(index.partition_parts if index else key.partition_parts)
    given = _texts(templates, needed, values)
    source = partition(key, index, values[:needed]).source
    for template in index.sort if index else templates[1:]:
        if not (whole := template.format(given)):
            known = [given.get(part.name, "") for part in template.parts]
            source = replace(source, sk_prefix=template.start(known[: known.index("")]))
            break
        source = replace(source, fixed=(*source.fixed, whole))
    return Typed(Partition(source), key, given)


def _texts(templates: Sequence[Template], needed: int, values: Sequence[Any]) -> Texts:
    names = part_names(templates)
    if not needed <= len(values) <= len(names):
        more = f", and then perhaps {', '.join(names[needed:])}" if names[needed:] else ""
        raise TypeError(f"This list takes {', '.join(names[:needed]) or 'no value'}{more}.")
    parts = {part.name: part for template in reversed(templates) for part in template.parts}
    texts = {name: parts[name].text(it) for name, it in zip(names, values, strict=False)}
    if empty := [name for name, text in texts.items() if not text]:
        raise Invalid.of({name: f"{parts[name].field.called} cannot be empty." for name in empty})
    return texts
