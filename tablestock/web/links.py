"""Where an entity's pages are: IDs in URLs, the `Pages` that a site has mounted, and crumbs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from django.urls import (
    NoReverseMatch,
    URLResolver,
    get_resolver,
    get_urlconf,
    register_converter,
    reverse,
)
from django.utils.text import capfirst

from tablestock.table.schema.entities import Entity
from tablestock.table.schema.indexes.folding import plural

if TYPE_CHECKING:
    from tablestock.web.pages import Pages

Crumb = tuple[str, str]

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


def url_parts(entity_type: type[Entity]) -> tuple[str, ...]:
    """What a route calls each part of the key. A field's own name might be `request`."""
    key = entity_type.key
    return key.parts if key.table.ours else tuple(f"part_{name}" for name in key.parts)


def page_url(entity_type: type[Entity], page: str, *ids: str) -> str:
    """The URL named like `book-copy-edit`, or "" if the site has no such page."""
    try:
        return reverse(f"{slug(entity_type)}-{page}", args=ids)
    except NoReverseMatch:
        return ""


def url_for(entity: Entity, page: str = "detail") -> str:
    """The URL of an entity's `detail`, `edit` or `delete` page, or "" if it has none."""
    return page_url(type(entity), page, *entity.ids)


class Mount(NamedTuple):
    pages: Pages[Any]
    namespaced: bool
    has_parent_id: bool


def mounts(*path: URLResolver) -> Iterator[Mount]:
    for entry in path[-1].url_patterns:
        if isinstance(entry, URLResolver):
            yield from mounts(*path, entry)
            continue
        pages: Any = getattr(entry.callback, "view_initkwargs", {}).get("pages")
        if hasattr(pages, "entity_type") and entry.name == f"{slug(pages.entity_type)}-list":
            yield Mount(
                pages,
                any(step.namespace for step in path),
                any("parent_id" in step.pattern.regex.groupindex for step in path),
            )


@lru_cache(maxsize=8)
def _by_type(resolver: URLResolver) -> dict[type[Entity], Pages[Any]]:
    return {mount.pages.entity_type: mount.pages for mount in mounts(resolver)}


def pages_of(entity_type: type[Entity]) -> Pages[Any] | None:
    return _by_type(get_resolver(get_urlconf())).get(entity_type)


def plural_of(entity_type: type[Entity]) -> str:
    pages = pages_of(entity_type)
    return (pages and pages.plural) or plural(entity_type.noun())


def crumbs_to(entity: Entity) -> list[Crumb]:
    """The way to an independent entity, for the pages below it."""
    kind = type(entity)
    return [(capfirst(plural_of(kind)), page_url(kind, "list")), (str(entity), url_for(entity))]
