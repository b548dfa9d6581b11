"""What a DRF developer writes from habit either works, or is refused with what to write instead."""

from functools import partial
from itertools import count

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.urls import path
from drf_spectacular.generators import SchemaGenerator
from rest_framework import filters, pagination, permissions, renderers, serializers
from rest_framework.decorators import action
from rest_framework.response import Response

from tablestock.auth import accounts, set_group
from tablestock.rest import EntitySerializer, EntityViewSet
from tablestock.web import Access, permission_for
from tests.rest.site import Gadget, Maker, gadgets, makers
from tests.support.api import Caller, caller, statuses
from tests.support.rows import at_once
from tests.web.depot import clients

ONE = "/it/g/"


@pytest.fixture
def mount(settings):
    makers.create(Maker(id="m"))
    gadgets.create(Gadget(id="g", name="Lamp", email="a@example.com", pin="1234", maker="m"))

    def mount(**members):
        viewset = type("ItViewSet", (EntityViewSet,), {"repository": gadgets, **members})
        settings.ROOT_URLCONF = (path("it/", viewset.urls()),)

    return mount


def serializer(entity=Gadget, declared={}, **meta):  # noqa: B006
    members = {"Meta": type("Meta", (), {"entity": entity, **meta}), **declared}
    return type("Own", (EntitySerializer,), members)


@pytest.mark.parametrize(
    ("option", "value", "advice"),
    [
        ("queryset", gadgets.all(), "Set repository"),
        ("get_queryset", lambda self: [], "entity_is_visible"),
        ("filter_backends", [filters.SearchFilter], "indexes"),
        ("lookup_field", "code", "filter"),
        ("pagination_class", pagination.PageNumberPagination, "ListingPagination"),
        ("pagination_class", None, "ListingPagination"),
        ("ordering", ["-name"], "one attribute"),
        ("serializer_class", serializers.ModelSerializer, "EntitySerializer"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_an_option_that_needs_sql_is_refused_and_not_ignored(option, value, advice):
    with pytest.raises(TypeError, match=advice):
        type("ItViewSet", (EntityViewSet,), {"repository": gadgets, option: value})


def test_model_permissions_are_refused_with_advice(mount, staff):
    mount(permission_classes=[permissions.DjangoModelPermissionsOrAnonReadOnly])
    with pytest.raises(ImproperlyConfigured, match="by itself"):
        staff.get(ONE)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"model": Gadget}, "takes entity"),
        ({"exclude": ["emial"]}, "no attribute 'emial'"),
        ({"declared": {"by": serializers.ReadOnlyField(source="maker.id")}}, "is an ID"),
        ({"declared": {"maker": serializer(Maker)()}}, "read_only=True"),
        ({"declared": {"hint": serializers.ReadOnlyField(source="pin")}}, "neither shown"),
    ],
)
def test_a_serializer_that_cannot_work_says_why(options, advice):
    with pytest.raises(TypeError, match=advice):
        serializer(**options)().get_fields()


def test_a_value_that_is_no_attribute_says_where_to_take_it_out():
    own = serializer(declared={"agree": serializers.BooleanField(write_only=True)})
    form = own(data={"id": "h", "name": "Fan", "agree": True})
    form.is_valid(raise_exception=True)
    with pytest.raises(TypeError, match=r"Own\.validate"):
        form.save()


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": ["email"]},
        {"fields": "__all__", "extra_kwargs": {"email": {"write_only": True}}},
        {"fields": ["name"], "declared": {"pin": serializers.CharField()}},
        {"declared": {"email": serializers.SerializerMethodField(), "get_email": lambda *_: "…"}},
    ],
)
def test_what_a_serializer_hides_is_neither_shown_nor_searched(mount, staff, options):
    mount(serializer_class=serializer(**options))
    shown = staff.get(ONE).json()
    assert shown["name"] == "Lamp"
    assert not {"a@example.com", "1234"} & {*map(str, shown.values())}
    assert staff.get("/it/?search=example").status_code == 400


