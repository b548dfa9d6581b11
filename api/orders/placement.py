"""Placing the order that a body describes: one's own, a guest's, or one taken by staff."""

from typing import Any

from django.conf import settings
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.request import Request

from accounts.operations import guest_for
from accounts.queries import user_named
from api.amounts import BillSerializer, MoneyField
from api.orders.serializers import checked_delivery
from orders.bills import option_named
from orders.conflicts import AlreadyOrdered, BillChanged, OrderConflict, TooManyUnpaid
from orders.models import Delivery, Order
from orders.operations import Choices, place_order, selling_terms
from orders.views.shoppers import buyer_id, count_guest_order
from orders.wants import Want
from tablestock.auth import client_address
from tablestock.rest import Problem
from tablestock.web import is_staff


def place(request: Request, body: dict[str, Any], order_id: str) -> Order:
    by_phone, stranger = body["customer"] or body["guest"], not request.user.is_authenticated
    if by_phone and not is_staff(request):
        raise PermissionDenied("Only staff can order for someone else.")
    delivery = None
    if body.get("delivery"):
        option = option_named(selling_terms(), body["option"])
        delivery = checked_delivery(body["delivery"], option, guest=stranger)
    user_id, guest = _buyer(request, body, delivery, order_id)
    clerk = request.user.get_username() if by_phone else ""
    wants = [Want(**line) for line in body["lines"]]
    try:
        return place_order(
            user_id,
            wants,
            policy=settings.TABLESTOCK_ORDER_POLICY,
            order_id=order_id,
            delivery=delivery,
            choices=Choices(body["option"], body["way"], client_address(request), clerk, guest),
            total=body.get("total"),
        ).order
    except BillChanged as error:
        raise Problem(409, str(error), bill=BillSerializer(error.bill).data) from None
    except OrderConflict as error:
        raise _lines_at_fault(error, wants) from None
    except AlreadyOrdered:
        raise Problem(422, "This Idempotency-Key has placed another order.") from None
    except TooManyUnpaid as error:
        raise Problem(409, str(error)) from None


def _buyer(
    request: Request, body: dict[str, Any], delivery: Delivery | None, order_id: str
) -> tuple[str, bool]:
    """Their ID, and whether they are a guest."""
    if body["customer"]:
        if (customer := user_named(body["customer"])) is None:
            raise ValidationError({"customer": "No customer has that username or ID."})
        return customer.id, customer.guest
    if request.user.is_authenticated and not body["guest"]:
        return buyer_id(request), False
    if delivery is None:
        raise ValidationError({"delivery": "A guest's order needs delivery details."})
    if not request.user.is_authenticated:
        count_guest_order(request)
    return guest_for(delivery.email, name=delivery.name, token=order_id).id, True


def _lines_at_fault(conflict: OrderConflict, wants: list[Want]) -> Problem:
    places = [want.product_id for want in wants]
    fields, lines = {}, []
    for fault in conflict.faults:
        id = fault.want.product_id
        price = getattr(conflict.products.get(id), "price", None)
        fields[f"lines.{places.index(id)}"] = fault.message
        lines.append(
            {
                "product": id,
                "detail": fault.message,
                # How many of those that were asked for can be had.
                "available": min(fault.available, fault.want.quantity),
                "price": None if price is None else MoneyField().to_representation(price),
            }
        )
    return Problem(409, str(conflict), fields=fields, lines=lines)
