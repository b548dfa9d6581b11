"""A read-only view of raw rows, by partition or by index key."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Merged
from tablestock.table.schema.entities import (
    INDEX,
    Entity,
    Item,
    address_of,
    entity_types,
    recognise,
)
from tablestock.table.schema.keys import OWN_ROW, ChildKey, IndependentKey, LinkKey
from tablestock.table.transport.rows import Source
from tablestock.web.access import staff_only
from tablestock.web.links import page_url, url_for
from tablestock.web.redacting import redacted

MAX_KEY_BYTES = 2048


@dataclass(frozen=True)
class Row:
    pk: str
    sk: str
    index_key: str
    attributes: list[tuple[str, str]]
    noun: str
    url: str


@staff_only
@require_safe
def table_browser(request: HttpRequest) -> HttpResponse:
    pk, index = request.GET.get("pk", ""), request.GET.get("index", "")
    context: dict[str, Any] = {"title": "Table", "pk": pk, "index": "" if pk else index}
    if hash_key := pk or index:
        if len(hash_key.encode()) > MAX_KEY_BYTES:
            raise Invalid(f"That key is too long: at most {MAX_KEY_BYTES:,} bytes.")
        listing = Listing(Merged([Source(hash_key, indexed=not pk)]), _row)
        context["page"] = listing.page(request.GET.get("cursor"))
    else:
        context["layouts"] = [_layout(kind) for kind in entity_types if not kind.never_shown]
    return render(request, "tablestock/table.html", context)


def _row(item: Item) -> Row | None:
    entity = recognise(item)
    if entity and entity.never_shown:
        return None
    attributes = [
        (name, redacted(name, value))
        for name, value in sorted(item.items())
        if name not in ("PK", "SK", INDEX)
    ]
    index_key = item.get(INDEX, {}).get("S", "")
    noun, url = (entity.noun(), _nearest_page(entity)) if entity else ("", "")
    return Row(*address_of(item), index_key, attributes, noun, url)


def _nearest_page(entity: Entity) -> str:
    url = url_for(entity) or page_url(type(entity), "detail", entity.id)
    if not url and isinstance(entity.key, ChildKey):
        return page_url(entity.key.parent, "detail", entity.parent_id)
    return url


def _layout(entity_type: type[Entity]) -> dict[str, Any]:
    """How a type fills the three keys, with those of its index keys that can be named."""
    key = entity_type.key
    layout: dict[str, Any] = {"noun": entity_type.noun()}
    if isinstance(key, IndependentKey):
        index_keys = [key.prefix] if key.listed else []
        return layout | {
            "pk": f"{key.prefix}#<id>",
            "sk": f"{OWN_ROW}#<id>",
            "index_keys": index_keys,
        }
    layout |= {"pk": f"{key.parent.key.prefix}#<{key.parent.noun()}>", "sk": f"{key.prefix}#<id>"}
    groups = getattr(entity_type, key.grouped_by).choices if key.grouped_by else ()
    layout["index_keys"] = [shard for group in groups for shard in key.group_keys(group)]
    if isinstance(key, LinkKey):
        layout["pattern"] = f"{key.target.key.prefix}#<id>"
    return layout
