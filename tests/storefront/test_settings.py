from datetime import UTC, datetime
from decimal import Decimal
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from catalog.models import DeliveryOption
from catalog.models.shop import shops
from catalog.shop import change_shop, read_shop, shop_settings, stored_shop
from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from storefront.demo import open_demo_shop
from tablestock import Unavailable
from tablestock.testing import count_calls
from tests.storefront.wares import cards, menu, sources, upload
from tests.support.rows import tamper

POST = {
    "delivery_options_0_name": "Post | 2nd class",
    "delivery_options_0_price": "4,90",
    "delivery_options_0_free_above": "$50",
}
BY_POST = DeliveryOption("Post | 2nd class", Decimal("4.90"), Decimal(50))


def test_the_name_logo_and_texts_show_as_typed(staff, stranger):
    typed = {"name": "Tea & <Co>", "home_text": "<b>Hello", "contact_text": "1 High St"}
    staff.open("/settings/").press("Save", logo=upload(), **typed)
    page = stranger.open("/")
    assert (page.html.title.string, "<b>Hello" in page.text) == ("Shop · Tea & <Co>", True)
    assert "1 High St" in stranger.open("/cart/").html.footer.get_text()
    logo = page.html.header.img["src"]
    assert stranger.client.get(logo)["Content-Type"] == "image/webp"
    staff.open("/settings/").press("Save", remove_logo="on")
    assert stranger.client.get(logo).status_code == 404


def test_times_are_shown_in_the_shop_s_zone(staff, buyer):
    order = place_order("U1", [Want("p#0", 1)]).order
    orders.update(orders.get("U1", order.id), placed_at=datetime(2030, 1, 1, 20, 15, tzinfo=UTC))
    staff.open("/settings/").press("Save", time_zone="Asia/Kolkata")
    assert "1:45" in buyer.open(f"/orders/{order.id}/").text


def test_a_pasted_address_allows_its_host(staff):
    staff.open("/settings/").press("Save", hosts="https://CDN.example.com/a.jpg, B.example.org")
    assert shop_settings().picture_hosts == ("cdn.example.com", "b.example.org")


@pytest.mark.parametrize(
    "bad",
    [
        {"hosts": "a.example; script-src *"},
        {"time_zone": "Mars/Olympus"},
        {"pay_by_transfer": "on"},
        {"transfer_days": "0"},
        {"tax_rate": "101"},
        {"delivery_options_0_price": "4"},
        {"delivery_options_0_name": "Post", "delivery_options_0_price": "4 | 5"},
        {"delivery_options_0_name": "Post", "delivery_options_1_name": "post"},
        {"logo": SimpleUploadedFile("logo.png", b"no picture")},
    ],
    ids=str,
)
def test_a_bad_setting_saves_nothing_and_keeps_what_was_typed(staff, bad):
    page = staff.open("/settings/").press("Save", name="Mine", **bad)
    assert (page.status, page.form("Save")[1]["name"]) == (400, "Mine")
    assert read_shop().name == "Tablestock"


def test_a_form_opened_earlier_undoes_no_other_change(staff):
    page = staff.open("/settings/")
    change_shop(ask_for_delivery=True, home_text="Theirs", delivery_options=[BY_POST])
    page.press("Save", name="Mine")
    shop = read_shop()
    assert (shop.name, shop.home_text, shop.ask_for_delivery) == ("Mine", "Theirs", True)
    assert shop.delivery_options == (BY_POST,)


def test_a_setting_that_two_people_changed_is_replaced_only_on_purpose(staff):
    page = staff.open("/settings/")
    change_shop(name="Theirs", home_text="Kept", delivery_options=[DeliveryOption("Van")])
    page = page.press("Save", name="Mine", logo=upload(), **POST)
    assert (page.status, "Theirs" in page.text, read_shop().name) == (409, True, "Theirs")
    page.press("Save these choices")
    shop = read_shop()
    assert (shop.name, shop.home_text, bool(shop.logo)) == ("Mine", "Kept", True)
    assert shop.delivery_options == (BY_POST,)


def test_a_chosen_logo_outlasts_errors_in_other_fields(staff):
    page = staff.open("/settings/").press("Save", logo=upload(), name="")
    page = page.press("Save", name="Mine", tax_rate="much")
    assert (page.status, read_shop().logo) == (400, "")
    logo = page.press("Save", tax_rate="").html.header.img["src"]
    assert Image.open(BytesIO(staff.client.get(logo).content)).size == (30, 20)


def test_staff_choose_ways_to_pay_delivery_tax_and_guests(staff):
    typed = {"pay_by_transfer": "on", "transfer_instructions": "IBAN", "transfer_days": "3"}
    typed |= {"tax_rate": "8,875 %", "allow_guests": "on", "orders_email": "shop@example.com"}
    collection = {"delivery_options_2_name": "Collect", "delivery_options_2_collection": "on"}
    page = staff.open("/settings/").press("Save", **typed, **POST, **collection)
    shop = read_shop()
    assert shop.delivery_options == (BY_POST, DeliveryOption("Collect", collection=True))
    assert (shop.pay_by_transfer, shop.days_to_pay, shop.tax_rate) == (True, 3, Decimal("8.875"))
    assert (shop.allow_guests, shop.orders_email) == (True, "shop@example.com")
    assert "nothing new to save" in page.press("Save").text
    page.press("Save", **dict.fromkeys(POST, ""))
    assert [option.name for option in read_shop().delivery_options] == ["Collect"]


def test_another_process_s_change_shows_when_the_settings_are_next_read(shop, monkeypatch):
    tamper(stored_shop(), name="Theirs")
    with count_calls() as usage:
        assert (shop_settings().name, usage.calls) == ("Tablestock", [])
    monkeypatch.setattr("catalog.shop.FRESH_FOR", -1)
    assert shop_settings().name == "Theirs"


def test_whoever_saved_sees_the_change_in_every_process_at_once(staff, stranger):
    staff.open("/settings/").press("Save", name="Old")
    tamper(stored_shop(), name="New")
    assert [who.open("/").html.h1.get_text() for who in (stranger, staff)] == ["Old", "New"]


def test_the_last_settings_serve_while_the_table_is_away(monkeypatch):
    def away(*_):
        raise Unavailable("The table is away.")

    change_shop(name="Mine")
    monkeypatch.setattr("catalog.shop.FRESH_FOR", -1)
    monkeypatch.setattr(shops, "get_or_none", away)
    assert shop_settings().name == "Mine"


def test_users_projects_and_games_are_one_click_away_and_staff_pages_for_staff(buyer, staff):
    page = buyer.open("/")
    assert {page.follow(label).status for label in ("Users", "Projects", "Your games")} == {200}
    office = ("Order queue", "Reports", "Mail", "Settings")
    assert not any(map(page.links, office))
    assert {staff.open("/").follow(label).status for label in office} == {200}


def test_the_header_s_sign_up_link_keeps_the_way_back(stranger):
    cart = stranger.open("/cart/")
    refused = cart.follow("Sign in").press("Sign in", username="nobody", password="wrong")
    for page in (cart, cart.follow("Sign in"), refused):
        assert page.links("Sign up")[0] == "/accounts/signup/?next=/cart/"


@pytest.mark.slow
def test_the_demo_shows_pictures_categories_and_variants_and_its_stock_adds_up(visitor, manage):
    open_demo_shop()
    page = visitor.open("/")
    assert len(sources(page)) == len(cards(page)) == 10
    assert "Striped shirt From $36.00 4 choices" in cards(page)
    assert menu(page) == ["All", "Clothes", "Kitchen", "Living", "Paper"]
    manage("check_stock")
