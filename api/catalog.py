"""Products and their stock, users, projects, games and memberships. Access is the pages' own."""

from typing import Any

from django.http import HttpRequest
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import new_user_id, signed_in
from accounts.operations import remove_user
from catalog import operations, stock
from catalog.models import (
    MAX_STOCK,
    Game,
    Membership,
    Movement,
    Product,
    Project,
    User,
    games,
    memberships,
    movements,
    products,
    projects,
    users,
)
from catalog.models.product import FIELDS
from catalog.models.stocked import Levels
from catalog.money import rounded
from tablestock import Conflict
from tablestock.rest import EntitySerializer, EntityViewSet, Problem, StrictSerializer
from tablestock.web import is_staff

NO_PUT = ["get", "head", "options", "post", "patch", "delete"]
_NAMED = ["name", "description"]


class ProductSerializer(EntitySerializer):
    """`available` is null for a product whose stock is not counted."""

    available = serializers.SerializerMethodField()
    on_sale = serializers.BooleanField(read_only=True)
    counted = serializers.BooleanField(read_only=True)

    class Meta:
        entity = Product
        fields = [*FIELDS, "archived"]

    def to_representation(self, instance: Product) -> Any:
        # As it is charged, so that an order can name it. Another program may store more decimals.
        price = None if instance.price is None else f"{rounded(instance.price):f}"
        return super().to_representation(instance) | {"price": price}

    def get_available(self, product: Product) -> int | None:
        return product.available if product.counted else None

    def update(self, instance: Product, validated_data: dict[str, Any]) -> Product:
        operations.edit_product(instance, strict=True, **self.changes(validated_data))
        # Arranging its group's cards may have written it again.
        return products.get(instance.id)


class NewProductSerializer(ProductSerializer):
    """`stock` is the opening stock."""

    stock = serializers.IntegerField(min_value=0, max_value=MAX_STOCK, default=0, write_only=True)
    counted = serializers.BooleanField(default=True)

    def create(self, validated_data: dict[str, Any]) -> Product:
        units, counted = validated_data.pop("stock"), validated_data.pop("counted")
        if units and not counted:
            raise serializers.ValidationError({"stock": "Leave it out if it is not counted."})
        product = self.new_entity({**validated_data, "quantity": units, "uncounted": not counted})
        operations.add_product(product, by=_name(self.context["request"]), reason="New product")
        return products.get(product.id)


class LevelsSerializer(StrictSerializer):
    """`on_hand` is what is on the shelf: `available`, and `waiting` to be shipped."""

    available = serializers.IntegerField()
    waiting = serializers.IntegerField()
    on_hand = serializers.IntegerField()
    shortfall = serializers.IntegerField()
    sold = serializers.IntegerField()


@extend_schema_view(
    create=extend_schema(responses={201: ProductSerializer}),
    destroy=extend_schema(responses={200: ProductSerializer, 204: None}),
)
class ProductViewSet(EntityViewSet[Product]):
    """Deleting a product that has been sold archives it instead."""

    repository = products
    serializer_class = ProductSerializer
    lists = {"variants": Product.by_group}
    http_method_names = NO_PUT

    def get_serializer_class(self) -> type[ProductSerializer]:
        return NewProductSerializer if self.action == "create" else ProductSerializer

    def perform_destroy(self, instance: Product) -> Product | None:
        return operations.remove_product(instance) and products.get(instance.id)

    @extend_schema(responses=LevelsSerializer)
    @action(detail=True)
    def stock(self, request: Request, **ids: str) -> Response:
        """For staff. A count is sent with this ETag, which sales do not make stale."""
        if not is_staff(request):
            self.permission_denied(request)
        levels = self.get_object().levels
        return Response(LevelsSerializer(levels).data, headers=_etag(levels))


class MovementSerializer(EntitySerializer):
    """`units` is the number entered, and `change` what that did to the stock."""

    id = serializers.CharField(read_only=True)
    units = serializers.IntegerField(min_value=0, max_value=MAX_STOCK)

    class Meta:
        entity = Movement
        fields = ["kind", "units", "change", "reason", "by", "at"]
        read_only_fields = ["by", "at"]

    def validate_kind(self, kind: str) -> str:
        if kind == "opening":
            raise serializers.ValidationError("Only a new product has an opening stock.")
        return kind


@extend_schema_view(
    create=extend_schema(parameters=[OpenApiParameter("If-Match", location="header")])
)
class MovementViewSet(EntityViewSet[Movement]):
    """For staff. A movement that states a level needs the stock's ETag in If-Match."""

    repository = movements
    serializer_class = MovementSerializer
    ordering = "-at"
    http_method_names = ["get", "head", "options", "post"]

    def check_access(self, request: Request) -> None:
        if not is_staff(request):
            self.permission_denied(request)

    def perform_create(self, serializer: Any) -> None:
        product, data = products.get(self.fixed["parent_id"]), serializer.validated_data
        id, reason = serializer.context["token"], data.get("reason", "")
        movement = stock.new_movement(
            product.id, data["kind"], data["units"], by=_name(self.request), reason=reason, id=id
        )
        is_count = movement.kind in ("counted", "set")
        try:
            stock.record(product, movement, seen=self._seen(product, is_count))
        except Conflict:
            if not is_count:
                raise
            levels = products.get(product.id).levels
            detail = "Units came or went since you read the stock. Nothing was recorded."
            current = LevelsSerializer(levels).data
            raise Problem(412, detail, headers=_etag(levels), current=current) from None
        serializer.instance = movements.get(*movement.ids)

    def _seen(self, product: Product, is_count: bool) -> str:
        given = self.request.headers.get("If-Match", "").removeprefix("W/").strip('" ')
        if is_count and not given:
            raise Problem(428, "Send the ETag of the product's stock/ in If-Match.")
        return given if is_count and given not in ("*", product.stamp) else product.levels.stamp


class UserSerializer(EntitySerializer):
    """Leave `id` out for a random one. It stays on their orders even after erasure."""

    id = serializers.CharField(required=False, max_length=200)

    class Meta:
        entity = User
        fields = [*_NAMED, "archived"]
        read_only_fields = ["archived"]

    def create(self, validated_data: dict[str, Any]) -> Any:
        return super().create({"id": new_user_id(self.context["token"])} | validated_data)


@extend_schema_view(destroy=extend_schema(responses={200: UserSerializer, 204: None}))
class UserViewSet(EntityViewSet[User]):
    """Deleting a user who has an account or orders archives them instead."""

    repository = users
    serializer_class = UserSerializer
    http_method_names = NO_PUT

    def perform_destroy(self, instance: User) -> User | None:
        if instance.id == signed_in(self.request).user_id:
            raise PermissionDenied("You cannot remove yourself. Ask another member of staff.")
        return remove_user(instance) and users.get_or_none(instance.id)


class ProjectViewSet(EntityViewSet[Project]):
    repository = projects
    fields = _NAMED
    http_method_names = NO_PUT


class GameViewSet(EntityViewSet[Game]):
    repository = games
    fields = _NAMED
    http_method_names = NO_PUT


class MembershipViewSet(EntityViewSet[Membership]):
    """A membership's `id` is its project's."""

    repository = memberships
    fields = ["role"]
    http_method_names = NO_PUT

    def perform_create(self, serializer: Any) -> None:
        membership = serializer.new_entity(serializer.validated_data)
        operations.add_member(membership)
        serializer.instance = memberships.get(*membership.ids)


def _name(request: HttpRequest) -> str:
    return request.user.get_username()


def _etag(levels: Levels) -> dict[str, str]:
    return {"ETag": f'"{levels.stamp}"'}
