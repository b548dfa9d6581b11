"""What staff enter on an order that is placed."""

from typing import Any

from django import forms

from orders.forms.delivery import DeliveryForm
from orders.models import Delivery, Order
from orders.models.order import MAX_TRACKING
from orders.operations import next_return_id
from orders.operations.details import MAX_NOTE
from tablestock.web import SignedField, TextField


class TrackingForm(forms.Form):
    tracking = TextField(label="Tracking number", required=False, max_length=MAX_TRACKING)


class NoteForm(forms.Form):
    note = TextField(
        label="Add a note",
        max_length=MAX_NOTE,
        widget=forms.Textarea({"rows": 2}),
        help_text="Only staff see it.",
    )


class CorrectionForm(DeliveryForm):
    def __init__(self, order: Order, data: Any = None) -> None:
        super().__init__(data, initial=self.values_of(order.delivery))
        self.fields["seen"] = SignedField("delivery", {"details": order.delivery})

    def seen(self) -> Delivery | None:
        """The details that the page was opened with."""
        details = self.cleaned_data["seen"]["details"]
        return Delivery(*details) if details else None


class ReturnForm(forms.Form):
    id = forms.CharField(widget=forms.HiddenInput, max_length=10)
    restock = forms.BooleanField(
        label="Put them back on the shelf",
        required=False,
        initial=True,
        help_text="Leave it unticked for units that are damaged or lost.",
    )
    delivery = forms.BooleanField(label="Refund the delivery charge too", required=False)

    def __init__(self, order: Order, data: Any = None) -> None:
        super().__init__(data, initial={"id": next_return_id(order)})
        self._lines = {f"units-{number}": line for number, line in enumerate(order.lines)}
        self._returned = order.returned
        for name, line in self._lines.items():
            self.fields[name] = forms.IntegerField(
                initial=0,
                required=False,
                min_value=0,
                # Not what is left, so that a form which is sent again is known as a repeat.
                max_value=line.quantity,
                widget=forms.NumberInput({"aria-label": f"Units of {line.name} taken back"}),
            )

    def rows(self) -> list[tuple[Any, int, forms.BoundField]]:
        """Each line, how many of it the buyer still has, and its box."""
        return [
            (line, line.quantity - self._returned[line.product_id], self[name])
            for name, line in self._lines.items()
        ]

    def units(self) -> dict[str, int]:
        return {line.product_id: self.cleaned_data[name] or 0 for name, line in self._lines.items()}