def test_a_renamed_part_of_the_key_is_set_only_on_create(mount, staff):
    declared = {"slug": serializers.CharField(source="id")}
    mount(serializer_class=serializer(fields=["name"], exclude=["id"], declared=declared))
    assert staff.make("/it/", {"slug": "h", "name": "Fan"}) == {"slug": "h", "name": "Fan"}
    assert staff.patch(ONE, {"slug": "i"}).json()["fields"] == {"slug": "slug cannot be set."}


def test_a_nested_target_is_shown_only_to_those_who_may_see_it(mount, staff):
    declared = {"maker": serializer(Maker)(read_only=True)}
    mount(serializer_class=serializer(fields=["name"], declared=declared))
    group = set_group("readers", [permission_for(Gadget, "view")])
    caller("kim")
    reader = Caller(accounts.update(accounts.get("kim"), groups=[group.id]))
    assert [it.get(ONE).json()["maker"] for it in (staff, reader)] == [{"id": "m"}, None]
    assert staff.make("/it/", {"id": "h", "name": "Fan"})["maker"] is None


def test_actions_work_as_drf_s_manual_writes_them(mount, staff):
    @action(["post"], detail=True)
    def echo(self, request, pk=None):
        return Response([pk, self.get_object().name])

    @action(detail=False)
    def names(self, request):
        return Response([it.name for it in self.filter_queryset(self.get_queryset())])

    mount(echo=echo, names=names)
    assert staff.make(f"{ONE}echo/") == ["g", "Lamp"]
    assert staff.get("/it/names/?search=lamp").json() == ["Lamp"]


def test_the_browsable_api_shows_a_list(mount, staff):
    mount(renderer_classes=[renderers.BrowsableAPIRenderer, renderers.JSONRenderer])
    browsable = renderers.BrowsableAPIRenderer()
    view = staff.get("/it/?format=json").renderer_context["view"]
    assert browsable.get_filter_form({"results": []}, view, view.request) is None


def test_if_match_star_writes_over_a_change_that_gets_in_between(mount, staff):
    others = [partial(gadgets.update, count=7)]

    def perform_update(self, serializer):
        while others:
            others.pop()(serializer.instance)
        serializer.save()

    mount(perform_update=perform_update)
    saved = staff.send("PATCH", ONE, {"name": "Fan"}, etag="*").json()
    assert (saved["name"], saved["count"]) == ("Fan", 7)


def test_one_key_creates_one_entity_when_the_view_chooses_its_id(mount, staff):
    ids = count()
    mount(
        repository=makers,
        read_only_fields=["id"],
        perform_create=lambda self, serializer: serializer.save(id=f"n{next(ids)}"),
    )
    replies = at_once(*[partial(staff.post, "/it/", {}, key="k")] * 8)
    assert statuses(replies) == [201] * 8
    assert {it.json()["id"] for it in replies} == {it.id for it in makers.scan()} - {"m"}
    assert len(list(makers.scan())) == 2


def test_a_new_key_does_not_pass_off_an_existing_row_as_created(mount, staff):
    mount(repository=clients)
    body = dict.fromkeys(clients.entity_type.key.parts, "7")
    staff.make("/it/", body, key="first")
    assert staff.post("/it/", body, key="second").status_code == 409


def test_a_taken_id_does_not_name_the_hidden_entity_that_has_it(mount, staff):
    class Hidden(Access):
        entity_type = Gadget

        def entity_is_visible(self, request, entity):
            return False

    mount()
    reply = staff.post("/it/", {"id": "g", "name": "Fan"})
    assert (reply.status_code, "Lamp" in reply.content.decode()) == (409, False)


def test_two_viewsets_of_one_entity_have_a_schema_each():
    patterns = [
        path(f"{name}/", type(name, (EntityViewSet,), {"repository": gadgets, **only}).urls())
        for name, only in [("Full", {}), ("Brief", {"fields": ["name"]})]
    ]
    schemas = SchemaGenerator(patterns=patterns).get_schema(public=True)["components"]["schemas"]
    assert list(schemas["Brief"]["properties"]) == ["id", "name"]
    assert "price" in schemas["Full"]["properties"]
