"""The create page."""

import hashlib
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from tablestock.table.entity import new_life
from tablestock.table.errors import Invalid, Refused
from tablestock.table.keys import ChildKey, LinkKey
from tablestock.table.repositories import Independents
from tablestock.web.fields import NewIdField
from tablestock.web.forms import add_errors
from tablestock.web.hooks import Hooks
from tablestock.web.links import url_for
from tablestock.web.mounts import crumbs_to
from tablestock.web.picking import ReferenceField
from tablestock.web.references import narrow_choices
from tablestock.web.views.base import EntityView
from tablestock.web.wording import in_quotes, label_for


class CreateView(EntityView):
    """Asks for whichever of the IDs the URL does not give."""

    changes = True

    def get(self, request: HttpRequest) -> HttpResponse:
        self.require_parent()
        return self._page(creation_form(request, self.pages, self.kwargs))

    def post(self, request: HttpRequest) -> HttpResponse:
        form = creation_form(
            request, self.pages, self.kwargs, data=request.POST, files=request.FILES
        )
        if not form.is_valid():
            return self._page(form, 400)
        data = form.cleaned_data
        values = {name: data[name] for name in self.pages.fields if name in data}
        ids = {name: self.kwargs.get(name) or data.get(name, "") for name in ("id", "parent_id")}
        try:
            entity = self.entity_type(**ids, **values)
            if data["life"]:
                # The same only for the same form with the same values.
                entity.life = hashlib.sha256(repr(data).encode()).hexdigest()[:16]
            self.pages.create(request, entity, data)
        except Invalid as error:
            add_errors(form, error)
            return self._page(form, 400)
        except Refused as error:
            sent_twice = error.current is not None and error.current.life == entity.life
            if not sent_twice:
                add_errors(form, error)
                return self._page(form, 409)
        return self.done(url_for(entity), f"Added the {entity.noun()} {in_quotes(entity)}.")

    def _page(self, form: forms.Form, status: int = 200) -> HttpResponse:
        title = f"New {self.entity_type.noun()}"
        crumbs, back = self.crumbs(), self.url("list")
        key = self.entity_type.key
        if isinstance(key, LinkKey) and "id" in self.kwargs:
            target = Independents(key.target).get(self.kwargs["id"])
            crumbs, back = crumbs_to(target), url_for(target)
        return self.render("form", status, title=title, crumbs=crumbs, form=form, cancel_url=back)


def creation_form(
    request: HttpRequest, pages: Hooks[Any], given: dict[str, str], **options: Any
) -> forms.Form:
    """The site's form, with a field for each ID that is not `given`."""
    key = pages.repository.entity_type.key
    ids: dict[str, forms.Field] = {}
    if isinstance(key, ChildKey):
        ids["parent_id"] = ReferenceField(key.parent, label=label_for(key.parent.noun()))
    if isinstance(key, LinkKey):
        ids["id"] = ReferenceField(key.target, label=label_for(key.target.noun()))
    else:
        ids["id"] = NewIdField()
    form = pages.create_form()(**options)
    # Chosen before the form is sent, so that a second sending can recognise the first.
    life = forms.CharField(required=False, initial=new_life(), widget=forms.HiddenInput)
    asked = {name: field for name, field in ids.items() if name not in given}
    form.fields = asked | form.fields | {"life": life}
    narrow_choices(form, request, pages)
    return form
