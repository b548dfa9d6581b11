"""The edit page, and the pages for an edit that met someone else's."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from tablestock.table.errors import Conflict, Invalid, Refused
from tablestock.table.schema.entities import Entity
from tablestock.table.transport.conflicts import retrying
from tablestock.web import edits
from tablestock.web.edits import Difference, Opened
from tablestock.web.errors import json_error, wants_json
from tablestock.web.fields import SignedField, TextField
from tablestock.web.forms import add_errors
from tablestock.web.views.base import EntityView
from tablestock.web.views.create_page import creation_form


class EditView(EntityView):
    needs = "change"

    def get(self, request: HttpRequest) -> HttpResponse:
        entity = self.load()
        form = self._form(entity)
        form.initial = {**form.initial, **edits.initial(entity, self._merged(form))}
        return self._page(entity, form, self._token(entity, form))

    def post(self, request: HttpRequest) -> HttpResponse:
        if (entity := self.find(*self.ids)) is None:
            return self._deleted_page()
        form = self._form(entity, data=request.POST, files=request.FILES)
        token = request.POST.get("as-opened", "")
        try:
            opened = Opened(*self._signed().clean(token))
        except forms.ValidationError as error:
            form.add_error(None, error)
            return self._page(entity, form, self._token(entity, form), 400)
        changes = edits.changed_values(form, self._merged(form), opened)
        if form.errors:
            return self._page(entity, form, token, 400)
        try:
            return self._save(entity, form, opened, changes)
        except (Invalid, Refused) as error:
            return self._refused_page(form, opened, changes, error)

    def _save(
        self, entity: Entity, form: forms.Form, opened: Opened, changes: dict[str, Any]
    ) -> HttpResponse:
        def attempt() -> HttpResponse:
            nonlocal entity
            try:
                return self._merge(entity, form, opened, changes)
            except Conflict:
                entity = self.load()
                raise

        return retrying(attempt, f"this {entity.noun()}")

    def _merge(
        self, entity: Entity, form: forms.Form, opened: Opened, changes: dict[str, Any]
    ) -> HttpResponse:
        differences = edits.compare(self._merged(form), opened, changes, entity)
        if any(difference.clash for difference in differences):
            return self._conflict_page(entity, form, opened, differences)
        to_write = {d.name: changes[d.name] for d in differences if d.merged != d.theirs}
        typed = form.cleaned_data
        to_write |= {name: typed[name] for name in self.secrets if typed.get(name)}
        kept = edits.newer(differences)
        note = f" A newer change to the {kept} was kept." if kept else ""
        for _, uploads in self.request.FILES.lists():
            for upload in uploads:
                # An earlier try may have read it.
                upload.seek(0)
        # The form showed these as they are stored, even any that the entity cannot read.
        entity._seen_raw = frozenset(it.name for it in differences)
        saved = self.pages.save_edited(self.request, entity, to_write, form.cleaned_data)
        if to_write or any(it.name in form.changed_data for it in self._extras(form)):
            return self.done(self.url_of(saved), f"Saved {self.quoted(saved)}.{note}")
        # After Back, typing the old value is no change to the form, so undoes nothing.
        level = messages.WARNING if kept else messages.SUCCESS
        return self.done(self.url_of(saved), f"There was nothing new to save.{note}", level)

    def _form(self, entity: Entity, **options: Any) -> forms.Form:
        form = self.pages.edit_form_for(self.request, entity)(**options)
        for name in self.foreign_parts:
            form.fields.pop(name, None)
        for name, field in form.fields.items():
            if name in self.secrets:
                field.required, field.initial = False, None
                field.help_text = "It is never shown. Leave this empty to keep it."
            elif _would_lose_lines(field, getattr(entity, name, "")):
                field.widget = forms.Textarea({"rows": 5, "dir": "auto"})
        return self.for_visitor(form)

    def _merged(self, form: forms.Form) -> dict[str, forms.Field]:
        attributes = self.entity_type.own_attributes()
        return {
            name: field
            for name, field in form.fields.items()
            if name in attributes
            and name not in self.secrets
            and not isinstance(field, forms.FileField)
        }

    def _extras(self, form: forms.Form) -> list[Any]:
        merged = self._merged(form)
        return [field for field in form if field.name not in merged]

    def _signed(self, opened: Opened | None = None) -> SignedField:
        return SignedField(f"edit:{self.request.path}", opened)

    def _token(self, entity: Entity, form: forms.Form) -> str:
        return str(self._signed(Opened.of(entity, self._merged(form))).initial)

    def _page(
        self, entity: Entity, form: forms.Form, token: str, status: int = 200
    ) -> HttpResponse:
        for name, field in self._merged(form).items():
            if isinstance(field, forms.ChoiceField):
                _offer_own_value(field, form[name].value() or "")
        return self.render(
            "form",
            status,
            title=f"Edit {entity.noun()}",
            crumbs=self.crumbs(entity),
            entity=entity,
            form=form,
            opened=token,
            cancel_url=self.url_of(entity),
        )

    def _refused_page(
        self, form: forms.Form, opened: Opened, changes: dict[str, Any], error: Invalid | Refused
    ) -> HttpResponse:
        """The form as the merge would leave it, since the fault may lie in a newer change."""
        if (entity := self.find(*self.ids)) is None:
            return self._deleted_page()
        differences = edits.compare(self._merged(form), opened, changes, entity)
        if any(difference.clash for difference in differences):
            return self._conflict_page(entity, form, opened, differences)
        add_errors(form, error)
        form.data = data = self.request.POST.copy()
        data.update({d.name: d.theirs for d in differences if d.name not in changes})
        if newer := edits.newer(differences):
            form.add_error(None, f"Someone else changed the {newer} meanwhile, as shown below.")
        status = 400 if isinstance(error, Invalid) else 409
        return self._page(entity, form, self._token(entity, form), status)

    def _conflict_page(
        self, entity: Entity, form: forms.Form, opened: Opened, differences: list[Difference]
    ) -> HttpResponse:
        title = f"Someone else changed this {entity.noun()}"
        if wants_json(self.request):
            clashes = {d.name: f"It is now “{d.theirs}”." for d in differences if d.clash}
            return json_error(409, title, clashes)
        # It posts as an ordinary edit of the entity as it is now, so it can conflict in turn.
        return self.render(
            "conflict",
            409,
            title=title,
            crumbs=self.crumbs(entity),
            entity=entity,
            name=self.display.title(entity),
            replaced=not entity.same_life(opened.stamp),
            form=form,
            differences=differences,
            extras=self._extras(form),
            retype_secret=any(self.request.POST.get(name) for name in self.secrets),
            opened=self._token(entity, form),
        )

    def _deleted_page(self) -> HttpResponse:
        form = creation_form(self, ["parent_id"] if self.parent_id else [])
        typed = {
            name: field.widget.value_from_datadict(self.request.POST, {}, name)
            for name, field in form.fields.items()
            if name in self.pages.fields and name not in self.secrets
        }
        ids = dict(zip(self.entity_type.key.parts, self.ids, strict=True))
        for name in self.foreign_parts:
            attribute: Any = self.entity_type.own_attributes()[name]
            ids[name] = attribute.from_key_text(ids[name])
        form.initial = typed | ids
        return self.render(
            "deleted",
            409,
            title=f"This {self.entity_type.noun()} was deleted",
            crumbs=self.crumbs(),
            form=form,
            action=self.url("create"),
            cancel_url=self.url("list"),
        )


def _would_lose_lines(field: forms.Field, value: object) -> bool:
    """Another program may have put line breaks in what is declared as one line."""
    one_line = isinstance(field, TextField) and isinstance(field.widget, forms.TextInput)
    return one_line and isinstance(value, str) and "\n" in value.strip()


def _offer_own_value(field: forms.ChoiceField, value: str) -> None:
    # A select that lacks the stored value would send its first option instead.
    if not field.valid_value(value):
        field.choices = [(value, value or "None"), *field.choices]  # type: ignore[misc]
