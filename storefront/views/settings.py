"""The page where staff name the shop and choose how it works."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from catalog.models import Shop
from catalog.models.shop import shops
from catalog.shop import read_shop, stored_shop
from mail.settings import mail_is_on
from orders.ways import ways_offered
from storefront.forms import SETTINGS, SettingsForm
from storefront.pictures import set_logo
from tablestock import Entity
from tablestock.web import Pages


class SettingsPages(Pages[Shop]):
    """Only its edit page is mounted."""

    repository = shops
    fields = SETTINGS

    def stored_entity(self, request: HttpRequest, *ids: str) -> Shop:
        return stored_shop()

    def address_of_page(self, entity_type: type[Entity], page: str, *ids: str) -> str:
        return reverse("settings") if page in ("detail", "edit") else ""

    def edit_form_for(self, request: HttpRequest, entity: Shop) -> type[forms.Form]:
        return SettingsForm

    def save_edited(
        self, request: HttpRequest, entity: Shop, changes: dict[str, Any], data: dict[str, Any]
    ) -> Shop:
        super().save_edited(request, entity, changes, data)
        if data["kept_logo"] or data["remove_logo"]:
            set_logo(data["kept_logo"])
        return read_shop()

    def render_page(
        self, request: HttpRequest, page: str, context: dict[str, Any], status: int
    ) -> HttpResponse:
        cards = any(way.online for way in ways_offered(context["entity"]))
        more = {"crumbs": [], "takes_cards": cards, "mail_is_on": mail_is_on()}
        title = "Settings" if page == "form" else "Someone else changed the settings"
        return super().render_page(request, page, context | more | {"title": title}, status)
