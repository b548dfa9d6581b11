import threading
from datetime import UTC, datetime
from decimal import Decimal
from functools import partial

import pytest

from benchmarks.support.rounds import calls_in_a_row
from catalog import stock
from catalog.cards import variants_in
from catalog.models import products
from catalog.operations import add_product, add_variant, edit_product, remove_product, stage_product
from storefront.queries import SORTS
from tablestock import transaction
from tests.storefront.wares import all_titles, cards, menu, stock_up, titles, variant, ware
from tests.support.rows import at_once, tamper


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
    assert [" ".join(choice.text.split()) for choice in choices] == ["S", "M", "XL $7.00"]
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


def target(page):
    return page.html.select_one(".wares a")["href"]


def choices(page):
    return [choice.bdi.get_text() for choice in page.html.select("[aria-label=Choices] a")]


@pytest.mark.parametrize("query", ["", "q=linen", "category=Sale", "category=Shirts", "sort=price"])
def test_a_card_shows_what_can_be_bought_in_each_of_its_categories(visitor, query):
    stock_up(
        variant("Linen", "XS", price=5, quantity=0),
        variant("Linen", "S", price=10, quantity=0, category="Sale"),
        variant("Linen", "M", price=30, category="Shirts"),
    )
    page = visitor.open(f"/?{query}")
    assert (cards(page), target(page)) == (["Linen $30.00 3 choices"], "/products/M-Linen/")
    assert menu(page) == ["All", "Sale", "Shirts"]


def test_in_a_category_a_card_leads_to_a_variant_of_that_category(visitor):
    stock_up(variant("Cap", "S", category="Kids"), variant("Cap", "L", price=8, category="Hats"))
    shown = [cards(visitor.open(f"/?category={name}")) for name in ("Kids", "Hats")]
    assert shown == [["Cap From $5.00 2 choices"], ["Cap $8.00 2 choices"]]
    edit_product(products.get("L-Cap"), category="Kids")
    assert (menu(page := visitor.open("/?category=Kids")), titles(page)) == (
        ["All", "Kids"],
        ["Cap"],
    )


def test_cards_are_sorted_by_the_price_that_they_show(visitor):
    stock_up(variant("Cap", "S", quantity=0), variant("Cap", "M", price=30), ware("Mug", price=20))
    assert titles(visitor.open("/?sort=price")) == ["Mug", "Cap"]


@pytest.mark.parametrize("opens_at", [None, datetime(2999, 1, 1, tzinfo=UTC)])
def test_a_card_passes_over_a_drop_that_is_sold_out_or_not_open(visitor, opens_at):
    stock_up(variant("Cap", "S", quantity=5 if opens_at else 0), variant("Cap", "M", price=7))
    stock.start_drop(products.get("S-Cap"), opens_at=opens_at)
    page = visitor.open("/")
    assert (cards(page), target(page)) == (["Cap $7.00 2 choices"], "/products/M-Cap/")


def test_a_card_finds_the_stock_of_a_group_of_any_size(visitor):
    stock_up(*(variant("Big", f"{n}", price=1 + n, quantity=int(n > 105)) for n in range(110)))
    stock_up(*(variant("Gone", f"{n}", quantity=0) for n in range(60)))
    expected = ["Big From $107.00 100+ choices", "Gone $5.00 60 choices Sold out"]
    assert cards(visitor.open("/")) == expected


@pytest.mark.parametrize(
    ("names", "title"), [(("Cap Red", "Cap Tan"), "Cap"), (("Simply Red",) * 2, "Simply Red")]
)
def test_a_group_s_title_loses_a_last_word_only_if_it_is_the_label(visitor, names, title):
    labels = zip(names, ("Red", "Tan"), strict=True)
    stock_up(*(ware(label, name, group="g", variant=label) for name, label in labels))
    assert titles(visitor.open("/")) == [visitor.open("/products/Tan/").html.h1.text] == [title]


def test_choices_past_one_page_are_on_the_next(shirts, visitor, monkeypatch):
    monkeypatch.setattr("catalog.queries.MAX_CHOICES", 2)
    page = visitor.open("/products/S-Shirt/")
    assert (choices(page), choices(page.follow("Next"))) == (["S", "M"], ["XL"])


