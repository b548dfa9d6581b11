"""What the five views share: access, loading, breadcrumbs and templates."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.text import capfirst
from django.views import View

from tablestock.table.errors import NotFound, TableError
from tablestock.table.repositories import Independents
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.keys import ChildKey, LinkKey
from tablestock.web.access import turn_away
from tablestock.web.display import Showing
from tablestock.web.errors import error_response, json_error, wants_json
from tablestock.web.hooks import Hooks, overrides
from tablestock.web.labels import in_quotes
from tablestock.web.links import page_url, slug
from tablestock.web.mounts import Crumb, crumbs_to, is_visible, pages_of, plural_of


class EntityView(View):
    pages: Hooks[Any] = None  # type: ignore[assignment]
    changes = False

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.entity_type: type[Entity] = self.pages.repository.entity_type
        self.parent_id: str = kwargs.get("parent_id", "")
        self.parent_ids = (self.parent_id,) if self.parent_id else ()
        try:
            self.can_change = self.pages.can_change(request, self.parent_id)
            can_view = self.pages.can_view(request, self.parent_id)
            if not can_view or (self.changes and not self.can_change):
                return turn_away(request)
            self._check_parent_is_visible()
            return super().dispatch(request)
        except TableError as error:
            # Here as well as in the middleware, so that these pages work without it.
            return error_response(request, error)

    def _check_parent_is_visible(self) -> None:
        key = self.entity_type.key
        pages = pages_of(key.parent) if isinstance(key, ChildKey) else None
        # The parent is read only where it could be hidden.
        parent = self.parent if pages and overrides(pages, "entity_is_visible") else None
        if parent and not is_visible(self.request, parent):
            raise NotFound(type(parent), parent.ids)

    def find(self, id: str) -> Entity | None:
        entity: Entity | None = self.pages.repository.get_or_none(*self.parent_ids, id)
        return entity if entity and self.pages.entity_is_visible(self.request, entity) else None

    def load(self) -> Entity:
        if (entity := self.find(self.kwargs["id"])) is None:
            raise NotFound(self.entity_type, (*self.parent_ids, self.kwargs["id"]))
        return entity

    @cached_property
    def parent(self) -> Entity | None:
        key = self.entity_type.key
        if not (isinstance(key, ChildKey) and self.parent_id):
            return None
        return Independents(key.parent).get_or_none(self.parent_id)

    @cached_property
    def showing(self) -> Showing:
        showing = Showing(self.request, self.entity_type)
        if isinstance(self.entity_type.key, LinkKey) and self.parent:
            showing.knows(self.parent)
        return showing

    def quoted(self, entity: Entity) -> str:
        return in_quotes(self.showing.title(entity))

    def require_parent(self) -> None:
        key = self.entity_type.key
        if isinstance(key, ChildKey) and self.parent_id and self.parent is None:
            raise NotFound(key.parent, self.parent_ids)

    def url(self, page: str, *id: str) -> str:
        return page_url(self.entity_type, page, *self.parent_ids, *id)

    def crumbs(self, entity: Entity | None = None) -> list[Crumb]:
        crumbs = crumbs_to(self.parent) if self.parent else []
        crumbs.append((capfirst(plural_of(self.entity_type)), self.url("list")))
        if entity:
            crumbs.append((self.showing.title(entity), self.url("detail", entity.id)))
        return [crumb for crumb in crumbs if crumb[1]]

    def render(self, page: str, status: int = 200, /, **context: Any) -> HttpResponse:
        if status >= 400 and wants_json(self.request):
            return _as_json(status, context.get("problem") or context["title"], context.get("form"))
        shared = {
            "noun": self.entity_type.noun(),
            "plural": plural_of(self.entity_type),
            "can_change": self.can_change,
        }
        templates = [f"{slug(self.entity_type)}/{page}.html", f"tablestock/{page}.html"]
        return render(self.request, templates, shared | context, status=status)

    def done(self, url: str, message: str, level: int = messages.SUCCESS) -> HttpResponse:
        messages.add_message(self.request, level, message, fail_silently=True)
        return HttpResponseRedirect(url)


def _as_json(status: int, problem: str, form: forms.Form | None) -> HttpResponse:
    if not (form and form.errors):
        return json_error(status, problem)
    fields = {name: " ".join(map(str, errors)) for name, errors in form.errors.items()}
    return json_error(status, fields.pop("__all__", "Nothing was saved."), fields)
