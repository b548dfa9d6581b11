"""What the five views share: access, loading, breadcrumbs and templates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.functional import cached_property
from django.utils.text import capfirst
from django.views import View

from tablestock.table.errors import NotFound, TableError
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import is_secret
from tablestock.web.access import PermissionsOnly, Right, access_for, read_once, turn_away
from tablestock.web.display import Display
from tablestock.web.errors import error_response, json_error, wants_json
from tablestock.web.labels import in_quotes
from tablestock.web.links import Crumb, plural_of, url_parts
from tablestock.web.pickers import narrow_choices

if TYPE_CHECKING:
    from tablestock.web.pages import Pages


class EntityView(View):
    pages: Pages[Any] = None  # type: ignore[assignment]
    needs: ClassVar[Right] = "view"

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self.entity_type: type[Entity] = self.pages.entity_type
        self.access = self.pages.access_in_force
        self.parent_id: str = kwargs.get("parent_id", "")
        self.parent_ids = (self.parent_id,) if self.parent_id else ()
        attributes = self.entity_type.own_attributes()
        self.secrets = [name for name, attribute in attributes.items() if is_secret(attribute)]
        # Django's error reports leave these out, and so does our page for a table that is down.
        request.sensitive_post_parameters = self.secrets  # type: ignore[attr-defined]
        try:
            if not self.may(self.needs):
                return turn_away(request)
            if not self.access.shows_parent(request, self.parent_id):
                raise self._no_parent()
            return super().dispatch(request)
        except TableError as error:
            # Here as well as in the middleware, so that these pages work without it.
            return error_response(request, error)

    def may(self, right: Right) -> bool:
        return self.access.allows(self.request, right, self.parent_id)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(self.kwargs[name] for name in url_parts(self.entity_type))

    @property
    def foreign_parts(self) -> tuple[str, ...]:
        """The attributes that are a key's parts too, which only the create page asks for."""
        return () if self.entity_type.key.table.ours else self.entity_type.key.parts

    def find(self, *ids: str) -> Entity | None:
        entity: Entity | None = self.pages.stored_entity(self.request, *ids)
        return entity if entity and self.access.shows(self.request, entity) else None

    def load(self) -> Entity:
        if (entity := self.find(*self.ids)) is None:
            raise NotFound(self.entity_type, self.ids)
        return entity

    @cached_property
    def parent(self) -> Entity | None:
        key = self.entity_type.key
        if not (key.parent and self.parent_id):
            return None
        return read_once(self.request, key.parent, self.parent_id)

    @cached_property
    def parent_name(self) -> str:
        """Its ID, to a visitor from whom the parent's own rules keep its name."""
        if self.parent is None:
            return ""
        theirs = access_for(type(self.parent))
        # A parent with no rules goes with its children, unless it could be another tenant's.
        unruled = isinstance(theirs, PermissionsOnly) and not self.access.scope(self.request)
        named = unruled or theirs.allows(self.request, "view")
        return str(self.parent) if named else self.parent_id

    def require_parent(self) -> None:
        if self.parent_id and self.parent is None:
            raise self._no_parent()

    def _no_parent(self) -> NotFound:
        key = self.entity_type.key
        assert key.parent
        return NotFound(key.parent, self.parent_ids)

    @cached_property
    def display(self) -> Display:
        display = Display(self.request, self.access, self.url_of)
        if self.entity_type.key.target and self.parent:
            display.knows(self.parent)
        return display

    def for_visitor(self, form: forms.Form) -> forms.Form:
        """Take from a form what this visitor may not choose: the tenant, and others' targets."""
        for name in self.access.scope(self.request):
            form.fields.pop(name, None)
        narrow_choices(form.fields, self.request, self.access)
        return form

    def quoted(self, entity: Entity) -> str:
        return in_quotes(self.display.title(entity))

    def url(self, page: str) -> str:
        """That of the list, or of the create page."""
        return self.pages.address_of_page(self.entity_type, page, *self.parent_ids)

    def url_of(self, entity: Entity, page: str = "detail") -> str:
        return self.pages.address_of_page(type(entity), page, *entity.ids)

    def crumbs(self, entity: Entity | None = None) -> list[Crumb]:
        crumbs = self.crumbs_to(self.parent, self.parent_name) if self.parent else []
        crumbs.append((capfirst(plural_of(self.entity_type)), self.url("list")))
        if entity:
            crumbs.append((self.display.title(entity), self.url_of(entity)))
        return [crumb for crumb in crumbs if crumb[1]]

    def crumbs_to(self, other: Entity, name: str) -> list[Crumb]:
        everything = self.pages.address_of_page(type(other), "list")
        return [(capfirst(plural_of(type(other))), everything), (name, self.url_of(other))]

    def render(self, page: str, status: int = 200, /, **context: Any) -> HttpResponse:
        if status >= 400 and wants_json(self.request):
            return _as_json(status, context.get("problem") or context["title"], context.get("form"))
        shared = {
            "noun": self.entity_type.noun(),
            "plural": plural_of(self.entity_type),
            "can_add": self.may("add"),
            "can_change": self.may("change"),
            "can_delete": self.may("delete"),
        }
        if entity := context.get("entity"):
            shared |= {f"{it}_url": self.url_of(entity, it) for it in ("detail", "edit", "delete")}
        return self.pages.render_page(self.request, page, shared | context, status)

    def done(self, url: str, message: str, level: int = messages.SUCCESS) -> HttpResponse:
        messages.add_message(self.request, level, message, fail_silently=True)
        return HttpResponseRedirect(url)


def _as_json(status: int, problem: str, form: forms.Form | None) -> HttpResponse:
    if not (form and form.errors):
        return json_error(status, problem)
    fields = {name: " ".join(map(str, errors)) for name, errors in form.errors.items()}
    return json_error(status, fields.pop("__all__", "Nothing was saved."), fields)
