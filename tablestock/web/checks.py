"""Finds `Pages` whose links would go astray, or that are public without saying so."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks
from django.urls import get_resolver

from tablestock.table.schema.keys import ChildKey
from tablestock.web.hooks import overrides
from tablestock.web.mounts import Mount, mounts


def check_pages(**_: Any) -> list[checks.CheckMessage]:
    if not getattr(settings, "ROOT_URLCONF", None):
        return []
    found: list[checks.CheckMessage] = []
    nouns: set[str] = set()
    for mount in mounts(get_resolver()):
        entity_type = mount.pages.repository.entity_type
        name = entity_type.__name__
        found += [checks.Error(*fault, name, "tablestock.E002") for fault in _faults(mount, nouns)]
        nouns.add(entity_type.noun())
        if not overrides(mount.pages, "can_view", "entity_is_visible"):
            found.append(_open_by_default(type(mount.pages).__name__, entity_type.noun()))
    return found


def _open_by_default(name: str, noun: str) -> checks.Warning:
    return checks.Warning(
        f"Anyone can read every {noun}, since these pages do not say who may.",
        "Override can_view(request, parent_id). Return True if they are meant to be public.",
        name,
        "tablestock.W001",
    )


def _faults(mount: Mount, nouns: set[str]) -> Iterator[tuple[str, str]]:
    entity_type = mount.pages.repository.entity_type
    if entity_type.noun() in nouns:
        yield (
            f"Two sets of pages are named after “{entity_type.noun()}”.",
            "Mount one Pages for each entity. If two entities share a class name, "
            "override the class method noun() on one.",
        )
    if mount.namespaced:
        yield "Its pages are in a URL namespace.", "Mount them in a URLconf without app_name."
    if mount.has_parent_id != isinstance(entity_type.key, ChildKey):
        yield (
            "The path of its pages does not fit its key.",
            "A child or a link needs <entity_id:parent_id> in the path, and no other entity does.",
        )
