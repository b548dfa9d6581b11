"""An order in JSON, and the bodies that place and change one."""

from typing import Any, cast

from django.utils.functional import cached_property
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from api.amounts import BillSerializer, MoneyField, RateField
from catalog.models import DeliveryOption
from catalog.money import currency
from catalog.shop import shop_settings
from orders.forms.delivery import DeliveryForm
from orders.models import Delivery, Order
from orders.models.order import MAX_TRACKING
from orders.operations.details import MAX_NOTE
from orders.queries import TABS, Buyer, buyers
from orders.wants import MAX_LINES, MAX_QUANTITY
from tablestock.rest import StrictSerializer
from tablestock.web import permits

_OPTIONAL: dict[str, Any] = {"default": "", "allow_blank": True}


class DeliverySerializer(StrictSerializer):
    """With no address it is collected. It needs a phone number or an e-mail address."""

    name = serializers.CharField()
    address = serializers.CharField(**_OPTIONAL)
    phone = serializers.CharField(**_OPTIONAL)
    email = serializers.CharField(**_OPTIONAL)
    note = serializers.CharField(**_OPTIONAL)


def checked_delivery(
    given: dict[str, str], option: DeliveryOption | None = None, *, guest: bool = False
) -> Delivery:
    """By the rules of the checkout's own form."""
    values = DeliveryForm.values_of(Delivery(**given))
    typed = {f"{DeliveryForm.prefix}-{name}": text for name, text in values.items()}
    form = DeliveryForm(typed, option=option, guest=guest)
    if (details := form.details()) is None:
        raise serializers.ValidationError({"delivery": dict(form.errors)})
    return details


class UnitsSerializer(StrictSerializer):
    """Some units of one product."""

    product = serializers.CharField(source="product_id", trim_whitespace=False)
    quantity = serializers.IntegerField(min_value=1, max_value=MAX_QUANTITY)


class LineSerializer(UnitsSerializer):
    """As it was ordered."""

    name = serializers.CharField()
    sku = serializers.CharField()
    price = MoneyField()
    tax_rate = RateField()
    total = MoneyField()


class EventSerializer(StrictSerializer):
    """`by` is blank for a buyer, who is also shown no notes."""

    at = serializers.DateTimeField()
    kind = serializers.CharField()
    by = serializers.CharField()
    text = serializers.CharField()
    amount = MoneyField()


class ReturnSerializer(StrictSerializer):
    """`credit` is what it took off the bill."""

    at = serializers.DateTimeField()
    lines = UnitsSerializer(many=True)
    restocked = serializers.BooleanField()
    credit = BillSerializer()


class RefundSerializer(StrictSerializer):
    """`done_at` is null until the money has gone back. Staff pay back one that `failed`."""

    at = serializers.DateTimeField()
    amount = MoneyField()
    done_at = serializers.DateTimeField(allow_null=True)
    failed = serializers.BooleanField()


