import pytest

from catalog.models import products
from tablestock.table.transport import rows
from tests.support.files import refusal, run, saved

GOOD = "id,name,price,stock\na,Apple,1.50,3\n"


@pytest.mark.parametrize(
    ("row", "error"),
    [
        ("b,Bean,cheap,1", 'column "price": "cheap" is not a number'),
        ("b,Bean,-1,1", 'column "price": "-1" is not a price from 0'),
        ("b,Bean,1e30,1", 'column "price": "1e30" is not a price from 0'),
        ("b,Bean,0.125,1", 'column "price": "0.125" has more decimals than the 2 of USD'),
        ("b,Bean,1,2.5", 'column "stock": "2.5" is not a whole number'),
        ("b,Bean,1,1e12", 'column "stock": "1e12" is more than the limit'),
        ("b,#N/A,1,1", 'column "name": the cell holds the spreadsheet error #N/A'),
        ("b,,1,1", 'column "name": the cell is empty'),
        (f"b,{'n' * 251},1,1", "has 251 characters, and the limit is 250"),
        (",Bean,1,1", 'column "id": the cell is empty'),
        ("n/a,Bean,1,1", '"n/a" stands for a missing value'),
        ("a,Again,1,1", 'column "id": “a” is also the ID in row 2'),
        ("4.00638E+12,Bean,1,1", "a spreadsheet has rounded"),
        ("b\x1b[2J,Bean,1,1", r'"b\x1b[2J" is no ID'),
        ("b,Bean,1,50,7", '"7" lies beyond the last column'),
    ],
)
def test_a_bad_row_is_named_and_stops_everything_unless_skipped(row, error, refused, load):
    (line,) = [line for line in refused(GOOD + row).splitlines() if line.startswith("Row 3")]
    assert error in line
    done = load(GOOD + row, "--skip-invalid")
    assert (done["created"], done["skipped"], done["errors"]) == (1, 1, [line])


def test_an_ambiguous_price_is_not_skipped_but_settled_by_its_flag(refused, load):
    text = "id;name;price\na;Apple;1.500\n"
    assert "--decimal" in refused(text, "--skip-invalid")
    load(text, "--decimal", "comma")
    assert products.get("a").price == 1500


def test_it_says_which_columns_it_used_and_which_it_ignored(tmp_path):
    path = saved(tmp_path, "Nr,name,Net,Price (cents)\na,Apple,2,200\n")
    output = run("import_products", path, "--column", "id=nr", "--column", "price=Net")
    assert 'id from "Nr", name from "name", price from "Net"' in output
    assert 'ignored: "Price (cents)"' in output


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--column", "price"], "FIELD=HEADER"),
        (["--column", "colour=name"], 'no field "colour"'),
        (["--column", "price=Cost"], 'no column "Cost"'),
        (["--encoding", "klingon"], "not a known text encoding"),
        (["--sheet", "Two"], "no named sheets"),
    ],
)
def test_a_wrong_flag_is_explained(flags, cause, refused):
    assert cause in refused(GOOD, *flags)


def test_a_missing_file_and_a_list_without_rows_are_explained(tmp_path, refused):
    assert "No such file" in refusal("import_products", tmp_path / "nothing.csv")
    assert "no products" in refused("id,name\n")


def test_blank_or_negative_stock_is_0_with_a_warning_that_names_the_rows(load, catalogue):
    done = load("id,name,price,stock\na,A,1,\nb,B,1,-2\nc,C,1,\n")
    assert [product[-1] for product in catalogue()] == [0, 0, 0]
    assert done["warning_messages"] == [
        "With blank stock, a new product has none and an existing one keeps its own: rows 2, 4.",
        "Negative stock was read as 0: row 3.",
    ]


def test_a_list_without_prices_is_not_yet_on_sale(load):
    done = load('{"Items": [{"id": {"N": "1"}, "name": {"S": "A"}, "quantity": {"N": "4"}}]}')
    assert (products.get("1").quantity, products.get("1").on_sale) == (4, False)
    assert "no price column" in done["warning_messages"][0]


