"""The create page."""

import hashlib
from collections.abc import Collection
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from ulid import ULID

from tablestock.table.errors import AlreadyExists, Invalid, NotFound, Refused
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields.documents import canonical
from tablestock.web.access import read_once, turn_away
from tablestock.web.display import is_named
from tablestock.web.forms import add_errors, id_fields
from tablestock.web.pickers import ReferenceField
from tablestock.web.views.base import EntityView

_EMPTY = (None, "", ())


class CreateView(EntityView):
    """Asks for whichever of the IDs the URL does not give."""

    needs = "add"

    def get(self, request: HttpRequest) -> HttpResponse:
        self.require_parent()
        form = creation_form(self, self.kwargs)
        # So that another page can link to "Add a comment to this ticket".
        for name, field in form.fields.items():
            if isinstance(field, ReferenceField) and name in request.GET:
                field.initial = request.GET[name]
        return self._page(form)

    def post(self, request: HttpRequest) -> HttpResponseBase:
        if (key := self.entity_type.key).target and "id" in self.kwargs:
            self._target(key.target)
        form = creation_form(self, self.kwargs, data=request.POST, files=request.FILES)
        if not form.is_valid():
            return self._page(form, 400)
        data = form.cleaned_data
        # A parent that was chosen on the form, and not by the URL, has had no say yet.
        chosen = data.get("parent_id") if key.parent else None
        if chosen and not self.access.allows(request, "add", chosen):
            return turn_away(request)
        try:
            entity = self._entity(data)
        except Invalid as error:
            add_errors(form, error)
            return self._page(form, 400)
        try:
            self.pages.create(request, entity, data)
        except (Invalid, Refused) as error:
            if not _is_repeat(error, entity):
                add_errors(form, error)
                return self._page(form, 400 if isinstance(error, Invalid) else 409)
        return self.done(self.url_of(entity), f"Added the {entity.noun()} {self.quoted(entity)}.")

    def _entity(self, data: dict[str, Any]) -> Entity:
        key = self.entity_type.key
        values = {name: data[name] for name in self.pages.fields if name in data}
        values |= {name: self.kwargs.get(name) or data.get(name, "") for name in key.parts}
        # An empty box gives a secret its default, and somebody else's row no attribute.
        optional = self.secrets if key.table.ours else values.keys()
        values = {n: it for n, it in values.items() if n not in optional or it not in _EMPTY}
        entity = self.entity_type(**values | dict(self.access.scope(self.request)))
        if data["life"] and key.table.ours:
            # The same only for the same form with the same values.
            digest = hashlib.sha256(repr(data).encode()).digest()
            entity.life = digest.hex()
            if not values["id"]:
                entity.id = _automatic_id(data["life"], digest)
        return entity

    def _page(self, form: forms.Form, status: int = 200) -> HttpResponse:
        title = f"New {self.entity_type.noun()}"
        crumbs, back = self.crumbs(), self.url("list")
        key = self.entity_type.key
        if key.target and "id" in self.kwargs:
            target = self._target(key.target)
            name = str(target) if is_named(self.request, self.access, "id", target) else target.id
            crumbs, back = self.crumbs_to(target, name), self.url_of(target)
        return self.render("form", status, title=title, crumbs=crumbs, form=form, cancel_url=back)

    def _target(self, kind: type[Entity]) -> Entity:
        """The end of a link that the URL gives, which no picker has vetted."""
        target = read_once(self.request, kind, self.kwargs["id"])
        if target is None or not self.access.may_refer(self.request, "id", target):
            raise NotFound(kind, (self.kwargs["id"],))
        return target


def _is_repeat(error: Invalid | Refused, entity: Entity) -> bool:
    if isinstance(error, AlreadyExists) and error.current and not entity.key.table.ours:
        # Their rows carry no mark of the form that made them.
        return bool(canonical({"M": error.current._item}) == canonical({"M": entity.as_item()}))
    failures = error.failures if isinstance(error, Refused) else ()
    return any(isinstance(each, AlreadyExists) and each.repeated for each in failures)


def _automatic_id(token: str, digest: bytes) -> str:
    """A ULID of the time when the form was opened, which a second sending arrives at too."""
    try:
        opened = ULID.from_str(token).bytes[:6]
    except ValueError:
        raise Invalid("This form is damaged. Open it again.") from None
    return str(ULID.from_bytes(opened + digest[:10]))


def creation_form(view: EntityView, given: Collection[str], **options: Any) -> forms.Form:
    """The site's form, with a field for each ID that is not `given`."""
    form = view.pages.create_form()(**options)
    # Chosen before the form is sent, so that a second sending can recognise the first.
    life = forms.CharField(required=False, initial=str(ULID()), widget=forms.HiddenInput)
    asked = {name: it for name, it in id_fields(view.entity_type).items() if name not in given}
    own = {name: it for name, it in form.fields.items() if name not in view.foreign_parts}
    form.fields = asked | own | {"life": life}
    return view.for_visitor(form)
