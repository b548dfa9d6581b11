import pytest

from catalog.models import products
from catalog.operations import edit_product, remove_product
from catalog.shop import shop_settings
from orders.operations import place_order
from orders.wants import Want
from storefront.queries import SORTS
from tablestock.testing import count_calls
from tests.storefront.wares import all_titles, cards, menu, stock_up, titles, variant, ware
from tests.support.rows import all_rows, put_own_row


@pytest.fixture
def kitchen():
    stock_up(ware("1", "Éclair tin", 12, category="Baking"))
    stock_up(ware("2", "apron", 100, category="Cloth", sku="AP-778"))
    stock_up(ware("3", "Blue Ceramic Mug", 9, category="Tea & coffee"))
    stock_up(ware("4", "Zinc mug", "2.50", category="Tea & coffee"))


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Name", ["apron", "Blue Ceramic Mug", "Éclair tin", "Zinc mug"]),
        ("Lowest price", ["Zinc mug", "Blue Ceramic Mug", "Éclair tin", "apron"]),
        ("Highest price", ["apron", "Éclair tin", "Blue Ceramic Mug", "Zinc mug"]),
        ("Newest", ["Zinc mug", "Blue Ceramic Mug", "apron", "Éclair tin"]),
    ],
)
def test_each_sort_holds_in_the_shop_a_category_and_a_search(kitchen, visitor, label, expected):
    page = visitor.open("/").follow(label)
    mugs = [name for name in expected if "mug" in name.lower()]
    assert titles(page) == expected
    assert titles(page.follow("Tea & coffee")) == mugs
    assert titles(visitor.open("/?q=mug").follow(label)) == mugs


@pytest.mark.parametrize("path", ["/", "/products/"])
@pytest.mark.parametrize(
    ("query", "name"),
    [("mug blu", "Blue Ceramic Mug"), ("ECLAIR", "Éclair tin"), ("ap778", "apron")],
)
def test_search_finds_the_starts_of_words_and_skus(kitchen, visitor, path, query, name):
    text = visitor.open(f"{path}?q={query}").text
    assert (name in text, "Zinc" in text) == (True, False)


def test_a_search_can_be_narrowed_to_a_category(kitchen, visitor):
    stock_up(ware("5", "Mug cake tin", category="Baking"))
    assert titles(visitor.open("/?q=mug").follow("Baking")) == ["Mug cake tin"]


def test_where_the_index_finds_nothing_the_list_is_read(kitchen, visitor):
    assert titles(visitor.open("/?q=ramic")) == ["Blue Ceramic Mug"]
    assert "Nothing matches “ <q> ”" in visitor.open("/?q=<q>").text


def test_a_large_shop_says_at_once_that_nothing_matches(kitchen, visitor, monkeypatch):
    monkeypatch.setattr("storefront.queries.ROWS_SEARCHED", 2)
    page = visitor.open("/?q=ramic")
    assert "Nothing matches “ ramic ”" in page.text
    assert titles(page.follow("Keep looking, inside words too")) == ["Blue Ceramic Mug"]


def test_a_search_for_a_category_s_name_leads_to_it(kitchen, visitor):
    link = visitor.open("/?q=COFFEE").html.select_one(".named a")
    assert titles(visitor.open("/" + link["href"])) == ["Blue Ceramic Mug", "Zinc mug"]


def test_the_menu_has_the_categories_that_hold_something(kitchen, visitor):
    edit_product(products.get("1"), category="Tins")
    remove_product(products.get("2"))
    edit_product(products.get("3"), archived=True)
    assert menu(visitor.open("/?category=Tins")) == ["All", "Tea & coffee", "Tins"]


def test_archived_products_never_empty_the_storefront(visitor):
    stock_up(*(ware(f"a{n}", f"A mug {n}", archived=True) for n in range(600)), ware("z", "Z mug"))
    for query in ("q=mug", *(f"sort={sort}" for sort in SORTS)):
        assert titles(visitor.open(f"/?{query}")) == ["Z mug"]


