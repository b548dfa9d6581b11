"""Money in JSON: text, with all of its currency's decimals."""

from decimal import Decimal
from typing import Any

from rest_framework import serializers

from catalog.money import rounded
from tablestock.rest import StrictSerializer


class MoneyField(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=None, decimal_places=None, **options)

    def validate_precision(self, value: Decimal) -> Decimal:
        serializers.DecimalField(24, 6).validate_precision(value)
        if value < 0 or value != rounded(value):
            raise serializers.ValidationError(f"{value} is no amount of the shop's currency.")
        return value

    def to_representation(self, value: Any) -> str:
        # An order keeps the currency that the shop had then.
        return f"{rounded(Decimal(value), self.context.get('currency', '')):f}"


class RateField(serializers.DecimalField):
    """A percentage."""

    def __init__(self, **options: Any) -> None:
        super().__init__(None, None, normalize_output=True, **options)


class TaxSerializer(StrictSerializer):
    """What is taxed at one rate, without the tax, and the tax on it."""

    rate = RateField()
    net = MoneyField()
    amount = MoneyField()


class BillSerializer(StrictSerializer):
    """`goods` and `delivery` are as priced, so they hold the tax if it is included."""

    goods = MoneyField()
    delivery = MoneyField()
    taxes = TaxSerializer(many=True)
    tax = MoneyField()
    tax_included = serializers.BooleanField()
    total = MoneyField()