class OrderSerializer(StrictSerializer):
    """`bill` is as it was placed, and `kept` is that less returns. `key` opens a guest's order."""

    id = serializers.CharField()
    number = serializers.CharField(source="label")
    customer = serializers.SerializerMethodField(help_text="Blank once they are erased.")
    status = serializers.CharField()
    placed_at = serializers.DateTimeField(allow_null=True)
    lines = LineSerializer(many=True)
    currency = serializers.SerializerMethodField()
    total = MoneyField()
    bill = BillSerializer()
    kept = BillSerializer()
    option = serializers.CharField(source="bill.option")
    delivery = DeliverySerializer(allow_null=True)
    tracking = serializers.CharField()
    shipped_at = serializers.DateTimeField(allow_null=True)
    way = serializers.CharField()
    payment = serializers.CharField()
    instructions = serializers.SerializerMethodField()
    due = MoneyField()
    due_at = serializers.DateTimeField(allow_null=True)
    paid = MoneyField()
    paid_at = serializers.DateTimeField(allow_null=True)
    refunded = MoneyField()
    refunds = RefundSerializer(many=True)
    returns = serializers.SerializerMethodField()
    history = serializers.SerializerMethodField()
    key = serializers.SerializerMethodField()

    def to_representation(self, instance: Order) -> Any:
        cast(dict[str, Any], self.context)["currency"] = instance.currency
        return super().to_representation(instance)

    def get_customer(self, order: Order) -> str:
        return self._buyers[order.parent_id].id if self._buyers else order.parent_id

    @cached_property
    def _buyers(self) -> dict[str, Buyer]:
        """Those of the whole page, in one call. Only the desk sees an order of someone erased."""
        shown: Any = self.parent.instance if self.parent else [self.instance]
        desk = at_the_desk(self.context["request"])
        return buyers({order.parent_id for order in shown}) if desk else {}

    def get_currency(self, order: Order) -> str:
        return order.currency or currency()

    def get_instructions(self, order: Order) -> str:
        by_transfer = order.due and order.way == "transfer"
        return shop_settings().transfer_instructions if by_transfer else ""

    @extend_schema_field(ReturnSerializer(many=True))
    def get_returns(self, order: Order) -> Any:
        returns = [it._asdict() | {"lines": lines} for it, lines in order.returned_lines]
        return ReturnSerializer(returns, many=True, context=self.context).data

    @extend_schema_field(EventSerializer(many=True))
    def get_history(self, order: Order) -> Any:
        events = order.history
        if not at_the_desk(self.context["request"]):
            events = [event._replace(by="") for event in events if event.move.tells_buyer]
        return EventSerializer(events, many=True, context=self.context).data

    def get_key(self, order: Order) -> str:
        # A stranger sees only the order that they have just placed, or whose key they sent.
        return "" if self.context["request"].user.is_authenticated else order.guest_key


def at_the_desk(request: Request) -> bool:
    return permits(request, "orders.view_order")


class WantSerializer(UnitsSerializer):
    """With `price`, it is ordered at just that price or refused."""

    price = MoneyField(required=False)


class NewOrderSerializer(StrictSerializer):
    """With `total`, it comes to just that or is refused. Staff may order for someone else."""

    lines = WantSerializer(many=True, min_length=1, max_length=MAX_LINES)  # type: ignore[call-arg]
    total = MoneyField(required=False)
    delivery = DeliverySerializer(required=False, allow_null=True)
    option = serializers.CharField(**_OPTIONAL, help_text="The name of a delivery option.")
    way = serializers.CharField(**_OPTIONAL, help_text="One of the shop's ways to pay.")
    customer = serializers.CharField(**_OPTIONAL, help_text="For staff: a username or an ID.")
    guest = serializers.BooleanField(default=False, help_text="For staff: it is for a guest.")


class TrackingSerializer(StrictSerializer):
    """A blank number removes it."""

    tracking = serializers.CharField(max_length=MAX_TRACKING, allow_blank=True)


class ShipmentSerializer(StrictSerializer):
    """An order that awaits payment is shipped only with `unpaid`."""

    tracking = serializers.CharField(max_length=MAX_TRACKING, **_OPTIONAL)
    unpaid = serializers.BooleanField(default=False)


class NoteSerializer(StrictSerializer):
    """Buyers never see it."""

    text = serializers.CharField(max_length=MAX_NOTE)


class NewReturnSerializer(StrictSerializer):
    """`restock` puts the units back on sale, and `delivery` refunds that charge too."""

    lines = UnitsSerializer(many=True, max_length=MAX_LINES)  # type: ignore[call-arg]
    restock = serializers.BooleanField()
    delivery = serializers.BooleanField(default=False)


class PayingSerializer(StrictSerializer):
    """The page at which the buyer pays."""

    url = serializers.CharField()


class OrderQuerySerializer(StrictSerializer):
    """For those who work the order desk: one of these at a time."""

    status = serializers.ChoiceField(list(TABS), required=False)
    customer = serializers.CharField(required=False, trim_whitespace=False)
    number = serializers.CharField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) > 1:
            raise serializers.ValidationError(f"No index answers {' with '.join(attrs)}.")
        return attrs
