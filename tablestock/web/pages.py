"""One class that gives an entity its list, detail, create, edit and delete pages."""

from django import forms
from django.http import HttpRequest
from django.urls import URLPattern, path

from tablestock.table.reading.paging import Listing, Page, T
from tablestock.table.repositories import E, Repository
from tablestock.table.schema.indexes import Sorted
from tablestock.web.access import View
from tablestock.web.forms import entity_form, id_fields
from tablestock.web.hooks import Hooks, has_same_scope, overrides
from tablestock.web.links import slug
from tablestock.web.references import narrow_choices
from tablestock.web.sealing import sealed, unsealed
from tablestock.web.views.create_page import CreateView
from tablestock.web.views.edit_page import EditView
from tablestock.web.views.entity_pages import DeleteView, DetailView
from tablestock.web.views.list_page import ListView

_ROUTES = {
    "list": ("", ListView),
    # Two segments, so that no ID is shadowed.
    "create": ("-/new/", CreateView),
    "detail": ("<entity_id:id>/", DetailView),
    "edit": ("<entity_id:id>/edit/", EditView),
    "delete": ("<entity_id:id>/delete/", DeleteView),
}


class Pages(Hooks[E]):
    """Set `repository` and `fields`, then mount it: `path("books/", BookPages().urls)`.

    A child's or a link's pages go under a path with `<entity_id:parent_id>` in it. Each page
    uses the template `<entity>/<page>.html` if there is one, else `tablestock/<page>.html`.
    """

    @property
    def urls(self) -> tuple[list[URLPattern], None, None]:
        _check_members(self)
        name = slug(self.repository.entity_type)
        routes = [
            path(route, view.as_view(pages=self), name=f"{name}-{page}")
            for page, (route, view) in _ROUTES.items()
        ]
        return routes, None, None

    def view_of(self, page: str) -> View:
        """One of the five views, to mount at a second address."""
        return _ROUTES[page][1].as_view(pages=self)

    def picker_for(self, request: HttpRequest, name: str) -> forms.Field:
        """For a form of your own: the field of a `Reference`, or of one end of a link."""
        kind = self.repository.entity_type
        field = id_fields(kind).get(name) or entity_form(kind, [name])().fields[name]
        narrow_choices({name: field}, request, self)
        return field

    def sealed_page(self, request: HttpRequest, listing: Listing[T]) -> Page[T]:
        """The page at `?cursor`, of a list with rows that its cursors must not give away."""
        return sealed(listing.page(unsealed(request.GET.get("cursor"))))


def _check_members(pages: Hooks[E]) -> None:
    """A mistake should stop the site from starting, not break a page later."""
    if not isinstance(getattr(pages, "repository", None), Repository):
        raise TypeError(f"{type(pages).__name__} needs a repository, such as Independents(Book).")
    entity_type = pages.repository.entity_type
    entity_form(entity_type, pages.fields)
    if not (order := pages.default_index.removeprefix("-")):
        return
    index = getattr(entity_type, order, None)
    if not isinstance(index, Sorted):
        raise TypeError(f"default_index names a sorted_by index, not {order!r}.")
    if not has_same_scope(pages.repository, index):
        raise TypeError(
            f"{index} cannot be the default_index, which has no within=, or for children "
            'within="parent_id". Return its through() from listing instead.'
        )
    if overrides(pages, "listing") and not overrides(pages, "sort_indexes"):
        raise TypeError(
            f"The default_index of {type(pages).__name__} would show what its listing leaves out. "
            f"Remove it, and build the listing on through({index})."
        )
