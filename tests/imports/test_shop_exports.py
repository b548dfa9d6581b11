from decimal import Decimal

import pytest

from catalog.models import Product, products
from orders.audit import audit_stock
from tests.support.files import figures, run, shared

SHOPIFY = """\
Handle,Title,Body (HTML),Option1 Value,Option2 Value,Variant SKU,Variant Inventory Qty,Variant Price,Image Src
cap,Cap,<p>Warm &amp; <b>soft</b></p><style>p{}</style><ul><li>Wool</li></ul>,Red,S,same,2,9.50,https://cdn.example/a.jpg
cap,,,Red,M,same,-1,10.00,
cap,,,,,,,,https://cdn.example/b.jpg
mug,Mug,,Default Title,,,5,4.00,,
"""  # noqa: E501
WOOCOMMERCE = """\
ID,Type,SKU,Name,Published,Description,In stock?,Stock,Regular price,Parent
7,variable,cap,Cap,1,,1,,,
8,variation,cap-red,Cap - Red,1,<p>Warm</p>\\nSoft,1,4,9.50,cap
9,simple,,Mug,1,,1,,4,
"""


def test_shopify_gives_one_product_for_each_variant(load, catalogue):
    done = load(SHOPIFY)
    assert catalogue() == [
        ("cap/Red/M", "Cap (Red, M)", "Warm & soft\nWool", "10.00", 0),
        ("cap/Red/S", "Cap (Red, S)", "Warm & soft\nWool", "9.50", 2),
        ("mug", "Mug", "", "4.00", 5),
    ]
    assert (done["skipped"], done["warning_messages"]) == (
        0,
        ["Negative stock was read as 0: row 3."],
    )


def test_woocommerce_parents_are_passed_over_and_counted(load, catalogue):
    assert load(WOOCOMMERCE)["skipped"] == 1
    assert catalogue() == [
        ("9", "Mug", "", "4.00", 0),
        ("cap-red", "Cap - Red", "Warm\nSoft", "9.50", 4),
    ]


@pytest.mark.parametrize(
    ("export", "hidden", "rows"),
    [
        (
            "Handle,Title,Published,Option1 Value,Variant Inventory Qty,Variant Price,Status\n"
            "cap,Cap,TRUE,S,1,9,draft\ncap,,,M,1,9,\nmug,Mug,TRUE,,1,4,active\n"
            "pen,Pen,FALSE,,1,2,active\nrug,Rug,,,1,2,archived\n",
            ["cap/M", "cap/S", "pen", "rug"],
            "rows 2, 3, 5, 6",
        ),
        (
            "Type,SKU,Name,Published,Stock,Regular price\n"
            "simple,cap,Cap,'-1,1,9\nsimple,mug,Mug,1,1,4\nsimple,pen,Pen,0,1,2\n",
            ["cap", "pen"],
            "rows 2, 4",
        ),
    ],
    ids=["Shopify", "WooCommerce"],
)
def test_what_the_other_shop_had_not_published_is_not_put_on_sale(load, export, hidden, rows):
    (warning,) = load(export)["warning_messages"]
    assert warning == f"As it is not published, a new product is archived until restored: {rows}."
    assert [product.id for product in products.all() if product.on_sale] == ["mug"]
    assert [product.id for product in products.all() if product.archived] == hidden
    products.update(products.get("pen"), archived=False)
    load(export)
    assert products.get("pen").on_sale


def details():
    return {p.id: (p.category, p.group, p.variant, p.sku, p.picture_url) for p in products.all()}


def archived():
    return [product.id for product in products.all() if product.archived]


def test_importing_again_fills_in_the_storefronts_details_under_the_same_ids(load):
    load("id,name\ncap/Red,Cap (Red)\ncap/Blue,Cap (Blue)\n")
    done = load(
        "Title,URL handle,Type,Product category,SKU,Option1 value,Price,"
        "Product image URL,Variant image URL\n"
        "Cap,cap,,Apparel > Hats,'007,Red,9,https://a.example/1,\n"
        ",cap,,,B,Blue,9,https://a.example/2,https://b.example/3\n"
    )
    assert details() == {
        "cap/Red": ("Hats", "cap", "Red", "007", "https://a.example/1"),
        "cap/Blue": ("Hats", "cap", "Blue", "B", "https://b.example/3"),
    }
    assert (done["updated"], done["picture_hosts"]) == (2, ["a.example", "b.example"])
    assert len(list(products.through(Product.by_name))) == 1