def test_a_dry_run_shows_each_change_as_text_and_writes_nothing(shop, tmp_path):
    before = list(rows.scan())
    path = saved(tmp_path, "id,name,stock\np#0,Ze\x1b[2Jro,2\nnew,New,1\n")
    output = run("import_products", path, "--dry-run", "--set-stock")
    assert r"p#0: name “Product 0” to “Ze\x1b[2Jro”, stock 10 to 2" in output
    assert "1 created, 1 updated" in output
    assert list(rows.scan()) == before


@pytest.mark.parametrize("member", [r'"name": "a\ud83d b"', '"price": NaN', '"stock": ' + "9" * 60])
def test_a_json_value_that_cannot_be_stored_is_an_error_and_not_altered(member, refused):
    assert "Row 1, column" in refused(f'[{{"id": "a", "title": "A", {member}}}]')


def test_a_row_shows_all_its_errors_and_an_odd_cell_hides_none(refused):
    text = "id;name;price;stock\na;A;1.50;1\nb;B;2,50;1\nc;;cheap;some\nc;C;€3;1\ne;E;$3;1\n"
    message = refused(text, "--skip-invalid")
    for said in ("mixes notations", "mix currencies", '"cheap"', '"some"', "also the ID in row 4"):
        assert said in message
    assert message.count("Row 4, ") == 3


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("id,name,stock,price,Net price\na,A,1,12,10", "but “Net price” differs: row 2"),
        ("id,name,price,stock,note\na,A,1,5", "too few cells"),
        (
            "id,name,stock,price,Listed on eBay\na,A,1,12,no",
            "“Listed on eBay” was not taken to say",
        ),
        ("id,name,stock,price,image\na,A,1,12,a.jpg", "no https address was left out: row 2"),
    ],
)
def test_what_may_have_been_misread_is_said(text, warning, load):
    done = load(text)
    (said,) = done["warning_messages"]
    assert (warning in said, done["created"]) == (True, 1)


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("id,name,stock,price\na,A,1,12 €", "€"),
        ("id,name,stock,Price (GBP)\na,A,1,12", "GBP"),
        ("id,name,stock,price,currency\na,A,1,12,chf", "CHF"),
    ],
)
def test_another_currency_stops_the_import_until_it_is_accepted(text, currency, refused, load):
    message = refused(text, "--skip-invalid")
    assert (f"Prices are in {currency}" in message, "--any-currency" in message) == (True, True)
    assert load(text, "--any-currency")["warnings"] == 1
    assert products.get("a").price == 12


def test_a_price_has_the_decimals_of_the_shop_s_currency(settings, refused, load):
    settings.TABLESTOCK_CURRENCY = "JPY"
    assert "more decimals than the 0 of JPY" in refused("id,name,price\na,A,12.5")
    load("id,name,price\na,A,¥1200")
    assert products.get("a").price == 1200


@pytest.mark.parametrize(("column", "on_sale"), [("", [True, True]), ("Satış", [True, False])])
def test_the_user_can_say_which_column_is_the_flag_or_that_none_is(column, on_sale, load):
    text = "id,name,price,Status,Satış\na,A,1,new,1\nb,B,1,used,0\n"
    load(text, "--column", f"published={column}")
    assert [product.on_sale for product in products.all()] == on_sale


def test_a_column_that_only_sounds_like_a_flag_takes_nothing_off_sale(load):
    load("id,name,price,Publisher,Published date,Active ingredient\na,A,1,Tor,2020,Zinc\n")
    assert products.get("a").on_sale