def test_staff_add_variants_to_a_plain_product(staff):
    edit_product(products.get("p#0"), category="Hats", description="Warm")
    page = staff.open("/products/p%230/").follow("Add a variant")
    assert page.press("Add the variant", own_label="s", variant="S").status == 400
    page = page.press("Add the variant", own_label="S", variant="A+", quantity=4)
    page.press("Add the variant", variant="A-", price="12")
    assert cards(staff.open("/?category=Hats")) == ["Product 0 From $9.99 3 choices"]
    added = [(str(it), it.quantity, it.description) for it in variants_in("p#0")]
    assert added[1:] == [("Product 0 (A+)", 4, "Warm"), ("Product 0 (A-)", 0, "Warm")]


def test_no_form_gives_a_group_two_equal_labels(shirts, staff):
    typed = {"id": "x", "name": "x", "group": "Shirt"}
    refusals = [
        staff.open("/products/S-Shirt/variants/").press("Add the variant", variant="xl"),
        staff.open("/products/S-Shirt/edit/").press("Save", variant="X L"),
        staff.open("/products/-/new/").press("Save", variant="XL", **typed),
    ]
    edit_product(products.get("M-Shirt"), archived=True)
    edit_product(products.get("M-Shirt"), variant="XL")
    refusals.append(staff.open("/products/M-Shirt/").press("Restore"))
    assert all("already has a variant “XL”" in page.text for page in refusals)
    assert [it.variant for it in variants_in("Shirt")] == ["S", "XL"]


def test_of_edits_that_give_one_label_at_once_one_is_stored(shirts, monkeypatch):
    both_checked = threading.Barrier(2)

    def read_and_wait(group):
        found = variants_in(group)
        if "L" not in (variant.variant for variant in found):
            both_checked.wait(30)
        return found

    monkeypatch.setattr("catalog.labels.variants_in", read_and_wait)
    edits = (partial(edit_product, it, variant="L") for it in variants_in("Shirt")[:2])
    assert sorted(type(it).__name__ for it in at_once(*edits)) == ["Invalid", "Product"]
    assert [it.variant for it in variants_in("Shirt")].count("L") == 1


def test_of_those_who_add_one_variant_at_once_one_does(shirts):
    at_once(*[partial(add_variant, products.get("S-Shirt"), by="test", variant="L")] * 4)
    assert [it.variant for it in variants_in("Shirt")] == ["S", "M", "XL", "L"]


def test_staff_choose_the_order_and_a_stale_page_undoes_nothing(shirts, staff):
    page = staff.open("/products/S-Shirt/variants/")
    saved = page.press("Save the order", place_3=1)
    assert page.press("Save the order", place_1=2).status == 409
    saved.press("Add the variant", variant="XS")
    assert choices(staff.open("/products/M-Shirt/")) == ["XL", "S", "M", "XS"]


@pytest.mark.parametrize(("killed", "other"), [("S", "M"), ("M", "S")])
def test_a_variant_whose_delete_was_killed_stops_nothing(shirts, visitor, manage, killed, other):
    tamper(products.get(f"{killed}-Shirt"), ts_deleting=True)
    assert target(visitor.open("/")) == f"/products/{other}-Shirt/"
    edit_product(products.get("XL-Shirt"), price=Decimal(1))
    assert cards(visitor.open("/")) == ["Shirt From $1.00 2 choices"]
    assert choices(visitor.open("/products/XL-Shirt/")) == [other, "XL"]
    assert manage("upgrade_table").returncode == 0


@pytest.mark.parametrize("url", ["/", "/?q=cap"])
def test_the_drops_among_a_page_s_variants_are_read_side_by_side(staff, url):
    stock_up(*(variant(f"Cap {n}", label) for n in range(4) for label in "SM"))
    for n in range(4):
        stock.start_drop(products.get(f"S-Cap {n}"))
    staff.open(url)
    with calls_in_a_row() as count:
        assert staff.open(url).status == 200
    assert count.longest == 4