def test_a_column_that_the_user_named_is_taken_as_it_is(load, catalogue):
    text = SHOPIFY.replace("S,same", "S,R-S").replace("M,same", "M,R-M").replace(",,,5", ",,MUG,5")
    load(text, "--column", "id=Variant SKU")
    assert [(p.id, p.sku) for p in products.all()] == [(id, id) for id in ("MUG", "R-M", "R-S")]


def test_a_platform_still_gets_the_plain_headers(load, catalogue):
    load("Handle,Product name,Option1 Value,Selling price,Qty\ncap,Cap,S,9,4\n")
    assert catalogue() == [("cap/S", "Cap (S)", "", "9.00", 4)]


INVENTORY = "Handle,Title,Option1 Value,SKU,COO,{}\n{}"
BY_ROW = "hat,Hat,S,H,,North,3,5\nhat,Hat,S,H,,South,4,4\nhat,Hat,S,H,,East,not stocked,not stocked"


@pytest.mark.parametrize(
    ("head", "rows", "flags", "units"),
    [
        ("Location,Available,On hand", BY_ROW, [], 7),
        ("Location,Available (not editable),On hand (current)", BY_ROW, ["--set-stock"], 7),
        ("Location,Available,On hand", BY_ROW, ["--count"], 9),
        (
            "Location,On hand (current),On hand (new)",
            "hat,Hat,S,H,,A,3,\nhat,Hat,S,H,,B,3,8",
            [],
            11,
        ),
        ("North,South,East", "hat,Hat,S,H,,3,4,not stocked", [], 7),
    ],
)
def test_a_shopify_inventory_is_summed_over_its_locations(head, rows, flags, units, load):
    load(INVENTORY.format(head, rows), *flags)
    assert [(p.id, p.levels.available) for p in products.all()] == [("hat/S", units)]


def test_woocommerce_variations_follow_a_parent_wherever_it_stands(load, catalogue):
    load(
        "ID,Type,SKU,Name,Published,Description,Stock,Regular price,Parent,Categories,Images\n"
        "2,variation,,Vase - Tall,1,,3,20,id:1,,\n"
        "1,variable,,Vase,0,Blown glass,,,,,\n"
        '3,variable,POT,Pot,1,Clay,,,,"Garden > Pots, Sale","https://w.example/1, https://w.example/2"\n'
        "4,variation,POT-S,Pot - Small,1,,parent,5,POT,,\n"
        "5,simple,INK,Ink,2,See D:\\\\notes\\nfirst,1,2,,Uncategorized,\n"
    )
    assert [(id, description) for id, _, description, *_ in catalogue()] == [
        ("2", "Blown glass"),
        ("INK", "See D:\\notes\nfirst"),
        ("POT-S", "Clay"),
    ]
    assert archived() == ["2", "INK"]
    assert details()["POT-S"] == ("Pots", "POT", "Small", "POT-S", "https://w.example/1")


def test_woocommerce_being_in_stock_is_no_count(load):
    load("Type,SKU,Name,In stock?,Regular price\nsimple,a,A,1,2\n")
    assert products.get("a").levels.available == 0


def test_what_woocommerce_sells_on_another_site_cannot_be_ordered_here(load):
    load("Type,SKU,Name,In stock?,Stock,Regular price\nexternal,a,A,1,,2\n")
    assert products.get("a").available == 0


def test_wix_variants_add_their_surcharge(load, catalogue):
    load(
        "handleId,fieldType,name,description,productImageUrl,collection,sku,price,surcharge,"
        "visible,inventory,productOptionDescription1\n"
        "p1,Product,Scarf,<p>Silk</p>,a~mv2.jpg;b.jpg,Gifts;Sale,,40.0,,true,InStock,S;L\n"
        "p1,Variant,,,,,SC-S,,,true,4,S\n"
        "p1,Variant,,,,,,,5.0,false,OutOfStock,L\n"
        "p2,Product,Soap,,,,SO,3.0,,true,7,Rose;Pine\n"
    )
    assert catalogue() == [
        ("SC-S", "Scarf (S)", "Silk", "40.00", 4),
        ("SO", "Soap", "", "3.00", 7),
        ("p1/L", "Scarf (L)", "Silk", "45.00", 0),
    ]
    picture = "https://static.wixstatic.com/media/a~mv2.jpg"
    assert (archived(), details()["SC-S"]) == (["p1/L"], ("Gifts", "p1", "S", "SC-S", picture))


