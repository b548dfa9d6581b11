"""One small list, saved in each of the ways that people and programs save it."""

import gzip
import json
import unicodedata

import pytest

from catalog.models import Product, products
from catalog.operations import add_product
from tests.support.files import ods, workbook, xls

EXPECTED = [
    ("007", "Café Crème", 'Rich, dark "roast"', "1234.50", 1200),
    ("A-2", "Tea", "", "3.25", 3),
]
HEAD = ["sku", "name", "description", "price", "stock"]
TYPED = [["007", "Café Crème", 'Rich, dark "roast"', 1234.5, 1200], ["A-2", "Tea", None, 3.25, 3]]
RECORDS = [dict(zip(HEAD, row, strict=True)) for row in TYPED]


def text(separator=",", head=HEAD, prices=("1234.50", "3.25"), stocks=("1200", "3"), blank=""):
    rows = [
        head,
        ["007", "Café Crème", '"Rich, dark ""roast"""', prices[0], stocks[0]],
        ["A-2", "Tea", blank, prices[1], stocks[1]],
    ]
    return "".join(separator.join(row) + "\n" for row in rows)


def dynamodb(record):
    tags = {str: "S", int: "N", float: "N"}
    return {k: {tags[type(v)]: str(v)} if v else {"NULL": True} for k, v in record.items()}


CLEAN = text()
FORMS = {
    "clean": CLEAN,
    "semicolons": text(";"),
    "tabs": text("\t"),
    "pipes": text("|"),
    "sep line": "sep=^\r\n" + text("^"),
    "padding": text("  ,  "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "title above": "Price list, spring\nName,Export 7\n\n" + CLEAN,
    "totals below": CLEAN + "Total,,,1237.75,1203\n",
    "NULL": text(blank="NULL"),
    "text formula": CLEAN.replace("007", '="007"'),
    "other headers": text(
        head=["Item #", " PRODUCT_NAME", "Details", "Unit Price ($)", "qtyOnHand"]
    ),
    "decimal commas": text(";", prices=("1.234,50", "3,25"), stocks=("1.200", "3")),
    "thousands commas": text(prices=('"1,234.50"', "3.25"), stocks=('"1,200"', "3")),
    "thousands spaces": text(";", prices=("1\xa0234,5", "3,25"), stocks=("1 200", "3")),
    "currency signs": text(prices=("$1234.50", "$ 3.25")),
    "whole numbers with a point": text(stocks=("1200.0", "3.0")),
    "no-break spaces": CLEAN.replace("Café ", "Café\xa0"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    **{
        encoding: CLEAN.encode(encoding)
        for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
    },
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook(Products=[HEAD, *TYPED]),
    "xlsx after notes": workbook(Notes=[["Read me"]], List=[["Title"], [], HEAD, *TYPED]),
    "xlsx with zeros by format": workbook(
        {"A2": "000", "D2": '#,##0.00 "USD";[Red]-0.00'}, List=[HEAD, [7, *TYPED[0][1:]], TYPED[1]]
    ),
    "xls": xls([HEAD, *TYPED]),
    "ods": ods([HEAD, *TYPED]),
    "json": json.dumps(RECORDS, indent=2),
    "json with binary noise": json.dumps(RECORDS).replace("3.25", "3.2500000000000004"),
    "json under a key": json.dumps({"meta": {}, "data": {"products": RECORDS}}),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
    "dynamodb lines": "\n".join(json.dumps({"Item": dynamodb(record)}) for record in RECORDS),
    "dynamodb scan": json.dumps({"Items": [dynamodb(r | {"version": 4}) for r in RECORDS]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_saved_form_gives_the_same_catalogue(form, load, catalogue):
    assert load(FORMS[form])["created"] == 2
    assert catalogue() == EXPECTED


def test_text_that_is_not_unicode_gets_a_note_that_names_the_flag(load):
    assert "--encoding" in load(FORMS["cp1252"])["warning_messages"][0]
    assert load(FORMS["cp1252"], "--encoding", "cp1252")["warnings"] == 0


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ["Кастрюля большая", "Ложка"]),
        ("cp1250", ["Żółta łyżka", "Czajnik żeliwny"]),
        ("cp1253", ["Τσαγιέρα", "Κούπα"]),
        ("cp1254", ["Çaydanlık", "Kaşık"]),
        ("cp932", ["湯のみ", "急須"]),
        ("gb18030", ["白色杯子", "茶壶"]),
        ("cp1252", ["Crème brûlée", "Bol en grès"]),
    ],
)
def test_a_code_page_is_told_and_the_report_shows_a_name_as_it_was_read(encoding, names, load):
    done = load(f"id,name,price,stock\na,{names[0]},1,1\nb,{names[1]},1,1\n".encode(encoding))
    assert [product.name for product in products.all()] == names
    assert f'which gives "{names[0]}"' in done["warning_messages"][0]


def test_ids_saved_as_floats_are_whole_unless_others_have_decimals(load, catalogue):
    load("id,name\n1.0,a\n2.0,b\n")
    load("id,name\n3.0,c\n3.1,d\n")
    assert [product[0] for product in catalogue()] == ["1", "2", "3.0", "3.1"]


@pytest.mark.parametrize("id", ["2.0", "１２", "e\u0301", "n/a", "NULL", "1E+10", "a "])
def test_an_id_that_exists_as_typed_is_never_rewritten(id, load):
    add_product(Product(id=id, name="Old"), by="admin")
    assert load(f"id,name\n{id},New\n")["updated"] == 1
    assert [(product.id, product.name) for product in products.all()] == [(id, "New")]
