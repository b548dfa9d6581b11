"""An entity as values that `json.dumps` takes, and back."""

import base64
import hmac
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any, TypeVar

from pynamodb.attributes import (
    Attribute,
    BinaryAttribute,
    BooleanAttribute,
    NumberAttribute,
    TTLAttribute,
    UnicodeAttribute,
    UTCDateTimeAttribute,
)

from tablestock.table.errors import Invalid
from tablestock.table.reading.cursors import keys_for
from tablestock.table.schema.entities import Entity, unreadable
from tablestock.table.schema.fields.documents import canonical, decoded, encoded, tagged, untagged
from tablestock.table.schema.fields.field import NULL, Field, is_secret, plain

E = TypeVar("E", bound=Entity)

# On somebody else's table: what the row holds, and lacks, where `create` would do otherwise.
STORED, ABSENT = "$stored", "$absent"
# Those two bypass the fields' checks, so they count only in data that is as `as_json` gave it.
SEAL = "$seal"
_PLAIN_TYPES: dict[type, list[type]] = {
    BooleanAttribute: [bool],
    NumberAttribute: [int, float],
    UnicodeAttribute: [str],
}
_MALFORMED = (ValueError, TypeError, AttributeError, RecursionError)


def as_json(entity: Entity) -> dict[str, Any]:
    """Its IDs and attributes, without secrets or bookkeeping. Decimals are text, to stay exact."""
    if entity.key.table.ours:
        ids = {"id": entity.id} | ({"parent_id": entity.parent_id} if entity.parent_id else {})
        return ids | {name: _to_json(entity, name) for name in _shown(type(entity))}
    entity = entity if entity._item else _read_back(entity)
    data = _present_values(entity)
    row, again = entity._item, _with_values(type(entity), data)[0].as_item()
    odd = [it for it in _kept(type(entity)) if canonical(row.get(it)) != canonical(again.get(it))]
    if stored := {name: tagged(decoded(row[name])) for name in odd if name in row}:
        data[STORED] = stored
    if absent := [name for name in odd if name not in row]:
        data[ABSENT] = absent
    if odd:
        data[SEAL] = _seals(type(entity), data)[0]
    return data


def from_json(entity_type: type[E], data: Mapping[str, Any]) -> E:
    """The new entity that `as_json` gave this data for, or `Invalid`."""
    if not isinstance(data, Mapping):
        raise Invalid(f"A {entity_type.noun()} in JSON is an object, not {type(data).__name__}.")
    attributes, ours = entity_type.own_attributes(), entity_type.key.table.ours
    others = ("id", "parent_id") if ours else (STORED, ABSENT, SEAL)
    if unknown := data.keys() - attributes.keys() - {*others}:
        raise Invalid.of({it: f"A {entity_type.noun()} has no attribute {it!r}." for it in unknown})
    if ours and (wrong := [it for it in others if not isinstance(data.get(it, ""), str)]):
        raise Invalid.of({it: f"{it} is text." for it in wrong})
    entity, faults = _with_values(entity_type, data)
    if _is_sealed(entity_type, data):
        entity.verbatim |= dict.fromkeys(data.get(ABSENT, ()))
        entity.verbatim |= {n: encoded(untagged(it)) for n, it in data.get(STORED, {}).items()}
    elif faults := faults | _left_behind(entity_type, data):
        raise Invalid.of(faults)
    return entity


def _shown(entity_type: type[Entity]) -> list[str]:
    ours = entity_type.key.table.ours
    return [
        name
        for name, attribute in entity_type.own_attributes().items()
        if not is_secret(attribute) and not (ours and attribute.attr_name.startswith("ts_"))
    ]


def _kept(entity_type: type[Entity]) -> list[str]:
    """The stored names that JSON answers for. What is not declared may be anyone's secret."""
    key, attributes = entity_type.key, entity_type.own_attributes()
    secrets = {attribute.attr_name for attribute in attributes.values() if is_secret(attribute)}
    names = [*(it.attr_name for it in attributes.values()), *key.table.types, key.version]
    return [it for it in dict.fromkeys(names) if it and it not in {*key.table.keys, *secrets}]