def test_a_page_is_two_calls_and_one_more_where_cards_need_their_siblings(visitor):
    stock_up(*(ware(f"Mug {n}", category="Mugs") for n in range(120)))
    shop_settings()

    def most_calls():
        counts = []
        for query in (
            "q=mug",
            "category=Mugs",
            "q=mug&category=None",
            *map("sort={}".format, SORTS),
        ):
            with count_calls() as usage:
                visitor.open(f"/?{query}")
            counts.append(len(usage.calls))
        return max(counts)

    assert most_calls() == 2
    stock_up(*(variant(f"A{n}", f"{m}", quantity=m) for n in range(24) for m in range(7)))
    assert most_calls() == 3


def test_a_sale_rewrites_none_of_a_product_s_entries(shop):
    stock_up(variant("Shirt", "S", quantity=1, category="Clothes", sku="S1"))

    def entries():
        return [row for row in all_rows() if row.get("ts_pk") == {"S": "PRODUCT#S-Shirt"}]

    before = entries()
    place_order("U1", [Want("S-Shirt", 1)])
    assert (entries(), len(before) > 8) == (before, True)


def test_a_card_says_what_can_be_had(visitor):
    stock_up(ware("A"), ware("B", quantity=2), ware("C", quantity=0), ware("D", price=None))
    expected = ["A $5.00", "B $5.00 Only 2 left", "C $5.00 Sold out", "D Not on sale"]
    assert cards(visitor.open("/")) == expected


def test_rows_that_another_program_wrote_are_shown_page_by_page(visitor):
    ids = [f"{n:02}" for n in range(30)]
    for id in ids:
        put_own_row("PRODUCT", id)
    assert all_titles(visitor.open("/")) == ids
    assert titles(visitor.open("/?q=29")) == ["29"]


@pytest.mark.parametrize("query", ["sort=x", "q=%00", "q=%21", "category=" + "茶" * 1000])
def test_odd_parameters_still_give_the_page(kitchen, visitor, query):
    assert visitor.open(f"/?{query}").status == 200


@pytest.mark.parametrize("cursor", ["x", "~x"])
def test_a_damaged_cursor_is_refused(kitchen, visitor, cursor):
    assert visitor.open(f"/?cursor={cursor}").status == 400


def test_staff_s_search_finds_archived_products_and_nobody_else_s_does(staff, stranger):
    stock_up(ware("new", "Mug"), *(ware(f"old{n}", f"Mug {n}", archived=True) for n in range(30)))
    page = staff.open("/products/?q=mug")
    assert len(page.html.select("tbody tr")) == 1 + 25
    assert len(page.follow("All archived matches").follow("Next").html.select("tbody tr")) == 5
    for url in ("/products/?q=mug", "/products/?q=mug&archived=1"):
        assert "old" not in stranger.open(url).text


def test_categories_past_the_menu_are_on_a_page_of_all(visitor, monkeypatch):
    monkeypatch.setattr("storefront.views.home.MAX_IN_MENU", 2)
    stock_up(*(ware(name, category=name) for name in "ABCD"))
    everything = visitor.open("/?category=A").follow("All 4 categories")
    assert (menu(everything), titles(everything.follow("D"))) == (list("ABCD"), ["D"])


def test_categories_that_the_row_cannot_hold_are_said_to_be_left_out(visitor, monkeypatch, manage):
    monkeypatch.setattr("catalog.cards.CATEGORY_ROOM", 10)
    stock_up(*(ware(name, category=name) for name in "ABC"))
    page = visitor.open("/categories/")
    assert (menu(page), "more categories than" in page.text) == (["A", "B"], True)
    remove_product(products.get("A"))
    manage("upgrade_table")
    page = visitor.open("/categories/")
    assert (menu(page), "more categories than" in page.text) == (["B", "C"], False)


def test_the_menu_s_links_repeat_nothing_that_the_page_did_not_understand(kitchen, visitor):
    page = visitor.open("/?q=mug&sort=price&tracking=" + "x" * 5000)
    assert page.links("Baking") == ["?q=mug&sort=price&category=Baking"]
    refusal = visitor.open("/?q=" + "x" * 201)
    assert (refusal.status, "at most 200 characters" in refusal.text) == (400, True)
