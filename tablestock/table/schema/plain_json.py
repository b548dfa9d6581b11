"""An entity as values that `json.dumps` takes."""

from typing import Any

from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields.field import is_secret, plain


def as_json(entity: Entity) -> dict[str, Any]:
    """Its IDs and attributes, without bookkeeping. Amounts are text, so that they stay exact."""
    ids = {"id": entity.id} | ({"parent_id": entity.parent_id} if entity.parent_id else {})
    return ids | {
        name: plain(getattr(entity, name))
        for name, attribute in entity.own_attributes().items()
        if not attribute.attr_name.startswith("ts_") and not is_secret(attribute)
    }
