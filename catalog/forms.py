from django import forms

from catalog.models import MAX_STOCK, Product
from tablestock.web import entity_form

PRODUCT_FIELDS = ["name", "description", "price"]


class NewProductForm(entity_form(Product, PRODUCT_FIELDS)):  # type: ignore[misc]
    stock = forms.IntegerField(
        label="Opening stock",
        required=False,
        min_value=0,
        max_value=MAX_STOCK,
        widget=forms.TextInput({"inputmode": "numeric"}),
    )
