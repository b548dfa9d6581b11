"""Names for a draft's classes, fields, indexes and repositories."""

import builtins
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import tablestock
from tablestock.inspecting.identifiers import (
    is_role,
    pascal,
    singular,
    snake,
    spelled_out,
    unused,
    words,
)
from tablestock.inspecting.samples import Sample, key_names
from tablestock.inspecting.shapes import HEADINGS
from tablestock.inspecting.templates import Index, Model, Value
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Date, Timestamp
from tablestock.table.schema.indexes.folding import plural

_RESERVED = {*vars(Entity), "key", "verbatim", "self", "cls"} - {"id", "parent_id", "version"}
# PynamoDB needs these of its own.
_RESERVED |= {"get_attributes", "attribute_values"}
_NOISE = {"table", "prod", "production", "dev", "staging", "test"}


def module_names() -> set[str]:
    """What a draft's own names must not hide."""
    return {*tablestock.__all__, *vars(builtins)} - {"Warning"}


def table_variables(samples: Sequence[Sample], taken: set[str]) -> list[str]:
    variables = []
    for sample in samples:
        stem = [word for word in words(sample.name) if word not in _NOISE] if samples[1:] else []
        variables.append(unused("_".join([*stem[:4], "table"]), taken, "table"))
        taken.add(variables[-1])
    return variables


class Namer:
    def __init__(self, sample: Sample, models: Sequence[Model], taken: set[str]) -> None:
        self._sample, self._models, self._taken = sample, models, taken
        self._given = {model: _given_name(model) for model in models}
        self._nouns: dict[str, str] = {}
        # The name that each part would have, were it free.
        self._wanted: dict[Value, str] = {}
        # The attributes that hold each ID, which can name a key that has no label.
        self._holders: dict[str, set[str]] = defaultdict(set)
        for row in sample.rows:
            for name, value in row.items():
                if "S" in value and words(name)[1:][-1:] == ["id"]:
                    self._holders[value["S"]].add(snake(name))
        labels = {snake(it) for model in models for it in _labels(model, *sample.keys)}
        stems = {held.removesuffix("_id") for each in self._holders.values() for held in each}
        self._words = sorted(stems | {label for label in labels if len(label) > 3})
        # Labels that lead a partition's key, or a row's own ID.
        self._things = {
            self._noun(label)
            for model in models
            for label in _labels(model, sample.keys[0])[:1] + _numbered_last(model)
        }
        self._things.update(map(singular, self._given.values()))

    def name_all(self, table_variable: str) -> None:
        for model in self._models:
            taken = _RESERVED | {table_variable}
            for value in model.values:
                if value.stored:
                    value.name = _free_field(snake(value.stored), taken)
                    taken.add(value.name)
            # A field without a stored name reads the attribute of its own name, if there is one.
            taken |= {*self._sample.key_types, *model.kind.where}.union(*model.kind.rows)
            for value in model.in_keys:
                wanted = self._part_name(model, value)
                if wanted in (earlier.name for earlier in model.in_keys):
                    wanted = self._second_name(model, wanted)
                self._wanted[value] = wanted
                shorter = wanted.removesuffix("_id") if wanted in taken else wanted
                value.name = _free_field(shorter, taken)
                taken.add(value.name)
            for index in model.indexes:
                taken.add(name := unused(_index_name(model, index, taken), taken, "index"))
                index.name = name
        for model in self._models:
            noun = pascal(self._given[model] or self._class_name(model))
            noun += "Row" if noun in self._taken and noun in module_names() else ""
            model.name = unused(noun, self._taken, "Row")
            self._taken.add(model.name)
            model.repository = unused(plural(snake(model.name)), self._taken, "rows")
            self._taken.add(model.repository)

    def _noun(self, label: str) -> str:
        if label not in self._nouns:
            self._nouns[label] = self._spelled_out(label)
        return self._nouns[label]

    def _spelled_out(self, label: str) -> str:
        """What a label stands for: "ITEMS" for item, and "sh" perhaps for shipment."""
        noun = singular(snake(label))
        if not 0 < len(noun) <= 3:
            return noun
        ending = [it for it in self._models if self._last_label(it) == label]
        sources: list[Iterable[str]] = [[self._given[model] for model in ending]]
        # Otherwise it is a word, such as "tag".
        if not re.search("[aeiou]", noun[1:]) and noun != "org":
            stored = (words(it.stored or "") for model in ending for it in model.values)
            leading = [name[0] for name in stored if name[1:]]
            sources += [self._given.values(), self._words, leading, ["user", "account"]]
        found = (spelled_out(noun, map(singular, each)) for each in sources)
        return next(filter(None, found), noun)

    def _part_name(self, model: Model, value: Value) -> str:
        attribute, shape = value.attribute, model.shapes[value.attribute]
        noun = self._noun(value.label)
        if not is_role(attribute) and snake(attribute) not in {"id", *HEADINGS}:
            if named := _name_at(attribute, value.place, len(shape)):
                return named
            if shape.count(None) == 1 and snake(attribute) != attribute:
                return snake(attribute)
        if shape.count(None) > 1 and (named := self._name_elsewhere(model, value)):
            return named
        if value.guess.type in (Date, Timestamp):
            return "date" if value.guess.type is Date else "timestamp"
        if noun and noun not in HEADINGS:
            plain = noun.endswith(("id", "email", "name", "year", "version", "status", "code"))
            return f"{noun}_id" if noun in self._things and not plain else noun
        alias = model.facet.aliases.get(attribute, "") if model.facet else ""
        if named := _name_at(alias, value.place, len(shape)) or self._by_content(value):
            return named
        # In "post#{time}#{id}", the label is the ID's.
        lead = next((self._noun(it) for it in reversed(_labels(model, attribute))), "")
        if lead and lead not in HEADINGS and value.place == len(shape) - 1:
            return f"{lead}_id"
        if attribute in self._sample.keys:
            return "id" if attribute == self._sample.keys[0] else "sort_key"
        return snake(f"{attribute} part")

    def _name_elsewhere(self, model: Model, value: Value) -> str:
        """What another kind with such a key stores in the same place."""
        attribute = value.attribute
        at = model.parts(attribute).index(value)
        twins = (it for it in self._models if it.shapes.get(attribute) == model.shapes[attribute])
        return next((snake(name) for it in twins if (name := it.parts(attribute)[at].stored)), "")

    def _by_content(self, value: Value) -> str:
        texts = set(value.column.values())
        holders = Counter(
            name for text in sorted(texts) for name in sorted(self._holders.get(text, ()))
        )
        if holders:
            return holders.most_common(1)[0][0]
        numbered = [re.fullmatch(r"([A-Za-z]{3,})[-_]?\d+", text) for text in texts]
        stems = {found and found[1].lower() for found in numbered}
        if len(stems) == 1 and (stem := stems.pop()):
            return f"{self._noun(stem)}_id"
        return "email" if texts and all("@" in text for text in texts) else ""

    def _second_name(self, model: Model, first: str) -> str:
        """For a row that joins two of a kind, such as a user and a follower."""
        suffix = model.shapes[self._sample.keys[0]][-1]
        joins = suffix and first.endswith("_id") and len(model.parts(self._sample.keys[-1])) == 1
        return f"{self._noun(str(suffix))}_id" if joins else f"other_{first}"

    def _class_name(self, model: Model) -> str:
        partition, *sort = self._sample.keys
        own = [self._noun(it) for it in _labels(model, *sort) if snake(it) not in HEADINGS]
        above = [self._noun(label) for label in _labels(model, partition)]
        table = singular("_".join(it for it in words(self._sample.name) if it not in _NOISE))
        if len(self._models) == 1 and not own and not (above and is_role(partition)):
            return table
        if not above:
            stem = "".join(self._wanted.get(it, it.name) for it in model.parts(partition)[:1])
            telling = stem.endswith("_id") or not (is_role(partition) or stem == "id")
            above = [stem.removesuffix("_id")] if telling else []
        more = [
            part for key in sort for part in model.parts(key) if part not in model.parts(partition)
        ]
        if model.shapes[partition][-1] and above[1:]:
            # The partition's last label names the list, as in "u#17#follower".
            own = []
        elif own[1:] and not any(
            self._noun(self._last_label(other)) == own[-2] for other in self._models
        ):
            own = own[:1]
        elif more and not own and not _labels(model, *sort):
            vague = more[-1].name in ("timestamp", "date", "sort_key")
            own = ["entry" if vague else more[-1].name.removesuffix("_id")]
        if own and above and above[-1].startswith(own[-1]):
            own = ["link"] if more else []
        nouns = list(dict.fromkeys(above + own))[-2:]
        if len(nouns) > 1 and nouns[-1].startswith(f"{nouns[0]}_"):
            del nouns[0]
        return "_".join(nouns) or table

    def _last_label(self, model: Model) -> str:
        labels = [it for it in _labels(model, *self._sample.keys) if snake(it) not in HEADINGS]
        return "".join(labels[-1:])


