import pytest

from tablestock.testing import count_calls
from tests.support.routes import RULES, add_route_samples, address, route_names
from tests.support.routes.people import ANYONE
from tests.support.rows import all_rows

# The API takes tokens and no cookies, and tests/api has its rules.
PAGES = RULES.keys() - {"api"}


def test_every_route_has_a_stated_rule():
    assert sorted(route_names(), key=str) == sorted(RULES)


def turned_away(response):
    sent_to_sign_in = response.get("Location", "").startswith("/accounts/login/")
    # Another buyer's order is a 404, so that its existence stays private.
    return sent_to_sign_in or response.status_code in (403, 404)


def takes_the_method(response):
    # A button's address sends a GET on to its page, which has a rule of its own.
    return response.status_code != 405 and response.get("Location") != "../"


@pytest.mark.parametrize("who", sorted(ANYONE))
def test_each_route_keeps_its_rule(request, who):
    client = request.getfixturevalue(who).client
    add_route_samples()
    client.get("/accounts/login/")
    token = {"csrfmiddlewaretoken": client.cookies["csrftoken"].value}
    for name in sorted(sorted(PAGES), key=lambda name: name == "logout"):
        allowed, before = who in RULES[name][1], all_rows()
        url = f"{address(name)}?buyer=U1"
        answers = list(filter(takes_the_method, (client.get(url), client.post(url, token))))
        assert answers, name
        for answer in answers:
            assert (turned_away(answer), answer.status_code < 500) == (not allowed, True), name
        assert allowed or all_rows() == before, name


def test_signing_in_after_pressing_a_button_leads_back_to_its_page(staff):
    add_route_samples()
    page = staff.open(address("order-ship"))
    assert (page.status, page.url) == (200, address("order-detail"))
    assert "Ship order" in page.text


def test_a_wrong_method_gets_a_page(buyer):
    page = buyer.open(address("logout"))
    assert (page.status, page.response["Allow"]) == (405, "POST, OPTIONS")
    assert "nothing was done" in page.text


def test_no_route_takes_a_post_without_the_csrf_token(staff):
    assert {staff.client.post(address(name)).status_code for name in PAGES} == {403}


def test_viewing_any_page_only_reads_never_scans_and_has_the_strict_policy(staff):
    add_route_samples()
    for name in RULES:
        with count_calls() as usage:
            page = staff.open(address(name))
        assert set(usage.calls) <= {"GetItem", "BatchGetItem", "Query"}, name
        policy = page.response["Content-Security-Policy"]
        assert ("default-src 'none'" in policy, "unsafe" in policy) == (True, False)
        assert not page.html.select("script, style, [style]"), name
