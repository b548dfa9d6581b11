"""The pages of products."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from catalog import operations, queries
from catalog.forms import NewProductForm, ProductForm
from catalog.models import Product, products
from catalog.models.product import FIELDS
from tablestock.web import Pages, in_quotes, is_staff, post_only, staff_only, url_for


class ProductPages(Pages[Product]):
    repository = products
    fields = list(FIELDS)

    def can_view(self, request: HttpRequest, parent_id: str) -> bool:
        return True

    def entity_is_listed(self, request: HttpRequest, entity: Product) -> bool:
        return is_staff(request) or not entity.archived

    def detail_context(self, request: HttpRequest, entity: Product) -> dict[str, Any]:
        return {"variants": queries.variants_of(entity)}

    def create_form(self) -> type[forms.Form]:
        return NewProductForm

    def create(self, request: HttpRequest, entity: Product, data: dict[str, Any]) -> None:
        entity.quantity = data["stock"] or 0
        operations.add_product(entity, by=request.user.get_username(), reason="New product")

    def edit_form_for(self, request: HttpRequest, entity: Product) -> type[forms.Form]:
        return ProductForm

    def save_edited(
        self, request: HttpRequest, entity: Product, changes: dict[str, Any], data: dict[str, Any]
    ) -> Product:
        return operations.edit_product(entity, **changes)

    def delete(self, request: HttpRequest, entity: Product) -> Product | None:
        return operations.remove_product(entity)

    def set_aside_as(self, entity: Product) -> str:
        return "archived" if entity.archived else ""


@staff_only
@post_only
def restore(request: HttpRequest, id: str) -> HttpResponse:
    product = operations.edit_product(products.get(id), archived=False)
    messages.success(request, f"{in_quotes(product)} is no longer archived.")
    return redirect(url_for(product))