def _given_name(model: Model) -> str:
    """What the rows or the Workbench model call this kind."""
    discriminator = next(iter(model.kind.where.values()), None)
    facet = singular(snake(model.facet.name)) if model.facet else ""
    return snake(discriminator or "") or facet


def _labels(model: Model, *keys: str) -> list[str]:
    return [
        str(label)
        for key in keys
        for label in model.shapes[key]
        if re.search("[A-Za-z]", label or "")
    ]


def _numbered_last(model: Model) -> list[str]:
    """The label of the value that ends the key, if that looks like an ID."""
    parts = model.parts([*model.kind.shapes][-1])[-1:]
    return [it.label for it in parts if all(re.search(r"\d", text) for text in it.column.values())]


def _name_at(composite: str, place: int, places: int) -> str:
    """One of the names in a name such as State#Date."""
    pieces = re.split(r"[#|:/]", composite)
    return snake(pieces[place]) if len(pieces) == places and not is_role(pieces[place]) else ""


def _free_field(wanted: str, taken: set[str]) -> str:
    return unused(f"{wanted}_value" if wanted in _RESERVED else wanted, taken, "value")


def _index_name(model: Model, index: Index, taken: set[str]) -> str:
    keys = key_names(index.description)
    parts = [value.name.removesuffix("_id") for key in keys for value in model.parts(key)]
    if keys[0] == next(iter(model.kind.shapes)):
        parts = parts[len(model.parts(keys[0])) :]
    options = [f"by_{'_and_'.join(parts[:count])}" for count in (1, 2) if parts]
    return next((it for it in options if it not in taken), snake(index.description["IndexName"]))
