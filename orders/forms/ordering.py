"""The order form: an offer, signed, and a quantity for each of its lines."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

from django import forms

from catalog.models import Product
from catalog.money import rounded
from orders.offers import Offer
from orders.wants import MAX_QUANTITY, Want
from tablestock import Invalid
from tablestock.web import SignedField

_SALT = "offer"


@dataclass(frozen=True)
class ShownLine:
    want: Want
    field: forms.BoundField
    # How many of it can be ordered, and what those cost.
    units: int
    total: Decimal | None
    # For its picture, on a page that has read it.
    product: Product | None


class OrderForm(forms.Form):
    def __init__(
        self,
        offer: Offer,
        data: Any = None,
        *,
        most: Mapping[str, int] = {},
        products: Mapping[str, Product] = {},
    ) -> None:
        """`most` has how many can be ordered of each product that falls short."""
        super().__init__(data)
        self.shown, self._most, self._products = offer, most, products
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
        return cls(Offer.unpacked(packed), data)

    def edits(self) -> dict[str, int]:
        """The valid quantities that the buyer changed, by product."""
        return {
            want.product_id: self.cleaned_data[name]
            for name, want in self._wants.items()
            if name not in self.errors and self.cleaned_data[name] != want.quantity
        }

    def lines(self) -> list[ShownLine]:
        lines = []
        for name, want in self._wants.items():
            assert want.seen
            self.fields[name].widget.attrs["aria-label"] = f"Quantity of {want.seen.name}"
            units = min(want.quantity, self._most.get(want.product_id, want.quantity))
            price = want.seen.price
            total = rounded(price) * units if units and price is not None else None
            product = self._products.get(want.product_id)
            lines.append(ShownLine(want, self[name], units, total, product))
        return lines

    def total(self) -> Decimal:
        return sum((line.total for line in self.lines() if line.total), Decimal(0))
