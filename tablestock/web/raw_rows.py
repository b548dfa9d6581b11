"""A read-only view of raw rows, by partition or by index key."""

import json
import re
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from tablestock.table.errors import Invalid
from tablestock.table.reading.paging import Listing
from tablestock.table.reading.readers import Merged
from tablestock.table.schema.entities import Entity, address_of, entity_types, recognise
from tablestock.table.schema.fields import is_secret
from tablestock.table.schema.keys import ChildKey
from tablestock.table.schema.tables import INDEX, Item
from tablestock.table.transport.rows import Source
from tablestock.web.access import staff_only
from tablestock.web.display import HIDDEN
from tablestock.web.links import page_url, url_for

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
    declared = entity.own_attributes().values() if entity else ()
    secrets = {attribute.attr_name for attribute in declared if is_secret(attribute)}
    attributes = [
        (name, HIDDEN if name in secrets else redacted(name, value))
        for name, value in sorted(item.items())
        if name not in ("PK", "SK", INDEX)
    ]
    index_key = item.get(INDEX, {}).get("S", "")
    noun, url = (entity.noun(), _nearest_page(entity)) if entity else ("", "")
    address = address_of(item)
    return Row(address.pk, address.sk, index_key, attributes, noun, url)


def undeclared(entity: Entity) -> list[tuple[str, str]]:
    """The attributes of its row that its class knows nothing of."""
    table = entity.key.table
    known = entity.get_attributes() if table.ours else entity.own_attributes()
    names = entity._item.keys() - {it.attr_name for it in known.values()} - table.types.keys()
    names -= {"ID"} if table.ours else set()
    return [(name, redacted(name, entity._item[name])) for name in sorted(names)]


def _nearest_page(entity: Entity) -> str:
    url = url_for(entity) or page_url(type(entity), "detail", entity.id)
    if not url and entity.key.parent:
        return page_url(entity.key.parent, "detail", entity.parent_id)
    return url


def _layout(entity_type: type[Entity]) -> dict[str, Any]:
    """How a type fills the three keys, with those of its index keys that can be named."""
    key = entity_type.key
    layout: dict[str, Any] = {"noun": entity_type.noun(), "pk": key.layout[0], "sk": key.layout[1]}
    if key.target:
        layout["pattern"] = key.target.key.layout[0]
    elif isinstance(key, ChildKey) and key.grouped_by:
        groups = getattr(entity_type, key.grouped_by).choices
        layout["index_keys"] = [shard for group in groups for shard in key.group_keys(group)]
    elif key.listing:
        layout["index_keys"] = [key.prefix]
    return layout


_ANYWHERE = re.compile(
    "pass(word|wd|phrase|code|hash|key)|pwd|secret|token|credential|authoriz"
    "|(api|access|private|signing|encryption|licen[cs]e)key"
)
# Too short to look for inside other words: "compass", "spin", "keyboard", "author".
_WORDS = {
    "pass",
    "pw",
    "pin",
    "key",
    "keys",
    "hash",
    "salt",
    "otp",
    "totp",
    "auth",
    "jwt",
    "cookie",
}
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD_IN_URL = re.compile(r"(://[^\s/:@]{0,200}:)[^\s/]{1,500}@")


def redacted(name: str, stored: dict[str, Any]) -> str:
    """One attribute of a row."""
    if _sounds_secret(name):
        return HIDDEN
    try:
        value = _cleaned(_plain(stored))
    except RecursionError:
        return HIDDEN
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _sounds_secret(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    return bool(_ANYWHERE.search("".join(words)) or _WORDS.intersection(words))


def _plain(stored: dict[str, Any]) -> Any:
    ((kind, value),) = stored.items()
    match kind:
        case "M":
            return {name: _plain(each) for name, each in value.items()}
        case "L":
            return [_plain(each) for each in value]
        case "B":
            return f"({len(value)} bytes)"
        case "BS":
            return [_plain({"B": each}) for each in value]
    return None if kind == "NULL" else value


def _cleaned(value: Any) -> Any:
    match value:
        case dict():
            return {k: HIDDEN if _sounds_secret(k) else _cleaned(each) for k, each in value.items()}
        case list():
            return [_cleaned(each) for each in value]
        case str():
            return _cleaned_text(value)
    return value


def _cleaned_text(text: str) -> str:
    if text.lstrip().startswith(("{", "[")):
        try:
            inside = json.loads(text)
        except ValueError:
            pass
        else:
            if (cleaned := _cleaned(inside)) != inside:
                # As ASCII, since JSON can spell a character that no page can hold.
                return json.dumps(cleaned)
    return _PASSWORD_IN_URL.sub(rf"\1{HIDDEN}@", text)
