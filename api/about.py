"""What a client asks first: the endpoints, their schema, and the shop's terms."""

from functools import cache
from threading import Lock
from typing import Any

from django.http import HttpRequest, HttpResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.amounts import MoneyField, RateField
from catalog.models import Shop
from catalog.money import currency
from orders.operations import asks_for_details, selling_terms
from orders.ways import ways_offered
from tablestock.rest import JsonView, Problem, StrictSerializer

_LISTED = ("schema", "shop", "products", "projects", "users", "orders")
# The views share the object that describes them.
_describing = Lock()


class RootView(JsonView):
    """The addresses to start from."""

    @extend_schema(operation_id="root", responses=dict[str, str])
    def get(self, request: Request) -> Response:
        return Response({name: request.build_absolute_uri(f"{name}/") for name in _LISTED})


class SchemaView(JsonView):
    """This OpenAPI document."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # Tools ask for it by OpenAPI's own media types.
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(responses=dict[str, Any])
    def get(self, request: Request) -> Response:
        with _describing:
            return Response(_schema())


@cache
def _schema() -> Any:
    return SchemaGenerator(urlconf="api.routes").get_schema(public=True)  # type: ignore[no-untyped-call]


class DeliveryOptionSerializer(StrictSerializer):
    """An order whose goods reach `free_above` pays nothing for it."""

    name = serializers.CharField()
    price = MoneyField()
    free_above = MoneyField(allow_null=True)
    collection = serializers.BooleanField()


class ShopSerializer(StrictSerializer):
    """The first delivery option and the first way to pay are an order's defaults."""

    name = serializers.CharField()
    currency = serializers.SerializerMethodField()
    tax_rate = RateField(allow_null=True)
    prices_include_tax = serializers.BooleanField()
    needs_delivery = serializers.SerializerMethodField()
    delivery_options = DeliveryOptionSerializer(many=True)
    ways_to_pay = serializers.SerializerMethodField()
    allow_guests = serializers.BooleanField()

    def get_currency(self, shop: Shop) -> str:
        return currency()

    def get_needs_delivery(self, shop: Shop) -> bool:
        return asks_for_details(shop)

    def get_ways_to_pay(self, shop: Shop) -> list[str]:
        return [way.name for way in ways_offered(shop)]


class ShopView(JsonView):
    """The terms on which the shop sells."""

    serializer_class = ShopSerializer

    def get(self, request: Request) -> Response:
        return Response(self.get_serializer(selling_terms()).data)


def not_found(request: HttpRequest) -> HttpResponse:
    detail = "There is no endpoint here. Each ends with a slash, and /api/schema/ lists them."
    return Problem(404, detail).response()
