import subprocess
import sys

import pytest

from api import guards
from tablestock.auth import accounts, revoke_token, tokens_of
from tablestock.testing import count_calls
from tests.support.api import Caller, stored_rows
from tests.support.commands import ROOT
from tests.support.paying import order_of
from tests.support.visitors import Visitor

STAFF = {"staff"}
PACKERS, OWNER = STAFF | {"packer"}, STAFF | {"buyer"}
MEMBERS = PACKERS | {"buyer", "other_buyer"}
ANYONE = MEMBERS | {"stranger"}


def entity(path, id, readers, writers):
    one = f"{path}{id}/"
    reading = {("GET", path): readers, ("GET", one): readers}
    return reading | {("POST", path): writers, ("PATCH", one): writers, ("DELETE", one): writers}


RULES = {
    **{("GET", path): ANYONE for path in ("", "schema/", "shop/")},
    **entity("products/", "p%231", ANYONE, STAFF),
    **entity("projects/", "P1", ANYONE, STAFF),
    **entity("users/", "U1", ANYONE, STAFF),
    **entity("users/U1/games/", "G1", ANYONE, OWNER),
    ("POST", "users/U1/memberships/"): STAFF,
    ("GET", "products/p%231/stock/"): STAFF,
    ("GET", "products/p%231/movements/"): STAFF,
    ("POST", "products/p%231/movements/"): STAFF,
    ("GET", "reports/sales/"): STAFF,
    ("GET", "orders/"): MEMBERS,
    ("POST", "orders/"): MEMBERS,
    ("GET", "orders/{}/"): PACKERS | OWNER,
    ("POST", "orders/{}/pay/"): OWNER,
    ("POST", "orders/{}/cancel/"): OWNER,
    **{("POST", f"orders/{{}}/{it}/"): PACKERS for it in ("ship", "tracking")},
    ("POST", "orders/{}/refunded/"): STAFF,
    **{("POST", f"orders/{{}}/{it}/"): STAFF for it in ("paid", "notes", "delivery", "returns")},
}


@pytest.mark.parametrize("who", sorted(ANYONE))
def test_each_endpoint_keeps_its_rule_and_never_scans(request, who):
    client, order = request.getfixturevalue(who), order_of({"p#1": 1})
    for (method, path), allowed in RULES.items():
        before = stored_rows()
        with count_calls() as usage:
            status = client.send(method, f"/api/{path.format(order.id)}").status_code
        assert (status not in (401, 403, 404), status < 500) == (who in allowed, True), path
        assert who in allowed or stored_rows() == before
        assert "Scan" not in usage.calls


def test_a_shop_for_members_answers_strangers_with_401(stranger, buyer, settings):
    settings.TABLESTOCK_REQUIRE_LOGIN = True
    replies = [stranger.send(method, f"/api/{path.format('x')}") for method, path in RULES]
    assert {(it.status_code, it["WWW-Authenticate"]) for it in replies} == {(401, "Bearer")}
    assert buyer.get("/api/products/").status_code == 200


def test_a_browser_s_session_is_no_token(staff):
    browser = Visitor(accounts.get("admin")).client
    assert browser.post("/api/projects/", {}, "application/json").status_code == 401


def test_a_revoked_token_is_refused_at_once(buyer):
    account = accounts.get("abel")
    assert buyer.get("/api/products/").status_code == 200
    revoke_token(account, tokens_of(account)[0].digest)
    assert buyer.get("/api/products/").status_code == 401


def test_callers_are_throttled_apart_at_one_write_for_a_batch(buyer, other_buyer, monkeypatch):
    monkeypatch.setattr("tablestock.auth.throttles.WINDOW", 10**10)
    monkeypatch.setattr(guards, "BATCH", 5)
    monkeypatch.setattr(guards, "FOR_ACCOUNT", 10)
    monkeypatch.setattr(guards, "FOR_STRANGERS_AT_ADDRESS", 5)
    with count_calls() as usage:
        replies = [buyer.get("/api/") for _ in range(20)]
    assert [it.status_code for it in replies] == [200] * 14 + [429] * 6
    assert int(replies[-1]["Retry-After"]) > 0
    assert len([call for call in usage.calls if call != "GetItem"]) == 3
    guesses = [Caller(token="wrong").get("/api/").status_code for _ in range(10)]
    assert (guesses, other_buyer.get("/api/").status_code) == ([401] * 9 + [429], 200)


@pytest.mark.parametrize(
    ("body", "options", "status"),
    [
        ('{"a": "%s"}' % ("x" * 2**20), {}, 413),
        ("[" * 100_000, {}, 400),
        ('{"a":' * 50 + "1" + "}" * 50, {}, 400),
        ("lines=1", {}, 400),
        ("lines=1", {"content_type": "application/x-www-form-urlencoded"}, 415),
        ("[]", {}, 400),
        ('{"lines": NaN}', {}, 400),
        ('{"\\ud800": 1}', {}, 400),
        (b"\xff\xfe\xfd", {}, 400),
        ('{"total": %s}' % ("9" * 9000), {}, 400),
    ],
    ids=lambda it: str(it)[:12],
)
def test_a_bad_body_gets_a_short_4xx_in_json(buyer, body, options, status):
    reply = buyer.post("/api/orders/", body=body, **options)
    assert (reply.status_code, len(reply.content) < 1000) == (status, True)


def test_an_unknown_route_or_method_is_answered_in_json(staff):
    for url in ("/api/nothing/", "/api/products", "/api/products/a/b/c/d/", "/api/%0A"):
        assert staff.post(url).status_code == 404
    assert staff.send("PUT", "/api/orders/").status_code == 405


PAGE = """
import sys, django; django.setup()
from django.test import Client
assert Client(HTTP_HOST="localhost").get("/").status_code == 200
print([name for name in sys.modules if name.startswith(("rest_framework", "drf_"))])
"""


@pytest.mark.slow
def test_a_page_is_served_without_importing_drf():
    done = subprocess.run([sys.executable, "-c", PAGE], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr
