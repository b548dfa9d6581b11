"""The endpoints of orders. Each parses, calls one operation, and answers with the order."""

from collections import Counter
from collections.abc import Callable
from typing import Any, cast

from django.utils.crypto import constant_time_compare
from django.utils.http import urlencode
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from api.orders import lists, placement
from api.orders import serializers as bodies
from api.orders.serializers import OrderSerializer, at_the_desk
from catalog.shop import shop_settings
from orders import operations, queries
from orders.conflicts import MoveRefused
from orders.models import Order, orders
from orders.views.shoppers import buyer_id
from orders.ways import ProviderError
from tablestock import NotFound
from tablestock.rest import EntityViewSet, Problem, StrictSerializer
from tablestock.web import is_staff, permits

Action = Callable[..., Response]

_FOR_BUYERS = ("list", "retrieve", "create", "cancel", "pay")
_FOR_PACKERS = ("ship", "tracking")
_KEY = OpenApiParameter("key", description="A guest's key to their order.")
_BUYER = OpenApiParameter("buyer", description="Its customer, to find a very new order by.")
_IF_MATCH = OpenApiParameter("If-Match", location="header")
_ONCE = OpenApiParameter("Idempotency-Key", location="header")


def _move(
    body: Any, *parameters: OpenApiParameter, status: int = 200
) -> Callable[[Action], Action]:
    """An action that is posted to one order, and answers with it."""
    describe = extend_schema(
        request=body,
        responses={status: OrderSerializer},
        parameters=[_BUYER, _IF_MATCH, *parameters],
    )
    return lambda view: cast(Action, describe(action(["post"], detail=True)(view)))