def _to_json(entity: Entity, name: str) -> Any:
    attribute, value = entity.own_attributes()[name], getattr(entity, name)
    return attribute.to_json(value) if isinstance(attribute, Field) else plain(value)


def _present_values(entity: Entity) -> dict[str, Any]:
    """An absent attribute is left out, and one that is NULL or unreadable is `None`."""
    attributes, unread = entity.own_attributes(), set(unreadable(entity))
    return {
        name: None if name in unread or "NULL" in stored else _to_json(entity, name)
        for name in _shown(type(entity))
        if (stored := entity._view.get(attributes[name].attr_name))
    }


def _with_values(entity_type: type[E], data: Mapping[str, Any]) -> tuple[E, dict[str, str]]:
    """A new entity with those of the values that it can take, and what is wrong with the rest."""
    ours = entity_type.key.table.ours
    entity = entity_type(**{it: data[it] for it in ("id", "parent_id") if ours and it in data})
    faults = {}
    for name, attribute in entity_type.own_attributes().items():
        if name not in data:
            continue
        if data[name] is None:
            if getattr(attribute, "required", False):
                faults[name] = f"{name} cannot be empty."
            elif not ours:
                entity.verbatim[attribute.attr_name] = NULL
            entity.attribute_values.pop(name, None)
            continue
        try:
            entity.attribute_values[name] = value = _from_json(attribute, data[name])
            entity_type.check_values({name: value})
        except Invalid as error:
            faults[name] = str(error)
        except _MALFORMED:
            faults[name] = f"{name} is not in the form that as_json gives."
        if name in faults and name not in entity_type.key.parts:
            entity.attribute_values.pop(name, None)
    return entity, faults


def _from_json(attribute: Attribute[Any], data: Any) -> Any:
    if isinstance(attribute, Field):
        return attribute.coerce(attribute.from_json(data))
    if isinstance(attribute, UTCDateTimeAttribute | TTLAttribute):
        data = datetime.fromisoformat(data)
    elif isinstance(attribute, BinaryAttribute):
        data = base64.b64decode(data, validate=True)
    elif type(data) not in _PLAIN_TYPES.get(type(attribute), [type(data)]):
        raise TypeError("PynamoDB would store it, whatever it is.")
    # PynamoDB's attributes have no other check.
    attribute.serialize(data)
    return data


def _seals(entity_type: type[Entity], data: Mapping[str, Any]) -> list[str]:
    text = json.dumps({name: it for name, it in data.items() if name != SEAL}, sort_keys=True)
    keys = keys_for((SEAL, entity_type.key.tag))
    return [hmac.digest(key, text.encode(), "sha256")[:16].hex() for key in keys]


def _is_sealed(entity_type: type[Entity], data: Mapping[str, Any]) -> bool:
    try:
        return any(hmac.compare_digest(data[SEAL], it) for it in _seals(entity_type, data))
    except (KeyError, *_MALFORMED):
        return False


def _left_behind(entity_type: type[Entity], data: Mapping[str, Any]) -> dict[str, str]:
    """The unreadable values, which only `$stored` has, and so cannot be made from the rest."""
    if not isinstance(stored := data.get(STORED, {}), Mapping):
        raise Invalid(f"{STORED} is not as as_json gave it.")
    return {
        name: f"{name} is only in {STORED}, which is not used once the data or the secret key "
        f"has changed. Give {name} a value, or remove {STORED}."
        for name, attribute in entity_type.own_attributes().items()
        if data.get(name) is None and stored.get(attribute.attr_name) is not None
    }


def _read_back(entity: E) -> E:
    if (read := entity.from_item(entity.as_item())) is None:
        raise Invalid(f"These values would not be read back as a {entity.noun()}.")
    return read
