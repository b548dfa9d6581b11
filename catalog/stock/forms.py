from typing import Any

from django import forms
from ulid import ULID

from catalog.models import MAX_STOCK, Movement, Product
from tablestock.web.fields import SignedField, TextField


class MovementForm(forms.Form):
    kind = forms.ChoiceField(
        label="What happened",
        choices=[
            ("received", "Received: add these units"),
            ("counted", "Counted: this is what is there"),
            ("written_off", "Written off: remove these units"),
        ],
    )
    units = forms.IntegerField(min_value=0, max_value=MAX_STOCK)
    reason = TextField(
        max_length=Movement.reason.max_length,
        help_text=f"Up to {Movement.reason.max_length} characters.",
    )

    def __init__(self, product: Product, **options: Any) -> None:
        super().__init__(**options)
        self.fields["seen"] = SignedField(f"stock:{product.id}", [str(ULID()), product.stamp])

    def renew(self) -> None:
        """Keep what was typed, but as a new movement of the product as it is now."""
        self.data = {**self.data.dict(), "seen": self.fields["seen"].initial}  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("units") == 0 and self.cleaned_data.get("kind") != "counted":
            self.add_error("units", "Enter at least 1. Only a count can be 0.")