def test_the_newer_wix_export_has_its_pictures_in_rows_of_their_own(load, catalogue):
    load(
        "handle,fieldType,name,visible,plainDescription,media,price,inventory,sku\n"
        "jam,PRODUCT,Jam,TRUE,<p>Plum</p>,,4,IN_STOCK,\njam,MEDIA,,,,j.png,,,\n"
    )
    assert catalogue() == [("jam", "Jam", "Plum", "4.00", 0)]
    assert products.get("jam").picture_url.endswith("/j.png")


def test_magento_sells_what_is_online_and_can_be_reached(load, catalogue):
    load(
        "sku,store_view_code,product_type,categories,name,description,product_online,visibility,"
        "price,qty,configurable_variations\n"
        "T-S,,simple,,Tee-S,,1,Not Visible Individually,20.0000,3.0000,\n"
        'T,,configurable,"Default Category,Default Category/Tops",Tee,<p>Soft &amp; warm</p>,1,'
        '"Catalog, Search",,0,"sku=T-S,size=S"\n'
        "T,fr,configurable,,Maillot,,,,,,\n"
        "OFF,,simple,,Off,,2,Catalog,5,1,\n"
        "PART,,simple,,Part,,1,Not Visible Individually,5,1,\n"
    )
    assert catalogue()[-1] == ("T-S", "Tee-S", "Soft & warm", "20.00", 3)
    assert (archived(), details()["T-S"]) == (["OFF", "PART"], ("Tops", "T", "S", "T-S", ""))


@pytest.mark.parametrize(
    "head",
    [
        "Product ID;Active (0/1);Name *;Price tax included;Unit price;Reference #;"
        "Categories (x,y,z...)",
        "Product ID;Status;Name;Price (tax incl.);Unit price;Reference;Category",
    ],
)
def test_prestashop_prices_are_not_those_by_the_litre(head, load):
    load(f"{head}\n1;1;Oil;7.000000;14;OIL;Home,Pantry\n2;0;Salt;2;8;;\n")
    assert [str(product.price) for product in products.all()] == ["7.00", "2.00"]
    assert (archived(), details()["1"]) == (["2"], ("Pantry", "", "", "OIL", ""))


def test_only_the_products_of_a_backup_are_taken(shop, tmp_path):
    run("export_items", tmp_path / "backup")
    done = figures("import_products", tmp_path / "backup")
    assert (done["created"], done["updated"], done["unchanged"]) == (0, 0, 6)


@pytest.mark.parametrize(
    ("name", "totals"),
    [
        ("northwind_products.csv", (77, 3119, Decimal("74050.85"))),
        ("shopify_transporter_products.csv", (3, 400, Decimal("8500.00"))),
        ("products-dynamodb.jsonl", (2, 650, Decimal("10993.50"))),
    ],
)
def test_public_lists_give_their_true_totals(name, totals):
    done = figures("import_products", shared(name))
    audit = audit_stock()
    assert (audit.products, audit.units, audit.value) == totals
    assert (done["skipped"], done["warnings"], audit.mismatches) == (0, 0, [])


def test_northwind_keeps_its_accents_and_names_its_extra_columns():
    assert "discontinued" in figures("import_products", shared("northwind_products.csv"))["ignored"]
    assert products.get("77").name == "Original Frankfurter grüne Soße"


def test_a_line_of_totals_is_no_variant_of_the_product_above_it(load, catalogue):
    header = "Product ID [Non Editable],Variant ID [Non Editable],Title,SKU,Price,Stock"
    assert load(f"{header}\nx1,y1,Jug,JUG,12.00,3\nTotal,,,,12.00,3\n")["skipped"] == 1
    assert catalogue() == [("JUG", "Jug", "", "12.00", 3)]
