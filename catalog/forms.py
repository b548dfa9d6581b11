"""The forms that add and edit a product, and those of its stock page."""

from typing import Any

from django import forms
from django.utils import timezone
from ulid import ULID

from catalog.models import MAX_STOCK, Movement, Product
from catalog.models.product import FIELDS
from catalog.prices import PriceField
from catalog.stock.drops import MAX_LIMIT
from tablestock.web import SignedField, TextField, entity_form


class ProductForm(entity_form(Product, list(FIELDS))):  # type: ignore[misc]
    price = PriceField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, label in FIELDS.items():
            self.fields[name].label = label


class NewProductForm(ProductForm):
    stock = forms.IntegerField(
        label="Opening stock",
        required=False,
        min_value=0,
        max_value=MAX_STOCK,
        widget=forms.TextInput({"inputmode": "numeric"}),
    )
    field_order = ["name", "description", "price", "stock"]


class MovementForm(forms.Form):
    kind = forms.ChoiceField(
        label="What happened",
        choices=[
            ("received", "Received: add these units"),
            ("counted", "Counted: this is what is on the shelf"),
            ("written_off", "Written off: remove these units"),
        ],
    )
    units = forms.IntegerField(
        min_value=0,
        max_value=MAX_STOCK,
        help_text="In a count, include the units that are waiting to be shipped.",
    )
    reason = TextField(
        max_length=Movement.reason.max_length,
        help_text=f"Up to {Movement.reason.max_length} characters.",
    )

    def __init__(self, product: Product, **options: Any) -> None:
        super().__init__(**options)
        seen = [str(ULID()), product.levels.stamp]
        self.fields["seen"] = SignedField(f"stock:{product.id}", seen)

    def renew(self) -> None:
        """Keep what was typed, but as a new movement of the product as it is now."""
        self.data = {**self.data.dict(), "seen": self.fields["seen"].initial}  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.cleaned_data.get("units") == 0 and self.cleaned_data.get("kind") != "counted":
            self.add_error("units", "Enter at least 1. Only a count can be 0.")


class DropForm(forms.Form):
    opens_at = forms.DateTimeField(
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M"),
    )
    limit = forms.IntegerField(
        label="Limit for each buyer",
        required=False,
        min_value=1,
        max_value=MAX_LIMIT,
        help_text="Leave it empty for no limit.",
    )

    def __init__(self, product: Product, **options: Any) -> None:
        super().__init__(**options)
        zone = timezone.get_current_timezone_name()
        self.fields["opens_at"].help_text = f"In the time zone {zone}. Leave it empty to sell now."
        if drop := product.drop:
            self.initial = {"opens_at": drop.opens_at, "limit": drop.limit or None}