@extend_schema_view(
    list=extend_schema(parameters=[bodies.OrderQuerySerializer]),
    retrieve=extend_schema(parameters=[_BUYER, _KEY]),
)
class OrderViewSet(EntityViewSet[Order]):
    """Buyers have their own orders, and those who work the order desk have everyone's."""

    repository = orders
    serializer_class = OrderSerializer
    http_method_names = ["get", "head", "options", "post"]

    def check_access(self, request: Request) -> None:
        if not request.user.is_authenticated:
            with_key = self.detail and "key" in request.query_params and self.action in _FOR_BUYERS
            allowed = with_key or (self.action == "create" and shop_settings().allow_guests)
        elif self.action in _FOR_PACKERS:
            allowed = permits(request, "orders.ship_order")
        else:
            allowed = self.action in _FOR_BUYERS or is_staff(request)
        if not allowed:
            self.permission_denied(request)

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, ProviderError):
            exc = Problem(503, f"{exc} Nothing was changed.", headers={"Retry-After": "5"})
        elif isinstance(exc, MoveRefused):
            exc = Problem(409, str(exc), current=self.represent(exc.order))
        return super().handle_exception(exc)

    def get_listing(self) -> Any:
        if at_the_desk(self.request):
            return lists.for_the_desk(**_parsed(bodies.OrderQuerySerializer, self.query))
        if self.query:
            raise Problem(400, "A buyer's orders take no filter.")
        return orders.of(buyer_id(self.request)).reversed()

    def get_object(self) -> Order:
        request, id = self.request, self.kwargs["id"]
        if (key := request.query_params.get("key")) is not None:
            order = orders.get_or_none(key.rpartition(".")[0] or "-", id)
            if not (order and order.secret and constant_time_compare(order.guest_key, key)):
                raise NotFound(Order, (id,))
            return order
        if at_the_desk(request):
            return queries.any_order(id, request.query_params.get("buyer") or buyer_id(request))
        return orders.get(buyer_id(request), id)

    def find(self, *ids: str) -> Order | None:
        """Only a repeated request asks, for the order that it made itself."""
        return orders.get_or_none(*ids)

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.get_listing())
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    def location_of(self, entity: Order) -> str:
        # The index that finds an order by its ID alone may not have it yet.
        query = {"buyer": entity.parent_id} if entity.placed_by else {}
        query = query if self.request.user.is_authenticated else {"key": entity.guest_key}
        return super().location_of(entity) + (f"?{urlencode(query)}" if query else "")

    @extend_schema(request=bodies.NewOrderSerializer, responses={201: OrderSerializer})
    def create(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Takes the stock of every line, or answers 409 with the `lines` at fault."""
        body = _parsed(bodies.NewOrderSerializer, request.data)
        return self.once(lambda order_id: placement.place(request, body, order_id))

    @_move(None, _KEY)
    def cancel(self, request: Request, id: str) -> Response:
        """Puts its units back on sale, and refunds what was paid."""
        _takes_no_body(request)
        order, by_buyer = self._order(), not is_staff(request)
        if by_buyer:
            self._require_buyer(order)
        return self.respond(operations.cancel_order(order, by=self._by, by_buyer=by_buyer))

    @extend_schema(request=None, responses=bodies.PayingSerializer, parameters=[_KEY])
    @action(["post"], detail=True)
    def pay(self, request: Request, id: str) -> Response:
        """For an order that is paid by card: where the buyer pays."""
        order = self.get_object()
        if not is_staff(request):
            self._require_buyer(order)
        if not (order.is_unpaid and (url := order.way_to_pay.start(order))):
            raise Problem(409, "This order has nothing to pay online.")
        return Response({"url": url})

    @_move(bodies.ShipmentSerializer)
    def ship(self, request: Request, id: str) -> Response:
        """For staff and packers."""
        body = _parsed(bodies.ShipmentSerializer, request.data)
        return self.respond(operations.ship_order(self._order(), by=self._by, **body))

    @_move(bodies.TrackingSerializer)
    def tracking(self, request: Request, id: str) -> Response:
        """For staff and packers: change a shipped order's tracking number."""
        body = _parsed(bodies.TrackingSerializer, request.data)
        return self.respond(operations.set_tracking(self._order(), by=self._by, **body))

    @_move(None)
    def paid(self, request: Request, id: str) -> Response:
        """For staff: record that the money has arrived."""
        _takes_no_body(request)
        return self.respond(operations.mark_paid(self._order(), by=self._by))

    @_move(None)
    def refunded(self, request: Request, id: str) -> Response:
        """For staff: record that a refund which failed has been paid back in another way."""
        _takes_no_body(request)
        if not (order := self._order()).refund_failed:
            raise Problem(409, "No refund of this order has failed.", current=self.represent(order))
        return self.respond(operations.mark_paid_back(order, by=self._by))

    @_move(bodies.NoteSerializer)
    def notes(self, request: Request, id: str) -> Response:
        """For staff: add a note to its history."""
        body = _parsed(bodies.NoteSerializer, request.data)
        return self.respond(operations.add_note(self._order(), by=self._by, **body))

    @_move(bodies.DeliverySerializer)
    def delivery(self, request: Request, id: str) -> Response:
        """For staff: replace its delivery details. It needs If-Match."""
        self.check_etag(order := self.get_object())
        details = bodies.checked_delivery(_parsed(bodies.DeliverySerializer, request.data))
        corrected = operations.correct_delivery(order, details, by=self._by, seen=order.delivery)
        return self.respond(corrected)

    @_move(bodies.NewReturnSerializer, _ONCE, status=201)
    def returns(self, request: Request, id: str) -> Response:
        """For staff: take units back and refund them. It needs Idempotency-Key or If-Match."""
        body, order = _parsed(bodies.NewReturnSerializer, request.data), self.get_object()
        units: Counter[str] = Counter()
        for line in body.pop("lines"):
            units[line["product_id"]] += line["quantity"]

        def take_back(token: str) -> Order:
            if "Idempotency-Key" not in request.headers:
                self.check_etag(order)
                token = operations.next_return_id(order)
            return operations.return_units(order, units, by=self._by, id=token, **body)

        return self.once(take_back)

    @property
    def _by(self) -> str:
        return self.request.user.get_username()

    def _order(self) -> Order:
        """A move has its own condition, the order's state, so `If-Match` is optional."""
        order = self.get_object()
        if "If-Match" in self.request.headers:
            self.check_etag(order)
        return order

    def _require_buyer(self, order: Order) -> None:
        if order.parent_id != buyer_id(self.request) and "key" not in self.request.query_params:
            self.permission_denied(self.request)


def _takes_no_body(request: Request) -> None:
    """Whoever sends `lines` or an `amount` means a part of the order, and would get all of it."""
    _parsed(StrictSerializer, request.data)


def _parsed(serializer_class: type[StrictSerializer], data: Any) -> dict[str, Any]:
    serializer = serializer_class(data=dict(data))
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)
