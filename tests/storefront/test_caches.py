"""Who may be shown what is a few seconds old, and what that saves."""

import pytest

from catalog import stock
from catalog.caches import Cache
from catalog.models import products
from catalog.operations import edit_product
from storefront.pictures import set_picture
from tablestock.testing import count_calls
from tests.storefront.wares import sources, titles, upload
from tests.support.stock import buy
from tests.support.visitors import Visitor


@pytest.fixture(autouse=True)
def long_lived(table, monkeypatch):
    monkeypatch.setattr("catalog.caches.MAX_AGE", 3600)


def test_a_new_visitor_s_first_page_and_its_pictures_cost_a_warm_server_nothing(shop):
    def visit():
        page = Visitor().open("/")
        return [page.visitor.client.get(source).status_code for source in sources(page)]

    set_picture("p#0", upload())
    visit()
    with count_calls() as usage:
        assert (visit(), usage.calls) == ([200], [])


def test_a_picture_is_the_same_for_everyone_and_reads_no_session(buyer):
    set_picture("p#0", upload())
    source = sources(buyer.open("/"))[0]
    with count_calls() as usage:
        answer = buyer.client.get(source)
    assert (answer.get("Vary"), usage.calls) == (None, ["GetItem"])


def test_a_members_only_shop_keeps_a_cached_picture_from_strangers(buyer, stranger, settings):
    settings.TABLESTOCK_REQUIRE_LOGIN = True
    set_picture("p#0", upload())
    source = sources(buyer.open("/"))[0]
    assert buyer.client.get(source)["Cache-Control"].startswith("private")
    assert stranger.client.get(source).status_code == 302


def test_only_strangers_who_sent_no_form_see_an_older_page(stranger, buyer, staff, monkeypatch):
    writer = Visitor()
    writer.open("/products/p%231/").press("Add to cart")
    stranger.open("/")
    edit_product(products.get("p#0"), name="A new name")
    firsts = [titles(who.open("/"))[0] for who in (stranger, writer, buyer, staff)]
    assert firsts == ["Product 0", "A new name", "A new name", "A new name"]
    monkeypatch.setattr("catalog.caches.MAX_AGE", 0)
    assert titles(stranger.open("/"))[0] == "A new name"


def test_a_drop_s_units_may_be_old_but_not_for_staff_or_whoever_ordered(buyer, other_buyer, staff):
    url = "/products/p%230/"
    stock.start_drop(products.get("p#0"))
    buyer.open(url).press("Order now", quantity=2)
    left = [
        who.open(url).html.select_one(".figure .badge").text.strip()
        for who in (other_buyer, buyer, staff)
    ]
    assert left == ["10 left", "8 left", "8 left"]
    buy("p#0", 8)
    refusal = other_buyer.open(url).press("Order now")
    assert (refusal.status, "sold out" in refusal.text) == (409, True)


def test_a_full_cache_lets_go_of_what_was_unused_longest():
    cache, reads = Cache(5, len), []
    for key in ("aa", "bb", "aa", "cc", "aa", "bb", "too large", "too large"):
        assert cache.get(key, lambda key=key: reads.append(key) or key) == key
    assert reads == ["aa", "bb", "cc", "bb", "too large", "too large"]
