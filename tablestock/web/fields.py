"""Form fields that Django lacks, or that it has with another behaviour."""

import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from enum import Enum
from typing import Any

from django import forms
from django.core import signing
from django.utils import timezone
from django.utils.text import capfirst

from tablestock.table.errors import Invalid
from tablestock.table.schema.fields import Field, Timestamp
from tablestock.table.schema.keys import MAX_ID_LENGTH, check_new_id


def checked(check: Callable[[Any], None], value: Any) -> None:
    """Run one of the backend's checks as a form's."""
    try:
        check(value)
    except Invalid as error:
        raise forms.ValidationError(capfirst(str(error))) from error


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
        checked(check_new_id, value)


def moment_text(moment: datetime, *, exact: bool) -> str:
    """In the current time zone, as a form takes it back."""
    local = timezone.localtime(moment).replace(tzinfo=None)
    return local.isoformat(" ", "auto" if exact else "seconds")


class LinesField(forms.Field):
    widget = forms.Textarea({"rows": 4, "dir": "auto"})

    def to_python(self, value: Any) -> tuple[str, ...]:
        lines = self.prepare_value(value or "").splitlines()
        return tuple(line.strip() for line in lines if line.strip())

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list | tuple) else value


class EnumField(forms.TypedChoiceField):
    def prepare_value(self, value: Any) -> Any:
        return str(value.value) if isinstance(value, Enum) else value

    def run_validators(self, value: Any) -> None:
        # Django would give them the text.
        super().run_validators(value and self.coerce(value))


class MomentField(forms.DateTimeField):
    def __init__(self, *, exact: bool, **options: Any) -> None:
        super().__init__(**options)
        # In somebody else's table, a fraction of a second may be part of a key.
        self.exact = exact

    def prepare_value(self, value: Any) -> Any:
        return moment_text(value, exact=self.exact) if isinstance(value, datetime) else value

    def to_python(self, value: Any) -> datetime | None:
        moment = super().to_python(value)
        # Django leaves it naive on a site without USE_TZ.
        if moment and timezone.is_naive(moment):
            moment = timezone.make_aware(moment)
        checked(Timestamp("This field").check, moment)
        return moment


class JsonField(forms.Field):
    """An attribute that is typed as `as_json` gives it: bytes as base64, and the rest as JSON."""

    widget = forms.Textarea({"rows": 8, "class": "code", "spellcheck": "false"})
    # An empty map is a value.
    empty_values = [None]

    def __init__(self, attribute: Field[Any], **options: Any) -> None:
        super().__init__(**options)
        self.attribute = attribute

    def text_of(self, value: Any) -> str:
        if value is None:
            return ""
        data = self.attribute.to_json(value)
        if self._is_bare:
            return str(data)
        # Sorted, since DynamoDB gives a map's names in any order, and edits are compared as text.
        return json.dumps(data, ensure_ascii=False, indent=2, sort_keys=True)

    def prepare_value(self, value: Any) -> Any:
        return value if isinstance(value, str) else self.text_of(value)

    def to_python(self, value: Any) -> Any:
        if not (text := (value or "").strip()):
            return None if self.attribute.exact else self.attribute.empty
        try:
            data = "".join(text.split()) if self._is_bare else json.loads(text, parse_float=Decimal)
            typed = self.attribute.from_json(data)
        except (ValueError, TypeError, RecursionError) as error:
            form = "base64" if self._is_bare else "JSON"
            raise forms.ValidationError(f"This is not valid {form} here: {error}") from None
        checked(self.attribute.validate, typed)
        return typed

    @property
    def _is_bare(self) -> bool:
        return self.attribute.attr_type == "B"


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
