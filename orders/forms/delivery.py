"""Whom an order is for, and where it goes."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.validators import RegexValidator

from catalog.models import DeliveryOption
from orders.models import Delivery
from tablestock.web import TextField

_DELIVER, _COLLECT = "deliver", "collect"
# More than any field takes, so that a text that is too long is still shown to be.
_MOST_KEPT = 5000
_PHONE = RegexValidator(r"^(?:\D*\d){5}", "Enter a phone number of at least 5 digits.")


class DeliveryForm(forms.Form):
    prefix = "delivery"

    name = TextField(label="Name", max_length=250, widget=forms.TextInput({"autocomplete": "name"}))
    method = forms.ChoiceField(
        label="Delivery or collection",
        choices={_DELIVER: "Send it to this address", _COLLECT: "I will collect it"},
    )
    address = TextField(
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 4, "autocomplete": "street-address"}),
        help_text="With the town, postcode and country. Not needed if you collect it.",
    )
    phone = TextField(
        required=False,
        max_length=50,
        validators=[_PHONE],
        widget=forms.TelInput({"autocomplete": "tel"}),
    )
    email = forms.EmailField(
        label="E-mail address",
        required=False,
        widget=forms.EmailInput({"autocomplete": "email"}),
        help_text="News of the order goes here. Give this or a phone number.",
    )
    note = TextField(
        label="Note for the shop",
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 2}),
    )

    def __init__(
        self,
        data: Any = None,
        *,
        option: DeliveryOption | None = None,
        guest: bool = False,
        **more: Any,
    ) -> None:
        """A delivery `option` says whether it is collected. A `guest` has no other address."""
        super().__init__(data, **more)
        self._option = option
        if option:
            del self.fields["method"]
        if guest:
            self.fields["email"].required = True
            self.fields["email"].help_text = "News of your order goes here."

    @classmethod
    def typed(cls, data: Mapping[str, str]) -> dict[str, str]:
        """Its part of what a page sent, which is nothing if that page did not ask."""
        names = (f"{cls.prefix}-{name}" for name in cls.base_fields)
        return {name: data[name][:_MOST_KEPT] for name in names if name in data}

    @classmethod
    def values_in(cls, typed: Mapping[str, str]) -> dict[str, str]:
        return {name.removeprefix(f"{cls.prefix}-"): text for name, text in typed.items()}

    @staticmethod
    def values_of(details: Delivery | None) -> dict[str, str]:
        if details is None:
            return {}
        collected = details.name and not details.address
        return details._asdict() | {"method": _COLLECT if collected else _DELIVER}

    def clean(self) -> None:
        given, errors = self.cleaned_data, self.errors
        if not (self._collected() or given.get("address") or "address" in errors):
            self.add_error("address", "Enter the address, or choose to collect the order.")
        if not any(given.get(name) or name in errors for name in ("phone", "email")):
            self.add_error("email", "Enter a phone number or an e-mail address.")

    def details(self) -> Delivery | None:
        if not self.is_valid():
            return None
        details = Delivery(*(self.cleaned_data[name] for name in Delivery._fields))
        return details._replace(address="") if self._collected() else details

    def _collected(self) -> bool:
        if self._option:
            return self._option.collection
        return self.cleaned_data.get("method") == _COLLECT
