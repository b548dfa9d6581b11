"""The forms of the settings page and of a product's picture."""

from typing import Any

from django import forms

from catalog.models import Shop, picture_host
from catalog.models.shop import check_hosts, time_zones
from tablestock.web import SignedField, TextField, entity_form

SETTINGS = ["name", "home_text", "contact_text", "time_zone", "ask_for_delivery", "hosts"]
_SALT = "settings"
_KINDS = "image/jpeg,image/png,image/webp,image/gif,image/avif"


def _file_field(**options: Any) -> forms.FileField:
    return forms.FileField(widget=forms.FileInput({"accept": _KINDS}), **options)


class PictureForm(forms.Form):
    picture = _file_field(error_messages={"required": "Choose a file first."})


class HostsField(TextField):
    def to_python(self, value: Any) -> str:
        # People paste a picture's whole address.
        typed = super().to_python(value).replace(",", " ").split()
        return "\n".join(dict.fromkeys(picture_host(each) or each.lower() for each in typed))

    def validate(self, value: str) -> None:
        try:
            check_hosts(value)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from error


class SettingsForm(entity_form(Shop, SETTINGS)):  # type: ignore[misc]
    time_zone = forms.ChoiceField(
        choices=lambda: [(name, name.replace("_", " ")) for name in time_zones()],
        help_text="Times are shown in it, and a report’s days begin at its midnight.",
    )
    hosts = HostsField(
        label="Allowed picture hosts",
        required=False,
        max_length=Shop.hosts.max_length,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line, such as cdn.shopify.com. A product’s picture address is shown "
        "only if its host is here. These hosts learn which pictures your visitors look at.",
    )
    logo = _file_field(required=False, help_text="A JPEG, PNG or WebP picture, for every page.")
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)
    field_order = ["name", "logo", "remove_logo"]

    def __init__(self, shop: Shop, *sent: Any) -> None:
        stored = {name: getattr(shop, name) for name in SETTINGS}
        super().__init__(*sent, initial=stored)
        self.fields["opened"] = SignedField(_SALT, stored)
        self.fields["ask_for_delivery"].label = "Ask for delivery details"
        for name in ("home_text", "contact_text"):
            self.fields[name].widget.attrs["rows"] = 3
        if not shop.logo:
            del self.fields["remove_logo"]

    def clean(self) -> None:
        """Refuse once to replace what someone else has changed since the page was opened."""
        if self.errors:
            return
        opened = self.cleaned_data["opened"]
        theirs = {
            name: self.initial[name]
            for name, mine in self.edits.items()
            if self.initial[name] not in (opened[name], mine)
        }
        for name, value in theirs.items():
            self.add_error(
                name, f"Someone changed this to “{value}” meanwhile. Save again to replace that."
            )
        if theirs:
            self.data: Any = self.data.copy()
            self.data["opened"] = SignedField(_SALT, opened | theirs).initial

    @property
    def edits(self) -> dict[str, Any]:
        """Only what was changed on this form, so that it undoes nobody else's change."""
        data = self.cleaned_data
        return {name: data[name] for name in SETTINGS if data[name] != data["opened"][name]}
