"""The order form: an offer, signed, with a quantity for each of its lines and the choices."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

from django import forms

from catalog.models import Product
from orders.checkout.offers import Offer
from orders.models import Line
from orders.wants import MAX_QUANTITY, Want
from tablestock import Invalid
from tablestock.web import SignedField

# Change it with the offer's shape, so that a page from before an upgrade is out of date.
_SALT = "offer 3"
_CHOICES = ("option", "way", "customer")


class ShownLine(NamedTuple):
    want: Want
    field: forms.BoundField
    # What the bill has of it.
    billed: Line
    # For its picture, on a page that has read it.
    product: Product | None


class OrderForm(forms.Form):
    def __init__(
        self, offer: Offer, data: Any = None, *, products: Mapping[str, Product] = {}
    ) -> None:
        super().__init__(data)
        self.shown, self._products = offer, products
        self.fields["offer"] = SignedField(_SALT, None if self.is_bound else offer.packed())
        numbered = [f"quantity-{number}" for number in range(len(offer.wants))]
        self._wants = dict(
            zip(numbered if offer.from_cart else ["quantity"], offer.wants, strict=True)
        )
        # In a cart, 0 leaves the line out.
        least = 0 if offer.from_cart else 1
        refusal = f"Enter a whole number from {least} to {MAX_QUANTITY:,}."
        for name, want in self._wants.items():
            self.fields[name] = forms.IntegerField(
                initial=want.quantity,
                min_value=least,
                max_value=MAX_QUANTITY,
                error_messages=dict.fromkeys(
                    ("required", "invalid", "min_value", "max_value"), refusal
                ),
            )

    @classmethod
    def posted(cls, data: Mapping[str, Any]) -> Self:
        try:
            packed = SignedField(_SALT).clean(data.get("offer"))
        except forms.ValidationError:
            raise Invalid(
                "This form is damaged or out of date. Nothing was ordered. "
                "Go back, reload the page and try again."
            ) from None
        form = cls(Offer.unpacked(packed), data)
        # Its signature has just been checked.
        form.fields["offer"] = forms.CharField(widget=forms.HiddenInput)
        return form

    def edits(self) -> dict[str, int]:
        """The valid quantities that the buyer changed, by product."""
        return {
            want.product_id: self.cleaned_data[name]
            for name, want in self._wants.items()
            if name not in self.errors and self.cleaned_data[name] != want.quantity
        }

    def entered(self) -> Offer:
        """What was shown, as the buyer changed it. Placing it checks the choices."""
        chosen: dict[str, Any] = {
            name: self.data[name].strip()[:250] for name in _CHOICES if name in self.data
        }
        return replace(self.shown.with_quantities(self.edits()), **chosen)

    def lines(self) -> list[ShownLine]:
        lines = []
        for (name, want), billed in zip(self._wants.items(), self.shown.lines(), strict=True):
            self.fields[name].widget.attrs["aria-label"] = f"Quantity of {billed.name}"
            lines.append(ShownLine(want, self[name], billed, self._products.get(want.product_id)))
        return lines
