"""Forms made from an entity's attributes."""

from collections.abc import Sequence

from django import forms

from tablestock.table.errors import Invalid, Refused
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.keys import ChildKey, LinkKey
from tablestock.web.attribute_fields import field_for
from tablestock.web.fields import NewIdField
from tablestock.web.picking import ReferenceField
from tablestock.web.wording import label_for


def entity_form(entity_type: type[Entity], fields: Sequence[str]) -> type[forms.Form]:
    """A form class whose `cleaned_data` can be passed to the entity or to `update`."""
    attributes = entity_type.own_attributes()
    if unknown := [name for name in fields if name not in attributes]:
        raise TypeError(f"{entity_type.__name__} has no attribute {unknown[0]!r}.")
    typed = [name for name in fields if not getattr(attributes[name], "auto", "")]
    members = {name: field_for(name, attributes[name]) for name in typed}
    return type(f"{entity_type.__name__}Form", (forms.Form,), members)


def id_fields(entity_type: type[Entity]) -> dict[str, forms.Field]:
    """What a new entity's key needs to be told."""
    key = entity_type.key
    fields: dict[str, forms.Field] = {}
    if isinstance(key, ChildKey):
        fields["parent_id"] = ReferenceField(key.parent, label=label_for(key.parent.noun()))
    if isinstance(key, LinkKey):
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
        form.add_error(None, f"{error}{ending}")
