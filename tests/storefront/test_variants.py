from decimal import Decimal
from functools import partial

import pytest

from catalog.models import products
from catalog.operations import add_product, edit_product, remove_product, stage_product
from storefront.browsing import SORTS
from tablestock import transaction
from tests.storefront.wares import all_titles, cards, menu, stock_up, titles, variant, ware
from tests.support.rows import at_once


@pytest.fixture
def shirts():
    stock_up(variant("Shirt", "S"), variant("Shirt", "M"), variant("Shirt", "XL", price=7))


def test_a_group_is_one_card_under_every_sort_and_search_across_pages(visitor):
    names = [f"Shirt {n:02}" for n in range(40)]
    # IDs, prices and times all scatter each group over the whole list.
    stock_up(
        *(
            variant(name, label, price=100 * step + n, category="Clothes")
            for step, label in enumerate(("S", "M", "L"))
            for n, name in enumerate(names)
        )
    )
    for sort in SORTS:
        for more in ("", "category=Clothes", "q=shirt"):
            assert sorted(all_titles(visitor.open(f"/?sort={sort}&{more}"))) == names


def test_a_card_gives_the_lowest_price_and_its_page_the_choice(shirts, visitor):
    assert cards(visitor.open("/")) == ["Shirt From $5.00 3 choices"]
    choices = visitor.open("/products/S-Shirt/").html.select("[aria-label=Choices] a")
    assert [choice.get_text() for choice in choices] == ["S", "M", "XL $7.00"]
    cart = visitor.open(choices[2]["href"]).press("Add to cart")
    assert "Shirt (XL)" in cart.text


def test_a_search_for_one_variant_leads_to_that_one(shirts, visitor):
    page = visitor.open("/?q=xl shirt")
    assert page.html.select_one(".wares a")["href"] == "/products/XL-Shirt/"


def test_a_search_leads_to_the_same_variant_as_the_shop(shirts, visitor):
    links = {visitor.open(url).html.select_one(".wares a")["href"] for url in ("/", "/?q=shirt")}
    assert links == {"/products/S-Shirt/"}


def test_a_card_is_sold_out_only_when_all_its_variants_are(visitor):
    stock_up(*(variant("Gone", label, quantity=0) for label in "SM"))
    stock_up(variant("Left", "S", quantity=0), variant("Left", "M"))
    page = visitor.open("/")
    assert cards(page) == ["Gone $5.00 2 choices Sold out", "Left $5.00 2 choices"]
    assert page.html.select(".wares a")[1]["href"] == "/products/M-Left/"


def test_the_card_follows_edits_archiving_and_deleting(shirts, visitor):
    edit_product(products.get("XL-Shirt"), price=Decimal(1))
    assert cards(visitor.open("/")) == ["Shirt From $1.00 3 choices"]
    edit_product(products.get("XL-Shirt"), archived=True)
    assert cards(visitor.open("/")) == ["Shirt $5.00 2 choices"]
    remove_product(products.get("S-Shirt"))
    assert cards(visitor.open("/")) == ["Shirt (M) $5.00"]
    edit_product(products.get("XL-Shirt"), archived=False, group="")
    assert cards(visitor.open("/")) == ["Shirt (M) $5.00", "Shirt (XL) $1.00"]


def test_staff_make_variants_with_the_product_forms(staff):
    staff.open("/products/p%230/edit/").press("Save", name="Cap - Red", group="c", variant="Red")
    typed = {"name": "Cap - Tan", "group": "c", "variant": "Tan", "category": "Hats"}
    staff.open("/products/-/new/").press("Save", id="tan", price="8,50", stock="3", **typed)
    assert cards(staff.open("/").follow("Hats")) == ["Cap From $8.50 2 choices"]


def test_variants_added_at_once_end_as_one_card(visitor):
    adding = (partial(add_product, variant("Cap", f"{n}", price=9 - n), by="x") for n in range(6))
    assert at_once(*adding) == [None] * 6
    assert cards(visitor.open("/")) == ["Cap From $4.00 6 choices"]


def test_an_upgrade_mends_what_an_interrupted_import_left(visitor, manage):
    stock_up(ware("Mug"))
    with transaction() as writes:
        for label in "SM":
            stage_product(writes, variant("Cap", label, category="Hats"), by="test")
    assert "not up to date" in manage.refusal("upgrade_table", "--check")
    assert titles(visitor.open("/")) == ["Mug"]
    manage("upgrade_table")
    manage("upgrade_table", "--check")
    assert titles(visitor.open("/")) == ["Cap", "Mug"]
    assert menu(visitor.open("/?q=mug")) == ["All", "Hats"]


@pytest.mark.parametrize(
    ("name", "label", "title"),
    [
        ("Shirt (Blue, M)", "Blue / M", "Shirt"),
        ("Shirt - blue", "Blue", "Shirt"),
        ("Shirts", "S", "Shirts"),
        ("Blue shirt", "Blue", "Blue shirt"),
        ("XL", "XL", "XL"),
    ],
)
def test_a_title_is_the_name_less_the_variant_at_its_end(name, label, title):
    assert ware("x", name, group="g", variant=label).title == title


def test_variants_that_share_a_name_are_told_apart_in_the_order(buyer):
    stock_up(*(ware(size, "Shirt", group="shirt", variant=size) for size in ("S", "M")))
    assert titles(buyer.open("/?q=shirt")) == ["Shirt"]
    order = buyer.open("/products/M/").press("Order now")
    assert order.html.select_one(".lines tbody th").get_text() == "Shirt (M)"
