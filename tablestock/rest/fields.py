"""One serializer field for every attribute, which itself knows its JSON form and its limits."""

import json
from decimal import Decimal
from typing import Any

from pynamodb import attributes as pynamo
from rest_framework import serializers
from rest_framework.fields import empty

from tablestock.table.errors import Invalid
from tablestock.table.schema import fields
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields.field import plain
from tablestock.table.schema.keys import MAX_ID_LENGTH
from tablestock.table.schema.plain_json import from_json

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_BYTES: Schema = {"type": "string", "format": "byte"}
_MOMENT: Schema = {"type": "string", "format": "date-time"}
# For each kind of attribute: what a message asks for, and its OpenAPI schema.
_FORMS: list[tuple[Any, str, Schema]] = [
    (fields.Text | fields.Reference | pynamo.UnicodeAttribute, "text", _TEXT),
    (fields.Integer, "a whole number", {"type": "integer"}),
    (fields.Number, 'a number, best as text: "9.99"', _TEXT | {"format": "decimal"}),
    (fields.Float | pynamo.NumberAttribute, "a number", {"type": "number"}),
    (fields.Flag | pynamo.BooleanAttribute, "true or false", {"type": "boolean"}),
    (fields.Date, "a date such as 2030-01-31", _TEXT | {"format": "date"}),
    (
        fields.Timestamp | pynamo.UTCDateTimeAttribute | pynamo.TTLAttribute,
        "a time such as 2030-01-31T14:00:00Z",
        _MOMENT,
    ),
    (fields.Binary | pynamo.BinaryAttribute, "text in base64", _BYTES),
    (fields.TextList | fields.TextSet, "a list of texts", {"type": "array", "items": _TEXT}),
    (fields.BinarySet, "a list of texts in base64", {"type": "array", "items": _BYTES}),
    (fields.NumberSet, "a list of numbers", {"type": "array", "items": {}}),
    (fields.List, "a list", {"type": "array", "items": {}}),
    (fields.Map, "an object", {"type": "object", "additionalProperties": {}}),
    (object, "another kind of value", {}),
]
_TYPES: dict[str, list[type]] = {
    "string": [str],
    "integer": [int],
    "number": [int, float],
    "boolean": [bool],
    "array": [list],
    "object": [dict],
}
_MALFORMED = (ValueError, TypeError, AttributeError, ArithmeticError, LookupError)


class AttributeField(serializers.Field):  # type: ignore[type-arg]
    def __init__(self, entity_type: type[Entity], name: str, **options: Any) -> None:
        self.entity_type, self.name = entity_type, name
        # The IDs of our own table's keys are no attributes.
        self.attribute = attribute = entity_type.own_attributes().get(name) or fields.Text(
            name, max_length=MAX_ID_LENGTH, required=True
        )
        self.wanted, self._schema = next(it[1:] for it in _FORMS if isinstance(attribute, it[0]))
        if isinstance(attribute, fields.Choice):
            self.wanted = f"one of {', '.join(str(it.value) for it in attribute.enum)}"
        if isinstance(attribute, fields.Field):
            nullable = attribute.empty is None or attribute.exact or attribute.none_as_null
        else:
            nullable = True
        options.setdefault("allow_null", nullable and name not in entity_type.key.parts)
        options.setdefault("help_text", getattr(attribute, "help_text", "") or None)
        super().__init__(**options)

    def to_representation(self, value: Any) -> Any:
        attribute = self.attribute
        return attribute.to_json(value) if isinstance(attribute, fields.Field) else plain(value)

    def run_validation(self, data: Any = empty) -> Any:
        # What another program stored may be past our limits, and can still be sent back.
        instance = getattr(self.parent, "instance", None)
        if not self.write_only and is_present_value(self, instance, data):
            return self.get_attribute(instance)
        return super().run_validation(data)

    def to_internal_value(self, data: Any) -> Any:
        attribute = self.attribute
        if isinstance(data, Decimal) and self._schema.get("type") == "number":
            data = float(data)
        try:
            if not isinstance(attribute, fields.Field):
                if not self._is_of_its_type(data):
                    raise TypeError
                return getattr(from_json(self.entity_type, {self.name: data}), self.name)
            value = attribute.coerce(attribute.from_json(data))
            attribute.validate(value)
            attribute.stored(value)
        except Invalid as error:
            # The attribute's own message for a wrong type speaks of Python's.
            if self._is_of_its_type(data):
                raise serializers.ValidationError(str(error)) from None
        except _MALFORMED:
            pass
        else:
            return value
        raise serializers.ValidationError(f"{self.name} takes {self.wanted}.")

    def from_text(self, text: str) -> Any:
        """The value in a query string or a path."""
        try:
            spelt = self._schema.get("type") in ("integer", "number", "boolean")
            data = json.loads(text) if spelt else text
        except (ValueError, RecursionError):
            data = text
        return self.to_internal_value(data)

    def schema(self, *, limits: bool) -> Schema:
        """A row that another program wrote need not keep the `limits`."""
        schema = dict(self._schema)
        match attribute := self.attribute:
            case fields.Choice():
                values = [plain(member) for member in attribute.enum]
                whole = all(type(value) is int for value in values)
                schema |= {"type": "integer" if whole else "string", "enum": [*values, None]}
            case fields.Text() if limits and attribute.choices:
                schema["enum"] = [*attribute.choices, *([] if attribute.required else [""])]
            case fields.Text() if limits:
                schema |= {"minLength": int(attribute.required), "maxLength": attribute.max_length}
            case fields.Integer() | fields.Float() if limits:
                ends = {"minimum": attribute.minimum, "maximum": attribute.maximum}
                schema |= {name: end for name, end in ends.items() if end is not None}
            case fields.TextList() if limits:
                schema["maxItems"] = attribute.max_items
        return schema

    def _is_of_its_type(self, data: Any) -> bool:
        if isinstance(self.attribute, fields.Number):
            return True
        return type(data) in _TYPES.get(self._schema.get("type", ""), [type(data)])


def is_present_value(
    field: "serializers.Field[Any, Any, Any, Any]", entity: Any, data: Any
) -> bool:
    """Whether a body holds just what the field shows. In JSON, `false` is not 0."""
    if entity is None or data is empty:
        return False
    present = field.get_attribute(entity)
    shown = None if present is None else field.to_representation(present)
    as_parsed = json.loads(json.dumps(shown, default=str), parse_float=Decimal)
    return len({json.dumps(it, sort_keys=True, default=repr) for it in (as_parsed, data)}) == 1
