"""A form field for each kind of attribute."""

from datetime import datetime
from typing import Any

from django import forms
from django.core import signing
from django.utils import timezone
from pynamodb import attributes as plain

from tablestock.table.attributes import Amount, Flag, Integer, Text, Timestamp
from tablestock.table.errors import Invalid
from tablestock.table.keys import MAX_ID_LENGTH, check_new_id
from tablestock.web.wording import label_for

# A DynamoDB number has 38 digits.
_LARGEST = 10**30


class TextField(forms.CharField):
    def to_python(self, value: Any) -> str:
        # Browsers send every line break as two characters.
        return (super().to_python(value) or "").replace("\r\n", "\n")

    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        # No maxlength: browsers cut pasted text to it without a word.
        return {"dir": "auto"}


class NewIdField(TextField):
    def __init__(self) -> None:
        help_text = f"Up to {MAX_ID_LENGTH} characters. It cannot be changed later."
        super().__init__(label="ID", help_text=help_text)

    def validate(self, value: str) -> None:
        super().validate(value)
        try:
            check_new_id(value)
        except Invalid as error:
            raise forms.ValidationError(str(error)) from error


class MomentField(forms.DateTimeField):
    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value)
        # Django leaves it naive on a site without USE_TZ.
        if moment and timezone.is_naive(moment):
            moment = timezone.make_aware(moment)
        try:
            Timestamp("This field").check(moment)
        except Invalid as error:
            raise forms.ValidationError(str(error)) from error
        return moment


class SignedField(forms.Field):
    """Carries what a page showed back to the server, unaltered."""

    widget = forms.HiddenInput
    default_error_messages = dict.fromkeys(
        ("required", "invalid"),
        "This form is damaged, or was opened under another sign-in. Nothing was saved. "
        "Check it and send it again.",
    )

    def __init__(self, salt: str, content: Any = None) -> None:
        super().__init__()
        self.salt = f"tablestock:{salt}"
        if content is not None:
            self.initial = signing.dumps(content, salt=self.salt, compress=True)

    def to_python(self, value: Any) -> Any:
        try:
            return signing.loads(value or "", salt=self.salt)
        except signing.BadSignature:
            raise forms.ValidationError(self.error_messages["invalid"]) from None


def field_for(name: str, attribute: plain.Attribute[Any]) -> forms.Field:
    field = _field(attribute)
    field.label = label_for(name)
    return field


def _field(attribute: plain.Attribute[Any]) -> forms.Field:
    match attribute:
        case Text(choices=choices) if choices:
            options = [(choice, label_for(choice)) for choice in choices]
            blank = [] if attribute.required else [("", "None")]
            return forms.ChoiceField(choices=blank + options, required=attribute.required)
        case Text():
            return TextField(
                max_length=attribute.max_length,
                required=attribute.required,
                widget=forms.Textarea({"rows": 5}) if attribute.multiline else None,
                help_text=f"Up to {attribute.max_length:,} characters.",
            )
        case Integer():
            usual = max(attribute.minimum or 0, 0)
            return forms.IntegerField(initial=usual, **_number(attribute, "numeric"))
        case Amount():
            limits = _number(attribute, "decimal")
            return forms.DecimalField(decimal_places=attribute.places, required=False, **limits)
        case Flag() | plain.BooleanAttribute():
            return forms.BooleanField(required=False)
        case Timestamp():
            return MomentField(required=False, help_text="Such as 2030-01-31 14:00.")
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
