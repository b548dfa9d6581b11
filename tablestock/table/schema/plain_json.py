"""An entity as values that `json.dumps` takes."""

import base64
from collections.abc import Mapping
from datetime import date
from decimal import Decimal
from enum import Enum
from typing import Any

from pynamodb.attributes import MapAttribute

from tablestock.table.schema.entities import Entity


def as_json(entity: Entity) -> dict[str, Any]:
    """Its IDs and attributes, without bookkeeping. Amounts are text, so that they stay exact."""
    ids = {"id": entity.id} | ({"parent_id": entity.parent_id} if entity.parent_id else {})
    return ids | {
        name: _plain(getattr(entity, name))
        for name, attribute in entity.own_attributes().items()
        if not attribute.attr_name.startswith("ts_")
    }


def _plain(value: Any) -> Any:
    match value:
        case Enum():
            return _plain(value.value)
        case Decimal():
            return format(value, "f")
        case date():
            return value.isoformat()
        case bytes():
            return base64.b64encode(value).decode()
        case MapAttribute():
            return _plain(value.as_dict())
        case tuple() if hasattr(value, "_asdict"):
            return _plain(value._asdict())
        case Mapping():
            return {name: _plain(member) for name, member in value.items()}
        case list() | tuple() | set():
            return [_plain(it) for it in (sorted(value) if isinstance(value, set) else value)]
    return value
