"""The create page."""

import hashlib
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from ulid import ULID

from tablestock.table.errors import AlreadyExists, Invalid, Refused
from tablestock.table.repositories import Independents
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.keys import LinkKey
from tablestock.web.forms import add_errors, id_fields
from tablestock.web.hooks import Hooks
from tablestock.web.links import url_for
from tablestock.web.mounts import crumbs_to
from tablestock.web.pickers import ReferenceField
from tablestock.web.references import narrow_choices
from tablestock.web.views.base import EntityView


class CreateView(EntityView):
    """Asks for whichever of the IDs the URL does not give."""

    changes = True

    def get(self, request: HttpRequest) -> HttpResponse:
        self.require_parent()
        form = creation_form(request, self.pages, self.kwargs)
        # So that another page can link to "Add a comment to this ticket".
        for name, field in form.fields.items():
            if isinstance(field, ReferenceField) and name in request.GET:
                field.initial = request.GET[name]
        return self._page(form)

    def post(self, request: HttpRequest) -> HttpResponse:
        form = creation_form(
            request, self.pages, self.kwargs, data=request.POST, files=request.FILES
        )
        if not form.is_valid():
            return self._page(form, 400)
        data = form.cleaned_data
        try:
            entity = self._entity(data)
            self.pages.create(request, entity, data)
        except (Invalid, Refused) as error:
            if not _is_repeat(error):
                add_errors(form, error)
                return self._page(form, 400 if isinstance(error, Invalid) else 409)
        return self.done(url_for(entity), f"Added the {entity.noun()} {self.quoted(entity)}.")

    def _entity(self, data: dict[str, Any]) -> Entity:
        values = {name: data[name] for name in self.pages.fields if name in data}
        ids = {name: self.kwargs.get(name) or data.get(name, "") for name in ("id", "parent_id")}
        entity = self.entity_type(**ids, **values)
        if data["life"]:
            # The same only for the same form with the same values.
            digest = hashlib.sha256(repr(data).encode()).digest()
            entity.life = digest.hex()
            if not ids["id"]:
                entity.id = _automatic_id(data["life"], digest)
        return entity

    def _page(self, form: forms.Form, status: int = 200) -> HttpResponse:
        title = f"New {self.entity_type.noun()}"
        crumbs, back = self.crumbs(), self.url("list")
        key = self.entity_type.key
        if isinstance(key, LinkKey) and "id" in self.kwargs:
            target = Independents(key.target).get(self.kwargs["id"])
            crumbs, back = crumbs_to(target), url_for(target)
        return self.render("form", status, title=title, crumbs=crumbs, form=form, cancel_url=back)


def _is_repeat(error: Invalid | Refused) -> bool:
    failures = error.failures if isinstance(error, Refused) else ()
    return any(isinstance(each, AlreadyExists) and each.repeated for each in failures)


def _automatic_id(token: str, digest: bytes) -> str:
    """A ULID of the time when the form was opened, which a second sending arrives at too."""
    try:
        opened = ULID.from_str(token).bytes[:6]
    except ValueError:
        raise Invalid("This form is damaged. Open it again.") from None
    return str(ULID.from_bytes(opened + digest[:10]))


def creation_form(
    request: HttpRequest, pages: Hooks[Any], given: dict[str, str], **options: Any
) -> forms.Form:
    """The site's form, with a field for each ID that is not `given`."""
    ids = id_fields(pages.repository.entity_type)
    form = pages.create_form()(**options)
    # Chosen before the form is sent, so that a second sending can recognise the first.
    life = forms.CharField(required=False, initial=str(ULID()), widget=forms.HiddenInput)
    asked = {name: field for name, field in ids.items() if name not in given}
    form.fields = asked | form.fields | {"life": life}
    narrow_choices(form.fields, request, pages)
    return form
