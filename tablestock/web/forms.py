"""Forms made from an entity's attributes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest
from pynamodb import attributes as plain

from tablestock.table.errors import Invalid, Refused
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import (
    Amount,
    Binary,
    Choice,
    Date,
    Email,
    Field,
    Flag,
    Float,
    Integer,
    Reference,
    Text,
    TextList,
    Timestamp,
)
from tablestock.table.schema.fields.documents import Document
from tablestock.table.schema.fields.numbers import Numeric
from tablestock.table.schema.fields.text import ITEM_BYTES
from tablestock.web.access import access_for
from tablestock.web.errors import in_words
from tablestock.web.fields import (
    EnumField,
    JsonField,
    LinesField,
    MomentField,
    NewIdField,
    TextField,
    checked,
)
from tablestock.web.labels import label_for
from tablestock.web.pickers import ReferenceField, narrow_choices


class _EntityForm(forms.Form):
    _entity_type: type[Entity]

    def __init__(self, *args: Any, request: HttpRequest | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if request is not None:
            narrow_choices(self.fields, request, access_for(self._entity_type))


def entity_form(entity_type: type[Entity], fields: Sequence[str]) -> type[forms.Form]:
    """A form class whose `cleaned_data` can be passed to the entity or to `update`."""
    attributes = entity_type.own_attributes()
    if unknown := [name for name in fields if name not in attributes]:
        raise TypeError(f"{entity_type.__name__} has no attribute {unknown[0]!r}.")
    typed = [name for name in fields if not getattr(attributes[name], "auto", "")]
    members = {name: field_for(name, attributes[name]) for name in typed}
    return type(
        f"{entity_type.__name__}Form", (_EntityForm,), {"_entity_type": entity_type, **members}
    )


def id_fields(entity_type: type[Entity]) -> dict[str, forms.Field]:
    """What a new entity's key needs to be told."""
    key = entity_type.key
    fields: dict[str, forms.Field] = {}
    if not key.table.ours:
        for name in key.parts:
            fields[name] = field = field_for(name, entity_type.own_attributes()[name])
            field.required = not isinstance(field, forms.BooleanField)
            field.help_text = "Part of the key, so it cannot be changed later."
        return fields
    if key.parent:
        fields["parent_id"] = ReferenceField(key.parent, label=label_for(key.parent.noun()))
    if key.target:
        fields["id"] = ReferenceField(key.target, label=label_for(key.target.noun()))
    elif not key.auto_id:
        fields["id"] = NewIdField()
    return fields


def add_errors(form: forms.Form, error: Invalid | Refused) -> None:
    """Show an error on the fields that it names, or else at the top of the form."""
    for name, message in error.fields.items():
        form.add_error(name if name in form.fields else None, message)
    if not error.fields:
        ending = " Nothing was saved." if isinstance(error, Refused) else ""
        form.add_error(None, in_words(error) + ending)


# A DynamoDB number has 38 digits.
_LARGEST = 10**38 - 1
_JSON_HINTS = {
    "B": "As base64.",
    "M": 'A JSON object, such as {"size": 3}.',
    "L": 'A JSON list, such as ["a", 2].',
    "SS": 'A JSON list of different texts, such as ["a", "b"].',
    "NS": "A JSON list of different numbers, such as [1, 2.5].",
    "BS": "A JSON list of different texts in base64.",
    "": 'As JSON, so text goes in "quotes".',
}


def field_for(name: str, attribute: plain.Attribute[Any]) -> forms.Field:
    field = plain_field(attribute)
    field.label = label_for(name)
    if isinstance(attribute, Field):
        field.help_text = attribute.help_text or field.help_text
        if attribute.default_for_new is not None:
            field.initial = attribute.default_for_new
        if attribute.validators or isinstance(attribute, Email | TextList | Numeric):
            checks: list[Any] = [*field.validators, partial(checked, attribute.validate)]
            field.validators = [partial(_until_one_fails, checks)]
        if attribute.secret and not isinstance(field, ReferenceField):
            field.widget = forms.PasswordInput({"autocomplete": "new-password"})
    return field


def _until_one_fails(checks: Sequence[Callable[[Any], None]], value: Any) -> None:
    """Django runs them all, and would report one mistake in its words and in ours."""
    for check in checks:
        check(value)


def has_form_field(attribute: plain.Attribute[Any]) -> bool:
    try:
        plain_field(attribute)
    except TypeError:
        return False
    return True


def plain_field(attribute: plain.Attribute[Any]) -> forms.Field:
    required = getattr(attribute, "required", False)
    blank = [] if required else [("", "None")]
    match attribute:
        case Text(choices=choices) if choices:
            return forms.ChoiceField(choices=[*blank, *attribute.labels.items()], required=required)
        case Email():
            return TextField(required=required, widget=forms.EmailInput)
        case Text():
            limit = attribute.max_length
            return TextField(
                max_length=limit,
                required=required,
                widget=forms.Textarea({"rows": 5}) if attribute.multiline else None,
                help_text=f"Up to {limit:,} characters." if limit < ITEM_BYTES else "",
            )
        case Choice():
            options = [(str(member.value), label) for member, label in attribute.labels.items()]
            return EnumField(
                choices=[*blank, *options],
                coerce=attribute.deserialize,
                empty_value=None,
                required=required,
            )
        case TextList():
            help_text = f"One on each line, and at most {attribute.max_items}."
            return LinesField(required=required, help_text=help_text)
        case Reference():
            return ReferenceField(attribute.target, required=required)
        case Numeric():
            return _number_field(attribute)
        case Flag() | plain.BooleanAttribute():
            return forms.BooleanField(required=False)
        case Date():
            picker = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
            return forms.DateField(required=required, widget=picker)
        case Timestamp():
            hint = "Such as 2030-01-31 14:00."
            return MomentField(exact=attribute.exact, required=required, help_text=hint)
        case Binary() | Document():
            hint = _JSON_HINTS[attribute.attr_type]
            return JsonField(attribute, required=required, help_text=hint)
        case plain.UnicodeAttribute():
            return plain_field(Text(required=not attribute.null))
    raise TypeError(f"There is no form field for a {type(attribute).__name__}.")


def _number_field(attribute: Numeric[Any]) -> forms.Field:
    whole = isinstance(attribute, Integer)
    options: dict[str, Any] = {
        "required": attribute.required,
        "min_value": -_LARGEST if attribute.minimum is None else attribute.minimum,
        "max_value": _LARGEST if attribute.maximum is None else attribute.maximum,
        # A number input sends a typing mistake as "", which would clear the value.
        "widget": forms.TextInput({"inputmode": "numeric" if whole else "decimal"}),
    }
    if whole and not attribute.exact:
        options |= {"required": True, "initial": max(attribute.minimum or 0, 0)}
    if whole:
        return forms.IntegerField(**options)
    if isinstance(attribute, Float):
        return forms.FloatField(**options)
    # A form pads to its places, and a program that stores "400" may not read "400.00".
    places = (
        attribute.places if isinstance(attribute, Amount) and attribute.attr_type == "N" else None
    )
    return forms.DecimalField(decimal_places=places, **options)