@pytest.mark.parametrize(("label", "price"), [("Price (column 2)", 5), ("Price (column 4)", 7)])
def test_either_of_two_columns_with_one_header_can_be_named(label, price, refused, load):
    text = "SKU,Price,Name,Price\na,5,A,7\n"
    assert f'"{label}"' in refused(text)
    load(text, "--column", f"price={label}")
    assert products.get("a").price == price


def test_a_refusal_lists_the_headers_and_not_a_row_that_has_a_known_word(refused):
    text = "Varer\nNummer,Navn,Synlighet,Pris\n1,Lampe,visible,20\n2,Stol,hidden,30\n"
    assert 'The columns are "Nummer", "Navn", "Synlighet", "Pris".' in refused(text)


def test_the_shops_own_currency_and_a_cost_price_get_no_warning(load):
    assert load("id,name,stock,price,Cost price\na,A,1,$12,7\nb,B,1,3 USD,2")["warnings"] == 0


@pytest.mark.parametrize(
    ("header", "sold", "unsold"),
    [
        ("Published", "TRUE", "FALSE"),
        ("is_active", "1", "0"),
        ("Visible?", "yes", "No"),
        ("Status", "Active", "draft"),
        ("Hidden", "", "x"),
        ("Visible", "ＹＥＳ.", "No."),
        ("Show online?", "yes", "no"),
        ("hideFromShop", "no", "yes"),
        ("Status", "live", "soon"),
        ("Visible in shop", "Y", "nee"),
        ("Published", "1", "#N/A"),
        *(("Archived", word, "yes") for word in ("active", "-", "none")),
    ],
)
def test_a_flag_in_any_list_is_followed(header, sold, unsold, load):
    load(f"id,name,price,{header}\na,A,1,{sold}\nb,B,1,{unsold}\n")
    assert [product.on_sale for product in products.all()] == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "sku,name,Warehouse,qty\na,A,North,4\nb,B,North,1\na,A,South,6\na,A,East,-2\n",
        "sku,name,Stock at North,Stock at South\na,A,4,6\nb,B,,1\n",
    ],
)
def test_stock_at_several_locations_is_summed(text, load):
    load(text)
    assert [product.levels.available for product in products.all()] == [10, 1]


def test_html_becomes_text_but_angle_brackets_alone_stay(load):
    load(
        'id,name,description\na,A,"<p title=""a>b"">Fish &amp; chips</p><!-- x -->"\nb,B,Size <M>\n'
    )
    assert [product.description for product in products.all()] == ["Fish & chips", "Size <M>"]


def test_a_variant_in_a_plain_list_inherits_from_its_parent(load, catalogue):
    load(
        "sku,parent,name,description,price,stock,active\n"
        "s,tee,Tee S,,,2,\ntee,,Tee,Soft,9,,no\nm,tee,Tee M,,10,3,yes\n"
    )
    assert catalogue() == [("m", "Tee M", "Soft", "10.00", 3), ("s", "Tee S", "Soft", "9.00", 2)]
    assert {(p.archived, p.group, p.variant) for p in products.all()} == {
        (True, "tee", "M"),
        (True, "tee", "S"),
    }


def test_two_variants_of_a_group_cannot_have_one_label(refused):
    text = "id,name,group,variant\na,Tee,tee,M\nb,Tee,tee,m\n"
    assert "“tee” also has a variant “m” in row 2" in refused(text)


def test_a_column_called_group_makes_no_variants_by_itself(load):
    assert load("id,name,Group\na,A,Tools\n")["ignored"] == ["Group"]


def test_a_parent_is_found_in_a_column_saved_as_floats_and_named_when_it_is_missing(load):
    report = load("id,parent,name,price,active\n20,,Bowl,5,no\n21,20.0,,,\n31,30.0,Jug,2,\n")
    bowl, jug = products.get("21"), products.get("31")
    assert (bowl.name, bowl.price, bowl.archived, jug.archived) == ("Bowl", 5, True, False)
    missing = "A variant's parent is not in the file, so nothing was taken from it: row 4."
    assert missing in report["warning_messages"]
