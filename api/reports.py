"""The figures of the sales report."""

from typing import Any

from django.utils import timezone
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from api.amounts import MoneyField, TaxSerializer
from catalog.money import currency
from orders.periods import PeriodForm
from reports.sales import Sales, TooMuch, days_of, sales_between
from tablestock.rest import JsonView, Problem, StrictSerializer
from tablestock.web import is_staff


class DaySerializer(StrictSerializer):
    """A day in the shop's time zone."""

    date = serializers.DateField()
    orders = serializers.IntegerField()
    units = serializers.IntegerField()
    revenue = MoneyField()


class SellerSerializer(StrictSerializer):
    """One of the products that sold the most units."""

    product = serializers.CharField(source="product_id")
    name = serializers.CharField()
    units = serializers.IntegerField()
    revenue = MoneyField()


class SalesSerializer(StrictSerializer):
    """An order counts on the day it was placed, less what came back."""

    currency = serializers.SerializerMethodField()
    orders = serializers.IntegerField(source="takings.orders")
    cancelled = serializers.IntegerField()
    other_currency = serializers.IntegerField(source="takings.other_currency")
    units = serializers.IntegerField()
    goods = MoneyField(source="takings.goods")
    delivery = MoneyField(source="takings.delivery")
    tax = MoneyField(source="takings.tax")
    taxes = TaxSerializer(source="takings.taxes", many=True)
    revenue = MoneyField(source="takings.revenue")
    returned = MoneyField(source="takings.returned")
    paid = MoneyField(source="takings.paid")
    refunded = MoneyField(source="takings.refunded")
    refunds_pending = MoneyField(source="takings.refunds_pending")
    goodwill = MoneyField(source="takings.goodwill", help_text="Refunded without a return.")
    due = MoneyField(source="takings.due")
    days = serializers.SerializerMethodField()
    best_sellers = SellerSerializer(many=True)

    def get_currency(self, sales: Sales) -> str:
        return currency()

    @extend_schema_field(DaySerializer(many=True))
    def get_days(self, sales: Sales) -> Any:
        return DaySerializer(sales.days.values(), many=True).data


class SalesView(JsonView):
    """For staff: the sales of a range of days, both ends included. By default, the last 30."""

    serializer_class = SalesSerializer

    @extend_schema(parameters=[OpenApiParameter(it, OpenApiTypes.DATE) for it in ("from", "to")])
    def get(self, request: Request) -> Response:
        if not is_staff(request):
            self.permission_denied(request)
        form = PeriodForm(request.query_params)
        if not form.is_valid():
            raise serializers.ValidationError(dict(form.errors))
        try:
            sales = sales_between(*days_of(form.period, timezone.localdate()))
        except TooMuch as error:
            raise Problem(400, f"{error} Ask for fewer days.") from None
        return Response(self.get_serializer(sales).data)
