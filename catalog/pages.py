"""The pages of products. The others are named here too, for sites that mount them."""

from typing import Any

from django import forms
from django.http import HttpRequest

from catalog import operations, queries
from catalog.forms import PRODUCT_FIELDS, NewProductForm
from catalog.models import (
    Product,
    products,
)
from catalog.projects.pages import GamePages, MembershipPages, ProjectPages
from catalog.user_pages import UserPages
from tablestock import Listing
from tablestock.web import Pages
from tablestock.web.access import is_staff

__all__ = ["GamePages", "MembershipPages", "ProductPages", "ProjectPages", "UserPages"]


class ProductPages(Pages[Product]):
    repository = products
    fields = PRODUCT_FIELDS

    def listing(self, request: HttpRequest, parent_id: str) -> Listing[Product]:
        return queries.visible(products.all(), archived=is_staff(request))

    def create_form(self) -> type[forms.Form]:
        return NewProductForm

    def create(self, request: HttpRequest, entity: Product, data: dict[str, Any]) -> None:
        entity.quantity = data["stock"] or 0
        operations.add_product(entity, by=request.user.get_username(), reason="New product")

    def delete(self, request: HttpRequest, entity: Product) -> Product | None:
        return operations.remove_product(entity)
