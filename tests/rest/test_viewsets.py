import re
from functools import partial

import pytest
from django.contrib.auth import get_user_model
from django.test import Client
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema

from accounts.operations import open_account
from tablestock import Unavailable
from tablestock.auth import accounts, set_group
from tablestock.testing import count_calls
from tablestock.web import permission_for
from tests.rest.site import Gadget, GadgetViewSet, Maker, described, gadgets, makers
from tests.support.api import Caller, caller, statuses
from tests.support.commands import ROOT
from tests.support.rows import at_once
from tests.web.depot import FULL, ROWS, pallets, put_pallet, row_of

EVERYTHING = {
    "id": "g",
    "name": " Zoë ",
    "code": "c",
    "colour": "red",
    "email": "a@example.com",
    "count": 3,
    "price": "9.90",
    "exact": "0.12345678901234567890123",
    "weight": 0.1,
    "sold": True,
    "size": 2,
    "day": "2030-01-31",
    "at": "2030-01-31T14:00:00+00:00",
    "tags": ["b", "a"],
    "blob": "/wA=",
    "names": ["a", "b"],
    "sizes": [1, 2.5],
    "blobs": ["AA=="],
    "detail": {"a": [1.5, None, {"$SS": ["x"]}]},
    "steps": [{}, "x"],
    "extra": False,
    "plain": 1.5,
    "maker": "m",
}
JUNK = [None, True, -1, 1.5, 10**60, "", "x" * 300, "\x00", [], [[]], [1, "a"], {"$N": []}, {"": 1}]


@pytest.fixture
def gadget(staff):
    makers.create(Maker(id="m"))
    return staff.make("/gadgets/", EVERYTHING)


def test_every_kind_of_attribute_comes_back_as_it_was_sent(staff, gadget):
    assert staff.get("/gadgets/g/").json() == EVERYTHING | {"rank": 0, "made": gadget["made"]}
    assert staff.send("PUT", "/gadgets/g/", gadget, etag="*").json() == gadget
    assert staff.make("/gadgets/", {"id": "h", "name": "Bare"})["colour"] == "red"


def test_any_value_is_stored_or_refused_by_its_field_s_name(staff, gadget):
    for name in EVERYTHING.keys() - {"maker"}:
        for value in JUNK:
            serializer = GadgetViewSet.serializer_class(
                gadgets.get("g"), {name: value}, partial=True
            )
            if serializer.is_valid():
                serializer.save()
            assert serializer.errors.keys() <= {name}
    assert staff.patch("/gadgets/g/", {"extra": False}).json()["extra"] is False
    assert staff.patch("/gadgets/g/", {"extra": 0}).json()["extra"] is not False
    assert staff.patch("/gadgets/g/", {"count": "3"}).json()["detail"] == (
        "count takes a whole number."
    )


def test_a_secret_never_goes_out_and_guarded_or_automatic_values_never_come_in(staff, gadget):
    for values in ({"rank": 5}, {"made": "2000-01-01T00:00:00Z"}, {"pin": "1"}, {"version": 9}):
        new = {"id": "h", "name": "H"} | values
        for reply in (staff.patch("/gadgets/g/", values), staff.post("/gadgets/", new)):
            assert (reply.status_code, reply.json()["fields"].keys()) == (400, values.keys())


def test_simplejwt_signs_in_with_its_default_settings(gadget):
    get_user_model().objects.create_superuser("kim", password="correct horse")
    pair = Caller().make("/jwt/", {"username": "kim", "password": "correct horse"})
    kim = Caller(token=pair["access"])
    replies = [kim.patch("/pins/g/", {"pin": "4711"}), kim.get("/pins/")]
    replies.append(kim.send("DELETE", "/pins/g/", etag='"old"'))
    assert (statuses(replies), gadgets.get("g").pin) == ([200, 200, 412], "4711")
    assert not any('"pin"' in reply.content.decode() for reply in replies)
    # It shows no count, so its index must not tell of that.
    assert kim.get("/pins/?count__gte=3").status_code == 400


def test_it_is_closed_but_for_django_s_permissions(gadget):
    group = set_group("changers", [permission_for(Gadget, "change")])
    changer = Caller(accounts.update(open_account("lee", None), groups=[group.id]))
    makers.create(Maker(id="unseen"))
    assert [it.get("/gadgets/").status_code for it in (Caller(), caller("kim"))] == [401, 403]
    assert changer.patch("/gadgets/g/", {"name": "New", "maker": "m"}).status_code == 200
    assert statuses([changer.delete("/gadgets/g/"), changer.post("/gadgets/", {})]) == [403, 403]
    hidden, missing = (changer.patch("/gadgets/g/", {"maker": it}) for it in ("unseen", "none"))
    assert (hidden.status_code, hidden.json()) == (400, missing.json())


def test_a_query_is_answered_by_its_index_or_refused(staff, gadget):
    later = {"at": "2030-02-01T00:00:00Z", "tags": ["a"], "size": 2}
    staff.make("/gadgets/", {"id": "h", "name": "H", "count": 1} | later)
    answers = {
        "ordering=-id": ["h", "g"],
        "ordering=count": ["h", "g"],
        "count__gte=2": ["g"],
        "tags=a&ordering=-at": ["h", "g"],
        "tags=a&at__lte=2030-01-31": ["g"],
        "maker=m": ["g"],
        "code=c": ["g"],
        "code=x": [],
        "list=sold&size=2&name__startswith=zo": ["g"],
    }
    refused = ["size=2", "name=H", "ordering=name", "maker=", "maker=m&ordering=count", "page=2"]
    refused += ["count__gte=x", "code=c&code=d", "cursor=x", "page_size=0", "list=x", "ordering="]
    with count_calls() as usage:
        assert {it: staff.listed(f"/gadgets/?page_size=1&{it}") for it in answers} == answers
        assert {it: staff.get(f"/gadgets/?{it}").status_code for it in refused} == dict.fromkeys(
            refused, 400
        )
    assert "Scan" not in usage.calls


