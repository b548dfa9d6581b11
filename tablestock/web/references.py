"""Other entities on a page: those that this visitor may pick, and their names."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.html import format_html

from tablestock.table.reading.paging import Listing
from tablestock.table.schema.entities import Entity
from tablestock.web.hooks import Hooks, overrides
from tablestock.web.links import url_for
from tablestock.web.mounts import is_visible, pages_of
from tablestock.web.pickers import Candidates, ReferenceField


@dataclass(frozen=True)
class Mention:
    """An entity's name, which a template shows as a link if it has a page."""

    name: str
    url: str = ""

    def __str__(self) -> str:
        return format_html('<a href="{}">{}</a>', self.url, self.name) if self.url else self.name


def mention(request: HttpRequest, entity: Entity) -> Mention:
    """It tells no more than the entity's own pages would."""
    if not is_visible(request, entity):
        return Mention("(not shown)")
    if not _can_view(request, type(entity)):
        return Mention(entity.id)
    return Mention(str(entity), url_for(entity))


def _can_view(request: HttpRequest, entity_type: type[Entity]) -> bool:
    pages = pages_of(entity_type)
    return pages is None or pages.can_view(request, "")


class _ForVisitor(Candidates):
    """What the target's own pages show this visitor, less what the form's pages rule out."""

    def __init__(
        self, target: type[Entity], request: HttpRequest, form_pages: Hooks[Any], field: str
    ) -> None:
        super().__init__(target)
        self.request, self.form_pages, self.field = request, form_pages, field
        self.pages = pages_of(target)

    def everything(self) -> Listing[Entity] | None:
        if self.pages and overrides(self.pages, "listing"):
            return self._offered(self.pages.listing(self.request, ""))
        return self._offered(super().everything())

    def hits(self, query: str) -> Listing[Entity] | None:
        if self.pages is None:
            return self._offered(super().hits(query))
        return self._offered(self.pages.listing_for_search(self.request, "", query))

    def accepts(self, entity: Entity) -> bool:
        allowed = self.form_pages.reference_is_allowed(self.request, self.field, entity)
        return allowed and is_visible(self.request, entity)

    def name(self, entity: Entity) -> str:
        # By its ID, as one that does not exist would be.
        return mention(self.request, entity).name if is_visible(self.request, entity) else entity.id

    def _offered(self, listing: Listing[Entity] | None) -> Listing[Entity] | None:
        if listing is None or not _can_view(self.request, self.target):
            return None
        return listing.where(self._offers)

    def _offers(self, entity: Entity) -> bool:
        listed = self.pages is None or self.pages.entity_is_listed(self.request, entity)
        return listed and self.accepts(entity)


def narrow_choices(
    fields: Mapping[str, forms.Field], request: HttpRequest, pages: Hooks[Any]
) -> None:
    for name, field in fields.items():
        if isinstance(field, ReferenceField):
            target = field.widget.candidates.target
            field.widget.candidates = _ForVisitor(target, request, pages, name)
