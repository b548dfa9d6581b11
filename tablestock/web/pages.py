"""One class that gives an entity its list, detail, create, edit and delete pages.

A new member gets a name that a subclass is unlikely to have taken for a helper of its own.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path

from tablestock.table.reading.paging import Listing, Page, T
from tablestock.table.repositories import Children, E, Repository
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import is_secret
from tablestock.table.schema.indexes import Sorted, declared
from tablestock.web import search
from tablestock.web.access import Access, View, declared_access, overrides, scoped
from tablestock.web.forms import entity_form, id_fields
from tablestock.web.labels import label_for
from tablestock.web.links import page_url, slug, url_parts
from tablestock.web.lookups import Lookup, lookups_of
from tablestock.web.pickers import narrow_choices
from tablestock.web.views.base import EntityView
from tablestock.web.views.create_page import CreateView
from tablestock.web.views.edit_page import EditView
from tablestock.web.views.entity_pages import DeleteView, DetailView
from tablestock.web.views.list_page import ListView

_ROUTES: dict[str, tuple[str, type[EntityView]]] = {
    "list": ("", ListView),
    # Two segments, so that no ID is shadowed.
    "create": ("-/new/", CreateView),
    "detail": ("{ids}/", DetailView),
    "edit": ("{ids}/edit/", EditView),
    "delete": ("{ids}/delete/", DeleteView),
}


class Pages(Access[E]):
    """Set `repository` and `fields`, then mount it: `path("books/", BookPages().urls)`.

    A child's or a link's pages go under a path with `<entity_id:parent_id>` in it. Each page
    uses the template `<entity>/<page>.html` if there is one, else `tablestock/<page>.html`.
    """

    repository: Repository[E, ...]
    # The attributes that pages show and forms edit.
    fields: Sequence[str]
    # For a name whose plural is irregular.
    plural = ""
    # The sorted index that orders the list until a visitor picks another, such as "-by_date".
    default_index = ""

    @property
    def entity_type(self) -> type[E]:  # type: ignore[override]
        return self.repository.entity_type

    @property
    def access_in_force(self) -> Access[E]:
        return declared_access.get(self.entity_type, self)

    @property
    def urls(self) -> tuple[list[URLPattern], None, None]:
        _check_members(self)
        own_parts = self.entity_type.key.parts[bool(self.entity_type.key.parent) :]
        return self.routes("", f"{slug(self.entity_type)}-", own_parts), None, None

    def routes(self, start: str, name_start: str, parts: Sequence[str]) -> list[URLPattern]:
        """The five pages, with a segment for each of these parts of the key."""
        names = dict(zip(self.entity_type.key.parts, url_parts(self.entity_type), strict=True))
        ids = "/".join(f"<entity_id:{names[part]}>" for part in parts) or "-/row"
        return [
            path(start + route.format(ids=ids), self.view_of(page), name=name_start + page)
            for page, (route, _) in _ROUTES.items()
        ]

    def view_of(self, page: str) -> View:
        """One of the five views, to mount at a second address."""
        return _ROUTES[page][1].as_view(pages=self)

    def address_of_page(self, entity_type: type[Entity], page: str, *ids: str) -> str:
        """Where the views' links and redirects lead. "" leaves a link out."""
        return page_url(entity_type, page, *ids)

    def render_page(
        self, request: HttpRequest, page: str, context: dict[str, Any], status: int
    ) -> HttpResponse:
        templates = [f"{slug(self.entity_type)}/{page}.html", f"tablestock/{page}.html"]
        return render(request, templates, context, status=status)

    def repository_for(self, request: HttpRequest) -> Repository[E, ...]:
        return scoped(self.repository, self.access_in_force.scope(request))

    def stored_entity(self, request: HttpRequest, *ids: str) -> E | None:
        """The entity that a URL names."""
        return self.repository.get_or_none(*ids)

    def listing(self, request: HttpRequest, parent_id: str) -> Listing[E]:
        """What the list page shows, and reads through where no index answers a search."""
        repository = self.repository_for(request)
        listing = search.everything(repository, parent_id)
        return repository.scan() if listing is None else listing

    def lookups_for(self, request: HttpRequest) -> list[Lookup]:
        """The forms that ask for rows by key or by index."""
        if self.entity_type.key.table.ours or overrides(self, "listing"):
            return []
        return lookups_of(self.repository_for(request))

    def columns_of_list(self) -> list[str]:
        attributes = self.entity_type.own_attributes()
        return [
            name
            for name in self.fields
            if not (is_secret(attributes[name]) or getattr(attributes[name], "multiline", False))
        ]

    def listing_for_search(
        self, request: HttpRequest, parent_id: str, query: str
    ) -> Listing[E] | None:
        """What an index finds, or `None` if there is none to ask."""
        # An index would show what a site's own listing leaves out.
        if overrides(self, "listing"):
            return None
        shared = self.values_of_list(request, parent_id)
        hits = search.hits_for(self.repository, query, shared)
        return None if hits is None else hits.where(lambda hit: hit.parent_id == parent_id)

    def sort_indexes(self, request: HttpRequest) -> Mapping[str, Sorted]:
        """The orders that the list offers, by label: those that hold all of it."""
        if overrides(self, "listing"):
            return {}
        shared = self.values_of_list(request, "").keys()
        return {
            label_for(index.name.removeprefix("by_")): index
            for index in declared(self.entity_type)
            if isinstance(index, Sorted) and index.when is None and search.fits(index, shared)
        }

    def values_of_list(self, request: HttpRequest, parent_id: str) -> dict[str, Any]:
        """What all the rows of one list page have in common: their tenant and their parent."""
        parent = {"parent_id": parent_id} if isinstance(self.repository, Children) else {}
        return {**self.access_in_force.scope(request), **parent}

    def context_for_list(self, request: HttpRequest, page: Page[E]) -> dict[str, Any]:
        """More for the list template."""
        return {}

    def detail_context(self, request: HttpRequest, entity: E) -> dict[str, Any]:
        """More for the detail template."""
        return {}

    def create_form(self) -> type[forms.Form]:
        """The create page's form, less the ID. Extra fields reach `create` in `data`."""
        return entity_form(self.entity_type, self.fields)

    def create(self, request: HttpRequest, entity: E, data: dict[str, Any]) -> None:
        self.repository_for(request).create(entity)

    def edit_form_for(self, request: HttpRequest, entity: E) -> type[forms.Form]:
        """The edit page's form. Fields that are no attributes reach `save_edited` in `data`."""
        return entity_form(self.entity_type, self.fields)

    def save_edited(
        self, request: HttpRequest, entity: E, changes: dict[str, Any], data: dict[str, Any]
    ) -> E:
        """Store the changed attributes. After a `Conflict` it is called with the newer entity.

        A form that is sent again brings no changes, so that work after the write can be finished.
        """
        return self.repository_for(request).merge(entity, **changes) if changes else entity

    def delete(self, request: HttpRequest, entity: E) -> E | None:
        """Delete the entity. An override that keeps it instead returns it."""
        self.repository_for(request).delete(entity)
        return None

    def set_aside_as(self, entity: E) -> str:
        """A word such as "closed" for an entity that `delete` has kept, and otherwise ""."""
        return ""

    def picker_for(self, request: HttpRequest, name: str) -> forms.Field:
        """For a form of your own: the field of a `Reference`, or of one end of a link."""
        kind = self.entity_type
        field = id_fields(kind).get(name) or entity_form(kind, [name])().fields[name]
        narrow_choices({name: field}, request, self.access_in_force)
        return field

    def sealed_page(self, request: HttpRequest, listing: Listing[T]) -> Page[T]:
        """The page at `?cursor`."""
        return listing.page(request.GET.get("cursor"))


def _check_members(pages: Pages[E]) -> None:
    """A mistake should stop the site from starting, not break a page later."""
    if not isinstance(getattr(pages, "repository", None), Repository):
        raise TypeError(f"{type(pages).__name__} needs a repository, such as Independents(Book).")
    entity_form(pages.entity_type, pages.fields)
    if not (order := pages.default_index.removeprefix("-")):
        return
    index = getattr(pages.entity_type, order, None)
    if not isinstance(index, Sorted):
        raise TypeError(f"default_index names a sorted_by index, not {order!r}.")
    parent = ["parent_id"] if isinstance(pages.repository, Children) else []
    # What a scope holds is known only once there is a request.
    if not (search.fits(index, parent) or overrides(pages.access_in_force, "scope")):
        raise TypeError(
            f"{index} cannot be the default_index, which has no within=, or for children "
            'within="parent_id". Return its through() from listing instead.'
        )
    if overrides(pages, "listing") and not overrides(pages, "sort_indexes"):
        raise TypeError(
            f"The default_index of {type(pages).__name__} would show what its listing leaves out. "
            f"Remove it, and build the listing on through({index})."
        )
