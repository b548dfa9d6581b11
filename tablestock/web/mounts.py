"""Which `Pages` the site has for an entity, and what they let a visitor see."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.urls import URLResolver, get_resolver, get_urlconf
from django.utils.text import capfirst

from tablestock.table.schema.entities import Entity
from tablestock.web.hooks import Hooks
from tablestock.web.links import page_url, slug, url_for

Crumb = tuple[str, str]


class Mount(NamedTuple):
    pages: Hooks[Any]
    namespaced: bool
    has_parent_id: bool


def mounts(*path: URLResolver) -> Iterator[Mount]:
    for entry in path[-1].url_patterns:
        if isinstance(entry, URLResolver):
            yield from mounts(*path, entry)
            continue
        pages = getattr(entry.callback, "view_initkwargs", {}).get("pages")
        if isinstance(pages, Hooks) and entry.name == f"{slug(pages.repository.entity_type)}-list":
            yield Mount(
                pages,
                any(step.namespace for step in path),
                any("parent_id" in step.pattern.regex.groupindex for step in path),
            )


@lru_cache(maxsize=8)
def _by_type(resolver: URLResolver) -> dict[type[Entity], Hooks[Any]]:
    return {mount.pages.repository.entity_type: mount.pages for mount in mounts(resolver)}


def pages_of(entity_type: type[Entity]) -> Hooks[Any] | None:
    return _by_type(get_resolver(get_urlconf())).get(entity_type)


def is_visible(request: HttpRequest, entity: Entity) -> bool:
    pages = pages_of(type(entity))
    return pages is None or pages.entity_is_visible(request, entity)


def plural_of(entity_type: type[Entity]) -> str:
    pages = pages_of(entity_type)
    return (pages and pages.plural) or f"{entity_type.noun()}s"


def crumbs_to(entity: Entity) -> list[Crumb]:
    """The way to an independent entity, for the pages below it."""
    kind = type(entity)
    return [(capfirst(plural_of(kind)), page_url(kind, "list")), (str(entity), url_for(entity))]
