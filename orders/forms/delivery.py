"""Whom an order is for, asked at checkout when the shop's settings say so."""

from collections.abc import Mapping
from typing import Any, Self

from django import forms
from django.core.validators import RegexValidator

from orders.models import Delivery
from tablestock.web import TextField

_DELIVER, _COLLECT = "deliver", "collect"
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
        help_text="Give this or a phone number, so that the shop can reach you.",
    )
    note = TextField(
        label="Note for the shop",
        required=False,
        max_length=1000,
        widget=forms.Textarea({"rows": 2}),
    )

    @classmethod
    def posted(cls, data: Mapping[str, Any]) -> Self | None:
        """None if the page that was sent did not ask."""
        return cls(data) if f"{cls.prefix}-name" in data else None

    @classmethod
    def starting_from(cls, last: Delivery | None, email: str) -> Self:
        if last is None:
            return cls(initial={"email": email})
        return cls(initial=last._asdict() | {"method": _DELIVER if last.address else _COLLECT})

    def clean(self) -> None:
        given, errors = self.cleaned_data, self.errors
        if given.get("method") == _DELIVER and not (given.get("address") or "address" in errors):
            self.add_error("address", "Enter the address, or choose to collect the order.")
        if not any(given.get(name) or name in errors for name in ("phone", "email")):
            self.add_error("email", "Enter a phone number or an e-mail address.")

    def details(self) -> Delivery | None:
        if not self.is_valid():
            return None
        details = Delivery(*(self.cleaned_data[name] for name in Delivery._fields))
        return details._replace(address="") if self.cleaned_data["method"] == _COLLECT else details
