"""IDs in URLs, and the URL of an entity's pages."""

import re

from django.urls import NoReverseMatch, register_converter, reverse

from tablestock.table.schema.entities import Entity

_ESCAPE = re.compile(r"~(2F|2E|7E)")
# Servers decode %2F before routing, and browsers drop the segments "." and "..".
_NEEDS_ESCAPE = re.compile(r"/|^\.(?=\.?\Z)|~(?=2F|2E|7E)")


class IdConverter:
    regex = "[^/]+"

    def to_python(self, value: str) -> str:
        return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)

    def to_url(self, value: str) -> str:
        return _NEEDS_ESCAPE.sub(lambda match: f"~{ord(match[0]):02X}", value)


register_converter(IdConverter, "entity_id")


def slug(entity_type: type[Entity]) -> str:
    return entity_type.noun().replace(" ", "-")


def page_url(entity_type: type[Entity], page: str, *ids: str) -> str:
    """The URL named like `book-copy-edit`, or "" if the site has no such page."""
    try:
        return reverse(f"{slug(entity_type)}-{page}", args=ids)
    except NoReverseMatch:
        return ""


def url_for(entity: Entity, page: str = "detail") -> str:
    """The URL of an entity's `detail`, `edit` or `delete` page, or "" if it has none."""
    return page_url(type(entity), page, *entity.ids)