def test_an_etag_of_a_deleted_entity_does_not_fit_the_next_with_its_id(staff):
    first = staff.post("/gadgets/", {"id": "g", "name": "A"}, key="k")
    staff.delete("/gadgets/g/")
    assert staff.post("/gadgets/", {"id": "g", "name": "A"}, key="k").status_code == 409
    second = staff.post("/gadgets/", {"id": "g", "name": "A"})
    change = partial(staff.send, "PATCH", "/gadgets/g/", {"name": "B"})
    assert change(etag=first["ETag"]).status_code == 412
    assert change(etag=f'"other", W/{second["ETag"]}').status_code == 200


def test_one_key_creates_one_entity_with_a_unique_value(staff):
    send = partial(staff.post, "/gadgets/", {"id": "g", "name": "A", "code": "c"})
    assert statuses(at_once(*[partial(send, key="k")] * 8)) == [201] * 8
    assert send(key="another").status_code == 409


@pytest.mark.parametrize("kind", ROWS)
def test_sending_back_another_program_s_row_leaves_no_mark(staff, kind):
    item, url = put_pallet("a/b", **ROWS[kind]), "/pallets/york/1/a~2Fb/"
    assert staff.patch(url, staff.get(url).json() | {"label": "New"}).status_code == 200
    assert row_of(pallets.get("york", 1, "a/b")) == item | {"Label": {"S": "New"}}


def test_another_program_s_rows_are_listed_by_their_keys_and_indexes(staff):
    put_pallet("a", **FULL)
    made = staff.post("/yards/york/pallets/", {"bay": 2, "slot": "b"}, key="k")
    assert staff.get(made["Location"]).json()["site"] == "york"
    assert row_of(pallets.get("york", 2, "b")).keys() == {"Site", "Bay#Slot"}
    assert staff.listed("/yards/york/pallets/?ordering=-bay", "slot") == ["b", "a"]
    assert staff.listed("/pallets/?site=york&bay=2", "slot") == ["b"]
    assert staff.listed("/pallets/?client=acme&arrived__lte=2030-01-31", "slot") == ["a"]
    assert staff.get("/pallets/").status_code == 400
    assert staff.get("/pallets/york/one/a/").status_code == 404


def test_of_twenty_changes_to_a_row_with_no_version_one_wins(staff):
    put_pallet("a", **FULL)
    url = "/pallets/york/1/a/"
    change = partial(staff.send, "PATCH", url, etag=staff.get(url)["ETag"])
    replies = at_once(
        *(partial(change, {"label" if n % 2 else "price": str(n)}) for n in range(20))
    )
    assert statuses(replies) == [200] + [412] * 19


def test_drf_s_own_router_serves_a_viewset(staff):
    made = staff.post("/clients/", {"client": "a.b/c", "name": "A"})
    assert staff.patch(made["Location"], {"name": "B"}).json() == {"client": "a.b/c", "name": "B"}


def test_a_plain_drf_view_gets_the_table_s_errors_as_json(staff):
    assert staff.get("/plain/").json()["detail"] == "That gadget does not exist."


def test_a_table_that_is_down_is_a_503_and_a_bug_a_500(staff, monkeypatch, caplog):
    def down(*_):
        raise Unavailable("The table did not answer.")

    monkeypatch.setattr(gadgets, "get_or_none", down)
    reply = staff.get("/gadgets/g/")
    assert (reply.status_code, reply["Retry-After"]) == (503, "2")
    reply = Client(raise_request_exception=False).get("/broken/")
    assert (reply.json()["status"], b"private" in reply.content) == (500, False)
    assert "A private detail" in caplog.text


def test_a_large_body_is_refused_with_no_middleware(staff, settings):
    settings.MIDDLEWARE = []
    assert staff.post("/gadgets/", {"name": "x" * 2**20}).status_code == 413


def test_the_schema_has_types_limits_and_filters():
    schema = SchemaGenerator(patterns=described).get_schema(public=True)
    validate_schema(schema)
    sent = schema["components"]["schemas"]["PatchedGadgetRequest"]["properties"]
    assert sent.keys() == EVERYTHING.keys() - {"id"}
    assert sent["name"] == {"type": "string", "minLength": 1, "maxLength": 10}
    asked = {it["name"] for it in schema["paths"]["/pallets/"]["get"]["parameters"]}
    assert asked >= {"site", "bay__gte", "client", "arrived__lte", "ordering", "cursor"}


def test_the_manual_s_examples_work(settings):
    names, text = {}, (ROOT / "docs/backend/rest.md").read_text()
    exec("".join(re.findall(r"```python\n(.*?)```", text, re.S)), names)
    settings.ROOT_URLCONF = tuple(names["urlpatterns"])
    schema = SchemaGenerator(patterns=names["urlpatterns"]).get_schema(public=True)
    listing = schema["paths"]["/chores/"]["get"]
    assert {"search", "due__lte", "list"} < {it["name"] for it in listing["parameters"]}
    kim, lee = caller("kim"), caller("lee")
    kim.make("/chores/", {"name": "Wash up", "due": "2030-01-02", "done": True})
    kim.make("/chores/", {"name": "Water plants"})
    assert kim.listed("/planned/?ordering=-due", "planned") == [True, False]
    assert kim.listed("/chores/?list=open", "name") == ["Water plants"]
    assert (lee.listed("/chores/?search=wa"), Caller().get("/chores/").status_code) == ([], 401)
