"""Viewsets over a type with every kind of attribute, and over another program's table."""

from enum import Enum

from django.urls import include, path
from pynamodb.attributes import NumberAttribute
from rest_framework.decorators import api_view
from rest_framework.routers import DefaultRouter
from rest_framework_simplejwt.authentication import JWTAuthentication
from rest_framework_simplejwt.views import TokenObtainPairView

import tablestock as ts
from tablestock.rest import EntityViewSet, JsonView
from tablestock.table.schema.entities import entity_types
from tests.web.depot import clients, pallets


class Size(Enum):
    SMALL, LARGE = 1, 2


class Maker(ts.Entity):
    key = ts.independent("REST_MAKER")


class Gadget(ts.Entity):
    key = ts.independent("REST_GADGET")
    name = ts.Text(required=True, max_length=10)
    code = ts.Text(unique=True)
    colour = ts.Text(choices=["red"], required=True, default="red")
    email = ts.Email()
    count = ts.Integer(minimum=0)
    price = ts.Amount()
    exact = ts.Number()
    weight = ts.Float()
    sold = ts.Flag()
    size = ts.Choice(Size)
    day = ts.Date()
    at = ts.Timestamp()
    tags = ts.TextList()
    blob = ts.Binary()
    names = ts.TextSet()
    sizes = ts.NumberSet()
    blobs = ts.BinarySet()
    detail = ts.Map()
    steps = ts.List()
    extra = ts.AnyValue()
    plain = NumberAttribute(null=True)
    maker = ts.Reference(Maker)
    pin = ts.Text(secret=True)
    rank = ts.Integer(guarded=True)
    made = ts.Timestamp(auto="created")

    by_count = ts.sorted_by("count")
    by_tag = ts.sorted_by("at", within="tags")
    words = ts.searchable("name", "email")
    by_size = ts.sorted_by("name", within="size", when="sold")


TYPES = [Maker, Gadget]
entity_types[:] = [it for it in entity_types if it not in TYPES]
makers, gadgets = ts.Independents(Maker), ts.Independents(Gadget)


class GadgetViewSet(EntityViewSet):
    repository = gadgets
    lists = {"sold": Gadget.by_size}


class PinViewSet(EntityViewSet):
    repository = gadgets
    fields = ["name", "pin"]
    authentication_classes = [JWTAuthentication]


class PalletViewSet(EntityViewSet):
    repository = pallets


class ClientViewSet(EntityViewSet):
    repository = clients


class Broken(JsonView):
    schema = None

    def get(self, request):
        raise RuntimeError("A private detail")


@api_view()
def plain(request):
    gadgets.get("none")


router = DefaultRouter()
router.register("clients", ClientViewSet, "clients")
described = [
    path("gadgets/", GadgetViewSet.urls()),
    path("pallets/", PalletViewSet.urls()),
    path("yards/<site>/pallets/", PalletViewSet.urls("site")),
]
urlpatterns = [
    *described,
    path("pins/", PinViewSet.urls()),
    path("", include(router.urls)),
    path("jwt/", TokenObtainPairView.as_view()),
    path("plain/", plain),
    path("broken/", Broken.as_view()),
]
