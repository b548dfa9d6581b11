"""A form field for each kind of attribute."""

from functools import partial
from typing import Any

from django import forms
from pynamodb import attributes as plain

from tablestock.table.schema.fields import (
    Amount,
    Choice,
    Date,
    Email,
    Field,
    Flag,
    Integer,
    Reference,
    Text,
    TextList,
    Timestamp,
)
from tablestock.web.fields import EnumField, LinesField, MomentField, TextField, checked
from tablestock.web.picking import ReferenceField
from tablestock.web.wording import label_for

# A DynamoDB number has 38 digits.
_LARGEST = 10**30


def field_for(name: str, attribute: plain.Attribute[Any]) -> forms.Field:
    field = _field(attribute)
    field.label = label_for(name)
    if isinstance(attribute, Field):
        field.help_text = attribute.help_text or field.help_text
        if attribute.default_for_new is not None:
            field.initial = attribute.default_for_new
        if attribute.validators or isinstance(attribute, Email | TextList):
            field.validators.append(partial(checked, attribute.validate))
    return field


def _field(attribute: plain.Attribute[Any]) -> forms.Field:
    required = getattr(attribute, "required", False)
    blank = [] if required else [("", "None")]
    match attribute:
        case Text(choices=choices) if choices:
            return forms.ChoiceField(choices=[*blank, *attribute.labels.items()], required=required)
        case Email():
            return TextField(required=required, widget=forms.EmailInput)
        case Text():
            return TextField(
                max_length=attribute.max_length,
                required=required,
                widget=forms.Textarea({"rows": 5}) if attribute.multiline else None,
                help_text=f"Up to {attribute.max_length:,} characters.",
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
        case Integer():
            usual = max(attribute.minimum or 0, 0)
            return forms.IntegerField(initial=usual, **_number(attribute, "numeric"))
        case Amount():
            limits = _number(attribute, "decimal")
            return forms.DecimalField(decimal_places=attribute.places, required=required, **limits)
        case Flag() | plain.BooleanAttribute():
            return forms.BooleanField(required=False)
        case Date():
            picker = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
            return forms.DateField(required=required, widget=picker)
        case Timestamp():
            return MomentField(required=required, help_text="Such as 2030-01-31 14:00.")
        case plain.UnicodeAttribute():
            return _field(Text(required=not attribute.null))
    raise TypeError(f"There is no form field for a {type(attribute).__name__}.")


def _number(attribute: Integer | Amount, keyboard: str) -> dict[str, Any]:
    return {
        "min_value": -_LARGEST if attribute.minimum is None else attribute.minimum,
        "max_value": _LARGEST if attribute.maximum is None else attribute.maximum,
        # A number input sends a typing mistake as "", which would clear the value.
        "widget": forms.TextInput({"inputmode": keyboard}),
    }
