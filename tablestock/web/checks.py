"""Finds `Pages` whose links would go astray, or whose rules would be ignored."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks
from django.urls import get_resolver

from tablestock.web.access import RULES, overrides
from tablestock.web.links import Mount, mounts


def check_pages(**_: Any) -> list[checks.CheckMessage]:
    if not getattr(settings, "ROOT_URLCONF", None):
        return []
    found: list[checks.CheckMessage] = []
    nouns: set[str] = set()
    for mount in mounts(get_resolver()):
        entity_type = mount.pages.entity_type
        name = entity_type.__name__
        found += [checks.Error(*fault, name, "tablestock.E002") for fault in _faults(mount, nouns)]
        nouns.add(entity_type.noun())
    return found


def _faults(mount: Mount, nouns: set[str]) -> Iterator[tuple[str, str]]:
    pages, entity_type = mount.pages, mount.pages.entity_type
    if (access := pages.access_in_force) is not pages:
        for rule in (rule for rule in RULES if overrides(pages, rule)):
            yield (
                f"{type(pages).__name__}.{rule} is ignored, since {type(access).__name__} says "
                f"who may see and change each {entity_type.noun()}.",
                f"Move {rule} to {type(access).__name__}.",
            )
    if entity_type.noun() in nouns:
        yield (
            f"Two sets of pages are named after “{entity_type.noun()}”.",
            "Mount one Pages for each entity. If two entities share a class name, "
            "override the class method noun() on one.",
        )
    if mount.namespaced:
        yield "Its pages are in a URL namespace.", "Mount them in a URLconf without app_name."
    if mount.has_parent_id != bool(entity_type.key.parent):
        yield (
            "The path of its pages does not fit its key.",
            "A child or a link needs <entity_id:parent_id> in the path, and no other entity does.",
        )
