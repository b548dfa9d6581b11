"""One class that gives an entity its list, detail, create, edit and delete pages."""

from django.urls import URLPattern, path

from tablestock.table.repositories import E
from tablestock.web.access import View
from tablestock.web.forms import entity_form
from tablestock.web.hooks import Hooks
from tablestock.web.links import slug
from tablestock.web.views.browsing import DetailView, ListView
from tablestock.web.views.creating import CreateView
from tablestock.web.views.deleting import DeleteView
from tablestock.web.views.editing import EditView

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
        # A mistake in `fields` should stop the site from starting, not break a page later.
        entity_form(self.repository.entity_type, self.fields)
        name = slug(self.repository.entity_type)
        routes = [
            path(route, view.as_view(pages=self), name=f"{name}-{page}")
            for page, (route, view) in _ROUTES.items()
        ]
        return routes, None, None

    def view_of(self, page: str) -> View:
        """One of the five views, to mount at a second address."""
        return _ROUTES[page][1].as_view(pages=self)
