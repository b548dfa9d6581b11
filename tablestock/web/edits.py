"""Three-way merging: what a form was opened with, what it sent, and what is stored now."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

from django import forms
from django.utils.functional import cached_property

from tablestock.table.schema.entities import Entity
from tablestock.web.display import holds_value, unreadable_text
from tablestock.web.fields import JsonField, LinesField, MomentField, moment_text
from tablestock.web.labels import label_for
from tablestock.web.pickers import ReferenceField


class Opened(NamedTuple):
    """What an edit form carries, signed."""

    stamp: str
    values: dict[str, str]

    @classmethod
    def of(cls, entity: Entity, fields: Mapping[str, forms.Field]) -> "Opened":
        return cls(
            entity.stamp, {name: _stored_text(entity, name, it) for name, it in fields.items()}
        )


@dataclass(frozen=True)
class Difference:
    name: str
    field: forms.Field
    opened: str
    yours: str
    theirs: str
    clash: bool

    @property
    def merged(self) -> str:
        return self.theirs if self.yours == self.opened else self.yours

    @property
    def label(self) -> str:
        return str(self.field.label or label_for(self.name))

    @cached_property
    def words(self) -> dict[str, str]:
        """Each version as a reader knows it."""
        versions = ("opened", "yours", "theirs", "merged")
        return {version: _in_words(self.field, getattr(self, version)) for version in versions}


def _in_words(field: forms.Field, text: str) -> str:
    match field:
        case ReferenceField():
            return str(field.widget.candidates.name_of(text))
        case forms.ChoiceField():
            return str(dict(field.widget.choices).get(text, text))
        case forms.BooleanField():
            return "Yes" if text == "True" else "No"
    return text


def _stored_text(entity: Entity, name: str, field: forms.Field) -> str:
    attribute, value = entity.own_attributes()[name], getattr(entity, name)
    if (text := unreadable_text(entity, name)) and not isinstance(field, forms.BooleanField):
        # Its empty value would pass for the truth.
        return _as_sent(field, text)
    if getattr(attribute, "exact", False) and not holds_value(entity, attribute):
        value = None
    return as_text(field, value)


def as_text(field: forms.Field, value: Any) -> str:
    """A value as a browser would send it back, so that an untouched field compares equal."""
    if isinstance(field, forms.BooleanField):
        return str(bool(value))
    if isinstance(value, datetime):
        return moment_text(value, exact=isinstance(field, MomentField) and field.exact)
    if isinstance(field, LinesField):
        value = field.to_python(value)
    value = field.text_of(value) if isinstance(field, JsonField) else field.prepare_value(value)
    if isinstance(value, Decimal) and isinstance(field, forms.DecimalField):
        padded = f"{value:.{field.decimal_places or 0}f}"
        fits = field.decimal_places is not None and Decimal(padded) == value
        return padded if fits else f"{value:f}"
    return _as_sent(field, "" if value is None else str(value))


def _as_sent(field: forms.Field, text: str) -> str:
    text = text.replace("\0", "\ufffd")
    line_break = "\n" if isinstance(field.widget, forms.Textarea) else ""
    return re.sub(r"\r\n|\r|\n", line_break, text).strip()


def initial(entity: Entity, fields: Mapping[str, forms.Field]) -> dict[str, Any]:
    """What a form shows when it is opened."""
    # To a checkbox, the text "False" is a reason to be ticked.
    ticks = [name for name, field in fields.items() if isinstance(field, forms.BooleanField)]
    return Opened.of(entity, fields).values | {name: getattr(entity, name) for name in ticks}


def changed_values(
    form: forms.Form, fields: Mapping[str, forms.Field], opened: Opened
) -> dict[str, Any]:
    """The cleaned values of those of the fields that the user changed.

    A stored value that breaks its field's limits must not block an edit of something else, so
    that error is dropped. One that the form's own `clean` put there stays.
    """
    changed = {}
    for name, field in fields.items():
        invalid, sent = name in form.errors, form[name].data
        texts = [_as_sent(field, sent)] if isinstance(sent, str) else []
        if not invalid or not texts:
            texts.append(as_text(field, form.cleaned_data.get(name, sent)))
        omitted = field.widget.value_omitted_from_data(form.data, form.files, name)
        if omitted or opened.values.get(name) in texts:
            if invalid and not _takes(field, sent):
                del form.errors[name]
        elif not invalid:
            changed[name] = form.cleaned_data[name]
    return changed


def _takes(field: forms.Field, value: Any) -> bool:
    try:
        field.clean(value)
    except forms.ValidationError:
        return False
    return True


def compare(
    fields: Mapping[str, forms.Field], opened: Opened, changes: Mapping[str, Any], current: Entity
) -> list[Difference]:
    # The entity that was opened is gone if another has taken its ID, so nothing merges unasked.
    replaced = not current.same_life(opened.stamp)
    differences = []
    for name, theirs in Opened.of(current, fields).values.items():
        before = opened.values.get(name, theirs)
        yours = as_text(fields[name], changes[name]) if name in changes else before
        clash = name in changes and yours != theirs and (replaced or theirs != before)
        differences.append(Difference(name, fields[name], before, yours, theirs, clash))
    return differences


def newer(differences: list[Difference]) -> str:
    """The fields that only someone else changed, in words."""
    return " and ".join(d.label.lower() for d in differences if d.yours == d.opened != d.theirs)
