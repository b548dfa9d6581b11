import gzip
import random
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from catalog.models import Product, products
from catalog.operations import add_product, edit_product, remove_product
from imports import models, uploads, views
from imports.uploads import MAX_BYTES, MAX_ROWS
from orders.audit import audit_stock
from orders.operations import place_order, ship_order
from orders.wants import Want
from tablestock.testing import count_calls
from tests.support.files import run, saved, workbook

LIST = "id,name,price,stock\ntea,<b>Tea</b>,2.50,4\np#0,Zero,1.00,30\n"


@pytest.fixture
def upload(staff):
    def preview(content, **typed):
        file = SimpleUploadedFile("list", content.encode() if isinstance(content, str) else content)
        return staff.open("/products/").follow("Import").press("Preview", file=file, **typed)

    return preview


def buttons(page):
    return [button.get_text() for button in page.html.main.find_all("button")]


def test_a_preview_writes_no_product_and_confirming_does(upload):
    preview = upload(LIST)
    assert "1 to create, 1 to update" in preview.text
    assert "<b>Tea</b>" in preview.text
    assert products.get_many(["tea"]) == {}
    done = preview.press("Import")
    assert (done.url, "1 created, 1 updated" in done.text) == ("/products/", True)
    assert (products.get("tea").levels.available, products.get("p#0").levels.available) == (4, 10)


def test_a_workbook_survives_the_trip_through_the_form(upload):
    upload(workbook(List=[["id", "name"], ["tea", "Tea"]])).press("Import")
    assert products.get("tea").name == "Tea"


def test_errors_are_shown_and_block_the_import_until_skipped(upload):
    preview = upload(LIST + "bad,Bad,cheap,1\n")
    assert 'Row 4, column "price": "cheap" is not a number' in preview.text
    assert "Import" not in buttons(preview)
    url, data = preview.form("Preview")
    assert preview.visitor.post(url.replace("?upload=", "?confirm="), data).status == 409
    assert products.get_many(["tea"]) == {}
    assert "1 skipped" in preview.press("Preview", skip_invalid="on").press("Import").text


def test_a_doubt_is_settled_without_uploading_again(upload):
    page = upload("id;name;price\ntea;Tea;1.500\n")
    assert (page.status, "could be 1.5 or 1500" in page.text) == (400, True)
    page.press("Preview", decimal="comma").press("Import")
    assert products.get("tea").price == 1500


def test_columns_are_chosen_from_menus_and_no_message_names_a_flag(upload):
    page = upload("Nr,What,Net,Category\ntea,Tea,2,x\n")
    assert (page.status, "--" in page.text) == (400, False)
    assert "Net" in [option["value"] for option in page.html.find(id="id_column_price")("option")]
    page = page.press("Preview", column_id="Nr", column_name="What", column_category="(none)")
    assert ("no price column" in page.text, "--" in page.text) == (True, False)
    page.press("Preview", column_price="Net").press("Import")
    assert (products.get("tea").price, products.get("tea").category) == (2, "")


def test_enter_in_a_field_never_confirms(upload):
    for form in upload(LIST).html.main("form"):
        fields = form.select("input:not([type=hidden]), select, textarea")
        assert (form.button.get_text(), bool(fields)) in {("Import", False), ("Preview", True)}


@pytest.mark.parametrize(("meaning", "available"), [("", 7), ("available", 30), ("count", 27)])
def test_the_page_asks_what_the_stock_figures_mean(meaning, available, upload):
    place_order("U1", [Want("p#0", 3)])
    preview = upload(LIST, set_stock=meaning)
    assert ("3 waiting units" in preview.text) == (meaning == "available")
    preview.press("Import")
    assert products.get("p#0").levels.available == available


@pytest.mark.parametrize("meaning", ["available", "count"])
@pytest.mark.parametrize("figure", [10, 30])
def test_a_sale_between_preview_and_confirmation_is_never_undone(meaning, figure, upload):
    preview = upload(f"id,name,stock\np#0,Zero,{figure}\n", set_stock=meaning)
    ship_order(place_order("U1", [Want("p#0", 4)]).order, by="admin")
    place_order("U1", [Want("p#0", 1)])
    preview.press("Import")
    assert (products.get("p#0").levels.available, audit_stock().mismatches) == (figure - 5, [])


def test_confirming_twice_or_from_two_tabs_does_not_put_sold_stock_back(upload):
    preview, other = upload(LIST, set_stock="available"), upload(LIST, set_stock="available")
    preview.press("Import")
    place_order("U1", [Want("p#0", 5)])
    assert "1 created, 1 updated" in preview.press("Import").text
    other.press("Import")
    assert products.get("p#0").levels.available == 25


def test_stock_that_was_counted_after_the_preview_stays_and_is_named(upload, tmp_path):
    preview = upload(LIST, set_stock="available")
    run("import_products", saved(tmp_path, "id,stock\np#0,2\n"), "--count")
    assert "The stock of “p#0” changed after the preview" in preview.press("Import").text
    assert (products.get("p#0").name, products.get("p#0").levels.available) == ("Zero", 2)


def test_a_price_edited_after_the_preview_stays_and_is_named(upload):
    preview = upload(LIST)
    edit_product(products.get("p#0"), price=Decimal(77))
    assert "The price of “p#0” changed after the preview" in preview.press("Import").text
    assert (products.get("p#0").name, products.get("p#0").price) == ("Zero", 77)


