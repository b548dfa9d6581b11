"""The forms that add and edit a product."""

from typing import Any

from django import forms

from catalog.models import MAX_STOCK, Product
from catalog.prices import PriceField
from catalog.stock.forms import MovementForm
from tablestock.web import entity_form

__all__ = ["PRODUCT_FIELDS", "MovementForm", "NewProductForm", "ProductForm"]

PRODUCT_FIELDS = [
    "name",
    "description",
    "price",
    "category",
    "sku",
    "group",
    "variant",
    "picture_url",
]
_LABELS = {"sku": "SKU", "group": "Group of variants", "picture_url": "Picture address"}


class ProductForm(entity_form(Product, PRODUCT_FIELDS)):  # type: ignore[misc]
    price = PriceField(required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, label in _LABELS.items():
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
