"""The forms that add and edit a product, and those of its stock page."""

from collections.abc import Sequence
from decimal import Decimal
from hashlib import sha256
from typing import Any

from django import forms
from django.utils import timezone
from ulid import ULID

from catalog.models import MAX_STOCK, Movement, Product
from catalog.models.lane import Drop
from catalog.models.product import FIELDS, plain_label
from catalog.prices import PriceField
from catalog.stock.drops import MAX_LIMIT
from tablestock.web import SignedField, TextField, entity_form


class PercentField(forms.Field):
    """Takes 7,7 % as well as 7.7."""

    widget = forms.TextInput({"inputmode": "decimal"})

    def to_python(self, value: Any) -> Decimal | None:
        number = forms.DecimalField(required=False, min_value=0, max_value=100, decimal_places=3)
        typed = str("" if value is None else value).replace(",", ".").strip(" %")
        rate: Decimal | None = number.clean(typed)
        return rate

    def prepare_value(self, value: Any) -> Any:
        return f"{value.normalize():f}" if isinstance(value, Decimal) else value


class ProductForm(entity_form(Product, list(FIELDS))):  # type: ignore[misc]
    price = PriceField(required=False)
    tax_rate = PercentField(required=False, help_text="Leave it empty for the shop’s rate.")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, label in FIELDS.items():
            self.fields[name].label = label


def _units_field(label: str, **options: Any) -> forms.IntegerField:
    widget = forms.TextInput({"inputmode": "numeric"})
    return forms.IntegerField(
        label=label, min_value=0, max_value=MAX_STOCK, widget=widget, **options
    )


class NewProductForm(ProductForm):
    stock = _units_field("Opening stock", required=False)
    not_counted = forms.BooleanField(
        label="Do not count its stock",
        required=False,
        help_text="For something that never sells out, such as a print that is made to order.",
    )
    field_order = ["name", "description", "price", "stock", "not_counted"]

    def clean(self) -> None:
        if self.cleaned_data.get("not_counted") and self.cleaned_data.get("stock"):
            self.add_error("stock", "Leave this empty for a product whose stock is not counted.")


class VariantForm(forms.Form):
    """What a new variant does not take from the product that it is `like`."""

    own_label = TextField(max_length=Product.variant.max_length, help_text="Such as S or Red.")
    variant = TextField(
        label="Label of the new variant",
        max_length=Product.variant.max_length,
        help_text="Such as XL or Blue.",
    )
    price = PriceField(required=False)
    quantity = _units_field("Opening stock", required=False)
    sku = TextField(label=FIELDS["sku"], max_length=Product.sku.max_length, required=False)

    def __init__(self, like: Product, **options: Any) -> None:
        super().__init__(initial={"price": like.price}, **options)
        self.fields["own_label"].label = "Label of the product that you have now"
        if like.variant:
            del self.fields["own_label"]
        if like.uncounted:
            del self.fields["quantity"]

    def clean(self) -> None:
        data = self.cleaned_data
        data["quantity"] = data.get("quantity") or 0
        if data.get("variant") and plain_label(data["variant"]) == plain_label(
            data.get("own_label", "")
        ):
            self.add_error("variant", "The two labels are the same. Choose another for one.")


class PlacesForm(forms.Form):
    """A number for each of the variants `shown`, which are some or all of the `group`."""

    def __init__(self, group: list[Product], shown: Sequence[Product], **options: Any) -> None:
        super().__init__(**options)
        self._group = group
        self._places = {variant.id: place for place, variant in enumerate(group, 1)}
        digest = sha256(repr(list(self._places)).encode()).hexdigest()
        self.fields["opened"] = forms.CharField(initial=digest, widget=forms.HiddenInput)
        self.is_stale = self.is_bound and self.data.get("opened") != digest
        for variant in shown:
            place = self._places[variant.id]
            self.fields[f"place_{place}"] = forms.IntegerField(label=variant.choice, initial=place)
        self.rows = [(variant, self[f"place_{self._places[variant.id]}"]) for variant in shown]

    def in_order(self) -> list[Product]:
        def key(variant: Product) -> tuple[int, int]:
            old = self._places[variant.id]
            new = self.cleaned_data.get(f"place_{old}", old)
            # One that was given another's number takes that one's place.
            return new, new - old

        return sorted(self._group, key=key)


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


class CountingForm(MovementForm):
    """Starts to count a product's stock, or stops: a movement whose kind the page decides."""

    def __init__(self, product: Product, **options: Any) -> None:
        super().__init__(product, auto_id="counting_%s", **options)
        kind, reason = ("uncounted", "Stopped") if product.counted else ("set", "Started")
        self.fields["kind"] = forms.ChoiceField(
            choices=[(kind, kind)], initial=kind, widget=forms.HiddenInput
        )
        self.fields["reason"] = forms.CharField(
            disabled=True, initial=f"{reason} counting", widget=forms.HiddenInput
        )
        self.fields["units"] = _units_field(
            "Units that can be ordered",
            help_text="Leave out what is needed for the orders that are waiting now.",
        )
        if product.counted:
            self.fields["units"] = forms.IntegerField(
                disabled=True, initial=0, widget=forms.HiddenInput
            )

    def clean(self) -> None:
        """Here 0 is a fine number."""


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
        drop = product.drop
        self.fields["opened"] = SignedField(f"drop:{product.id}", [drop and drop.packed()])
        self.initial = _terms_of(drop)

    @property
    def opened(self) -> Drop | None:
        """The drop that the page showed."""
        [packed] = self.cleaned_data["opened"]
        return Drop.unpacked(packed) if packed else None

    def renewed(self, product: Product) -> "DropForm":
        """The form of the drop as it is now, with only what was changed on this one."""
        shown = _terms_of(self.opened)
        form = DropForm(product)
        for name, value in shown.items():
            if name in self.cleaned_data and self.cleaned_data[name] != value:
                form.initial[name] = self.cleaned_data[name]
        return form


def _terms_of(drop: Drop | None) -> dict[str, Any]:
    opens_at = drop and drop.opens_at and drop.opens_at.replace(second=0, microsecond=0)
    return {"opens_at": opens_at, "limit": (drop and drop.limit) or None}
