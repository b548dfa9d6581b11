"""Forms made from an entity's attributes."""

from collections.abc import Mapping, Sequence

from django import forms

from tablestock.table.entity import Entity
from tablestock.table.errors import Invalid, Refused
from tablestock.web.fields import field_for


def entity_form(entity_type: type[Entity], fields: Sequence[str]) -> type[forms.Form]:
    """A form class whose `cleaned_data` can be passed to the entity or to `update`."""
    attributes = entity_type.own_attributes()
    if unknown := [name for name in fields if name not in attributes]:
        raise TypeError(f"{entity_type.__name__} has no attribute {unknown[0]!r}.")
    members = {name: field_for(name, attributes[name]) for name in fields}
    return type(f"{entity_type.__name__}Form", (forms.Form,), members)


def add_errors(form: forms.Form, error: Invalid | Refused) -> None:
    """Show an error on the fields that it names, or else at the top of the form."""
    failures = error.failures if isinstance(error, Refused) else (error,)
    for failure in failures:
        fields: Mapping[str, str] = getattr(failure, "fields", {})
        if not fields:
            ending = " Nothing was saved." if isinstance(failure, Refused) else ""
            form.add_error(None, f"{failure}{ending}")
        for name, message in fields.items():
            form.add_error(name if name in form.fields else None, message)