def test_a_product_created_after_the_preview_stays_and_is_named(upload):
    preview = upload(LIST, set_stock="count")
    add_product(Product(id="tea", name="Theirs", price=Decimal(9), quantity=1), by="admin")
    assert "Someone created “tea” after the preview" in preview.press("Import").text
    tea = products.get("tea")
    assert (tea.name, tea.price, tea.available) == ("Theirs", 9, 1)


def test_a_product_deleted_after_the_preview_is_not_brought_back(upload):
    preview = upload(LIST)
    remove_product(products.get("p#0"))
    assert "deleted meanwhile" in preview.press("Import").text
    assert products.get_many(["p#0"]) == {}


def test_a_mended_file_keeps_the_chosen_columns_that_it_still_has(upload):
    page = upload("Nr,What,Net\ntea,Tea,cheap\n")
    page = page.press("Preview", column_id="Nr", column_name="What", column_price="Net")
    page = page.press("Preview", file=SimpleUploadedFile("list", b"Nr,Name,Net\ntea,Tea,2\n"))
    assert "no column “What”" in page.text
    assert page.form("Preview")[1]["column_price"] == "Net"
    page.press("Import")
    assert (products.get("tea").name, products.get("tea").price) == ("Tea", 2)


def test_another_currency_is_imported_only_once_it_is_ticked(upload):
    page = upload("id,name,price\ntea,Tea,£2\n")
    assert (page.status, "Import" in buttons(page)) == (400, False)
    assert "any_currency" in [field["name"] for field in page.html.select("[type=checkbox]")]
    page.press("Preview", any_currency="on").press("Import")
    assert products.get("tea").price == 2


def test_every_change_can_be_seen_and_those_to_existing_products_come_first(upload, monkeypatch):
    monkeypatch.setattr(uploads, "PART", 4)
    monkeypatch.setattr(views, "CHANGES_SHOWN", 3)
    ids = ["a", "p#0", "b", "c", "d", "e", "p#1", "p#2", "f", "p#3"]
    pages = [upload("id,name\n" + "".join(f"{id},New\n" for id in ids))]
    while pages[-1].links("Next"):
        pages.append(pages[-1].follow("Next"))
    shown = [cell.get_text() for page in pages for cell in page.html.select("tbody th")]
    assert shown == ["p#0", "p#1", "p#2", "p#3", *"abcdef"]


def test_a_list_too_long_for_one_request_goes_on_in_steps(upload, monkeypatch):
    monkeypatch.setattr(views, "WORKING_SHARE", 0)
    monkeypatch.setattr(uploads, "PART", 7)
    monkeypatch.setattr(uploads, "STEP", 5)
    page = upload("id,name\n" + "".join(f"n{n},Item\n" for n in range(12)))
    assert "0 of 12 products are checked" in page.text
    page = page.press("Continue").press("Continue").press("Import")
    assert "5 of 12 products are imported" in page.text
    page = page.visitor.open(page.response["Refresh"].removeprefix("0; url="))
    assert "12 created" in page.press("Continue").text
    assert len(products.get_many(f"n{n}" for n in range(12))) == 12


def test_opening_a_preview_again_imports_nothing(upload):
    preview = upload(LIST)
    url, _ = preview.form("Import")
    assert "1 to create" in preview.visitor.open(url).text
    assert products.get_many(["tea"]) == {}


def test_a_file_larger_than_a_row_waits_in_the_table_and_stays_out_of_backups(upload, tmp_path):
    noise = random.Random(1)
    lines = "".join(f"n{n},Item,{noise.randbytes(9000).hex()}\n" for n in range(50))
    preview = upload("id,name,description\n" + lines)
    run("export_items", tmp_path / "backup")
    assert "#UPLOAD" not in (tmp_path / "backup").read_text()
    assert "50 created" in preview.press("Import").text


def test_an_upload_that_has_expired_asks_for_the_file_again(upload, monkeypatch):
    monkeypatch.setattr(models, "LIFETIME", 1800)
    assert "no longer kept" in upload(LIST).press("Import").text
    assert products.get_many(["tea"]) == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: "x" * (MAX_BYTES + 1), "limit of 20 MB"),
        (lambda: "id,name\n" + "a,b\n" * (MAX_ROWS + 1), "over 20,000 rows"),
        (lambda: gzip.compress(b"\n" * (33 << 20)), "more than 32 MB"),
        (lambda: "", "empty"),
        (lambda: b"%PDF-1.7\xe2\xe3", "is no workbook"),
    ],
)
def test_an_unusable_upload_is_refused_with_its_cause(content, cause, upload):
    page = upload(content())
    assert (page.status, cause in page.text) == (400, True)


def test_the_form_states_its_limit_and_asks_for_a_file(staff):
    page = staff.open("/products/-/import/")
    assert "up to 20 MB and 20,000 rows" in page.text
    assert "Choose a file" in page.press("Preview").text


@pytest.mark.parametrize(
    ("page", "command"), [("/products/", "export_products"), ("/queue/", "export_orders")]
)
def test_a_download_is_what_the_command_writes_and_never_scans(page, command, staff, tmp_path):
    place_order("U1", [Want("p#0", 1)])
    run(command, tmp_path / "out.csv")
    (url,) = staff.open(page).links("Download CSV")
    with count_calls() as usage:
        response = staff.client.get(url)
        assert b"".join(response.streaming_content) == (tmp_path / "out.csv").read_bytes()
    assert response["Content-Disposition"].startswith("attachment")
    assert "Query" in usage.calls
    assert "Scan" not in usage.calls
