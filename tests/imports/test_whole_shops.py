"""A small shop from each platform, under that platform's own header row."""

import pytest

from catalog.models import products
from tests.support.files import figures, saved
from tests.support.platforms import export

HIDDEN = "As it is not published, a new product is archived until restored"
PARENT = "Passed over as a parent, whose variants are the products"
SHOPIFY_ROWS = (
    "jug|Jug|<p>Pours well</p>|Kitchen|true|active|Red|J-R|4|12.00|https://s.example/front|https://s.example/red",
    "jug||||||Blue|J-B|2|13.00|https://s.example/back|",
    "jug||||||||||https://s.example/box|",
    "rug|Rug|||true|unlisted|Default Title||1|80.00||",
)
SHOPIFY = export(
    "shopify",
    "Handle|Title|Body (HTML)|Type|Published|Status|Option1 Value|Variant SKU"
    "|Variant Inventory Qty|Variant Price|Image Src|Variant Image",
    *SHOPIFY_ROWS,
)
NEW_SHOPIFY = export(
    "new shopify",
    "URL handle|Title|Description|Type|Published on online store|Status|Option1 value|SKU"
    "|Inventory quantity|Price|Product image URL|Variant image URL",
    *SHOPIFY_ROWS,
)


def shown(*names):
    return {p.id: "|".join(str(getattr(p, name)) for name in names) for p in products.all()}


def offers():
    return shown("name", "price", "available", "category", "variant", "sku")


def warnings(done):
    return [text.partition(". Name the ")[0].rstrip(".") for text in done["warning_messages"]]


@pytest.mark.parametrize("text", [SHOPIFY, NEW_SHOPIFY], ids=["older", "newer"])
def test_shopify(text, load):
    assert warnings(load(text)) == [f"{HIDDEN}: row 5"]
    assert offers() == {
        "jug/Red": "Jug (Red)|12.00|4|Kitchen|Red|J-R",
        "jug/Blue": "Jug (Blue)|13.00|2|Kitchen|Blue|J-B",
        "rug": "Rug|80.00|0|||",
    }


def test_a_variant_with_no_picture_has_the_products_first_and_not_another_variants(load):
    load(SHOPIFY)
    assert products.get("jug/Red").picture_url == "https://s.example/red"
    assert products.get("jug/Blue").picture_url == "https://s.example/front"


def test_shopify_products_then_inventory_then_orders(load, tmp_path, shop):
    load(SHOPIFY)
    inventory = export(
        "shopify inventory",
        "Handle|Title|Option1 Value|SKU|Location|Available (not editable)|On hand (current)",
        "jug|Jug|Red|J-R|Quay|5|6",
        "jug|Jug|Red|J-R|Barn|-1|0",
        "jug|Jug|Red|J-R|Stall|7|7",
        "jug|Jug|Blue|J-B|Quay|not stocked|not stocked",
    )
    assert load(inventory, "--set-stock")["updated"] == 1
    orders = export(
        "shopify orders",
        "Name|Lineitem quantity|Lineitem sku|Cancelled at",
        "#1|2|J-R|",
        "#1|1|J-B|",
        "#2|9|J-R|2030-01-02 10:00:00 +0000",
    )
    done = figures("place_orders", saved(tmp_path, orders), "--user", "U1")
    assert (done["placed"], done["cancelled"], done["revenue"]) == (1, 1, "37.00")
    assert [products.get(id).available for id in ("jug/Red", "jug/Blue")] == [10, 1]


def test_woocommerce(load):
    text = export(
        "woocommerce",
        "ID|Type|SKU|Name|Published|Visibility in catalog|In stock?|Stock|Sale price|Regular price"
        "|Categories|Parent|Attribute 1 value(s)|Attribute 1 visible",
        "1|variable|MILL|Salt &amp; pepper mill|1|visible|1||||Home > Table||Ash, Oak|0",
        "2|variation||Salt &amp; pepper mill - Ash|1|visible|1|3|7|8.3333||MILL|Ash|",
        "3|simple|KEY|Spare key|1|hidden|1|5||2|Uncategorized|||",
    )
    assert warnings(load(text)) == [
        "The price was taken from “Regular price”, but “Sale price” differs: row 3",
        f"{PARENT}: row 2",
        "A price was rounded to what can be paid: row 3",
        f"{HIDDEN}: row 4",
    ]
    assert offers() == {
        "2": "Salt & pepper mill - Ash|8.33|3|Table|Ash|",
        "KEY": "Spare key|2.00|0|||KEY",
    }


def test_wix_variants_may_share_a_sku_and_lose_their_colour_codes(load):
    text = export(
        "wix",
        "handleId|fieldType|name|collection|sku|price|surcharge|visible|discountValue|inventory"
        "|productOptionDescription1",
        "p1|Product|Shawl|Wool;Sale||30.0||true|0.0|0|#ff0000:Red;rgb(0, 0, 9):Navy",
        "p1|Variant|||W1|||true||2|#ff0000:Red",
        "p1|Variant|||W1||5.0|true||3|rgb(0, 0, 9):Navy",
        "p2|Product|Pin||PIN|4.0||true|10.0|6|",
    )
    assert warnings(load(text)) == [
        "The price was taken from “price”, without the “discountValue”: row 5",
        f"{PARENT}: row 2",
    ]
    assert offers() == {
        "p1/Red": "Shawl (Red)|30.00|2|Wool|Red|W1",
        "p1/Navy": "Shawl (Navy)|35.00|3|Wool|Navy|W1",
        "PIN": "Pin|4.00|6|||PIN",
    }


def test_the_newer_wix(load):
    text = export(
        "new wix",
        "handle|fieldType|name|visible|categorySlugs|media|price|inventory|preOrderEnabled|sku"
        "|productOptionChoices1",
        "tin|PRODUCT|Tin|TRUE|boxes;gifts||||FALSE||Small;Large",
        "tin|VARIANT||TRUE|||3|4|FALSE|T-S|Small",
        "tin|VARIANT||FALSE|||5|1|FALSE|T-L|Large",
        "tin|MEDIA||||t~mv2.png|||||",
    )
    assert warnings(load(text)) == [f"{PARENT}: row 2", f"{HIDDEN}: row 4"]
    assert offers()["T-S"] == "Tin (Small)|3.00|4|boxes|Small|T-S"
    assert products.get("T-S").picture_url == "https://static.wixstatic.com/media/t~mv2.png"


def test_magento(load):
    text = export(
        "magento",
        "sku|store_view_code|product_type|categories|name|product_online|visibility|price|qty"
        "|configurable_variations",
        "B-1||simple||Boot-41|1|Not Visible Individually|59.000000|8.0000|",
        "B||configurable|Default Category/Men/Shoes|Boot|1|Catalog, Search||0.0000|sku=B-1,size=41",
        "B|de|configurable||Stiefel|||||",
    )
    assert load(text)["warnings"] == 2
    assert offers() == {"B-1": "Boot-41|59.00|8|Shoes|41|B-1"}


def test_prestashop(load):
    text = export(
        "prestashop",
        "Product ID|Active (0/1)|Name *|Categories (x,y,z...)|Price tax excluded|Reference #"
        "|Quantity|Visibility|Unit price|Available online only (0 = No, 1 = Yes)|Warehouse",
        "1|1|Honey|Home,Pantry|16.585000|HON|9|both|33.17|0|0",
        "2|1|Wax|Home|3.000000||4|none||0|0",
    )
    assert warnings(load(text)) == [
        "A price was rounded to what can be paid: row 2",
        f"{HIDDEN}: row 3",
    ]
    assert offers() == {"1": "Honey|16.59|9|Pantry||HON", "2": "Wax|3.00|0|||"}


def stock():
    return {p.id: p.levels.available if p.counted else None for p in products.all()}


@pytest.mark.parametrize("case", [str, str.upper])
def test_square(case, load):
    text = export(
        "square",
        "Token|Item Name|Variation Name|SKU|Categories|Square Online Item Visibility|Price|Archived"
        "|Sellable|Current Quantity Quay Store|Current Quantity Barn|Stock Alert Count Quay Store",
        "T1|Cider|Regular||Drinks > Cold (X7K2), Sale (B9)|visible|3.00|N|N|4|2|50",
        "T2|Cider|Large|C-L|Drinks > Cold (X7K2)|visible|variable|N|N|1||",
        "T3|Coffee|Regular||Drinks|visible|2.00|N||||",
        "T4|Tip jar|Regular|||unavailable|1.00|N||3||",
    )
    head, _, rows = text.partition("\n")
    places = case("“Current Quantity Quay Store”"), case("“Current Quantity Barn”")
    assert warnings(load(f"{case(head)}\n{rows}")) == [
        f"The stock is the sum of {' and '.join(places)}",
        "With no price, a new product is not yet on sale: row 3",
        f"{HIDDEN}: row 5",
    ]
    assert shown("name", "price", "category", "group", "archived") == {
        "T1": "Cider (Regular)|3.00|Cold|Cider|False",
        "C-L": "Cider (Large)|None|Cold|Cider|False",
        "T3": "Coffee|2.00|Drinks||False",
        "T4": "Tip jar|1.00|||True",
    }
    assert stock() == {"T1": 6, "C-L": 1, "T3": None, "T4": 3}


@pytest.mark.parametrize("ids", [("6a", "6b"), ("", "")], ids=["export", "template"])
def test_squarespace(ids, load):
    text = export(
        "squarespace",
        "Product ID [Non Editable]|Title|SKU|Option Value 1|Price|On Sale|Stock|Categories|Visible"
        "|Hosted Image URLs",
        f"{ids[0]}|Quilt|Q1|Single|90|No|2|/home/beds, /new|Yes|https://q.example/1 https://q.example/2",
        "||Q2|Double|120|No|Unlimited|||",
        f"{ids[1]}|Sample|S1||1|No|5||No|",
    )
    assert warnings(load(text)) == [f"{HIDDEN}: row 4"]
    assert shown("name", "price", "category", "picture_url", "archived") == {
        "Q1": "Quilt (Single)|90.00|beds|https://q.example/1|False",
        "Q2": "Quilt (Double)|120.00|beds|https://q.example/1|False",
        "S1": "Sample|1.00|||True",
    }
    assert stock() == {"Q1": 2, "Q2": None, "S1": 5}


def test_etsy(load):
    text = export(
        "etsy",
        "TITLE|PRICE|CURRENCY_CODE|QUANTITY|IMAGE1|VARIATION 1 VALUES|SKU",
        "Potter&#39;s bowl|30|USD|5|https://e.example/1|Wide,Deep|B-W,B-D",
        "Spoon|8|USD|2|https://e.example/2|Oak|SP",
        "Spoon|9|USD|1|||",
    )
    (warning,) = warnings(load(text))
    assert ("sizes were not made" in warning, warning.endswith("row 2")) == (True, True)
    assert offers() == {
        "potters-bowl": "Potter's bowl|30.00|5|||",
        "spoon": "Spoon|8.00|2|||SP",
        "spoon/2": "Spoon|9.00|1|||",
    }
    assert load(text)["unchanged"] == 3


def test_bigcommerce_s_variants_follow_its_price_rules(load):
    text = export(
        "bigcommerce",
        "Item Type|Product ID|Product Name|Product Code/SKU|Price|Allow Purchases?|Product Visible?"
        "|Track Inventory|Current Stock Level|Category",
        "Product|7|Smock|SM|20|Y|Y|by option|9|Clothes/Work;Sale",
        "  SKU|8|[RB]Size=S,[CS]Colour=Blue:#0000FF|SM-S|||||4|",
        "  SKU|9|[RB]Size=L,[CS]Colour=Blue:#0000FF|SM-L|||||5|",
        "  Rule|1|[RB]Size=L,Size=XL||[ADD]2.50|Y|Y|||",
        "Product|8|Lesson|LE|40|Y|Y|none|0|",
        "Product|9|Loom|LO|400|N|Y|by product|1|",
    )
    assert warnings(load(text)) == [f"{PARENT}: row 2", f"{HIDDEN}: row 7"]
    assert shown("name", "price", "category", "sku") == {
        "SM-S": "Smock (S, Blue)|20.00|Work|SM-S",
        "SM-L": "Smock (L, Blue)|22.50|Work|SM-L",
        "8": "Lesson|40.00||LE",
        "9": "Loom|400.00||LO",
    }
    assert stock() == {"SM-S": 4, "SM-L": 5, "8": None, "9": 1}


def test_the_newer_bigcommerce(load):
    options = "Type=Rectangle|Name=Size|Value={}Type=Swatch|Name=Colour|Value=Grey[#cccccc]"
    text = export(
        "new bigcommerce",
        "Item|ID|Name|SKU|Options|Inventory Tracking|Current Stock|Price|Is Visible|Categories"
        "|Internal Image URL (Export)",
        "Product|7|Sock|SO||variant|0|5|TRUE|23;24|",
        ["Variant", "7", "", "SO-S", options.format("S"), "", "3", "", "", "", ""],
        ["Variant", "8", "", "SO-M", options.format("M"), "", "2", "6", "", "", ""],
        "Image|90|||||||||https://b.example/1",
    )
    assert warnings(load(text)) == [f"{PARENT}: row 2"]
    assert shown("name", "price", "available", "picture_url") == {
        "SO-S": "Sock (S, Grey)|5.00|3|https://b.example/1",
        "SO-M": "Sock (M, Grey)|6.00|2|https://b.example/1",
    }


def test_odoo(load):
    text = export(
        "odoo",
        "External ID|Name|Internal Reference|Variant Values|Sales Price|Product Category"
        "|Track Inventory|Can be Sold|Quantity On Hand",
        "x.1|Desk|D-1|Legs: Steel|500.0|All / Saleable / Office|True|True|3.0",
        "|||Top: Oak|||||",
        "x.2|Desk|D-2|Legs: Steel,Top: Ash|520.0|All / Saleable / Office|True|True|1.0",
        "x.3|Fitting|||50.0|All||True|0.0",
        "x.4|Screw|SC||0.1|All|True||900.0",
    )
    assert warnings(load(text)) == [f"{HIDDEN}: row 6"]
    assert shown("variant", "price", "category", "group") == {
        "D-1": "Steel / Oak|500.00|Office|Desk",
        "D-2": "Steel / Ash|520.00|Office|Desk",
        "x.3": "|50.00||",
        "SC": "|0.10||",
    }
    assert stock() == {"D-1": 3, "D-2": 1, "x.3": None, "SC": 900}


@pytest.mark.parametrize(
    ("platform", "filled", "start", "cells"),
    [
        (
            "shopify",
            "Handle|Title|Variant Price|Variant Inventory Tracker|Variant Inventory Qty",
            "{}|A|1|",
            ["|-3", "|4", "shopify|0"],
        ),
        (
            "woocommerce",
            "SKU|Name|Regular price|In stock?|Stock",
            "{}|A|1|",
            ["1|", "1|4", "0|"],
        ),
        (
            "wix",
            "handleId|fieldType|name|price|inventory",
            "{}|Product|A|1|",
            ["InStock", "4", "OutOfStock"],
        ),
        (
            "magento",
            "sku|name|price|use_config_manage_stock|manage_stock|qty",
            "{}|A|1|",
            ["0|0|0", "0|0|4", "1|0|0"],
        ),
    ],
)
def test_what_a_source_does_not_track_and_has_no_units_of_is_not_counted(
    platform, filled, start, cells, load
):
    lines = (start.format(id) + end for id, end in zip("abc", cells, strict=True))
    load(export(platform, filled, *lines))
    assert stock() == {"a": None, "b": 4, "c": 0}
    assert products.get("a").in_stock


def test_a_flag_that_someone_added_to_a_platforms_export_is_followed(load):
    load("Handle,Title,Variant Price,Variant Inventory Qty,Show in shop\na,A,1,1,no\n")
    assert products.get("a").archived


def test_naming_the_sku_column_changes_no_id(load):
    load("ID,Type,SKU,Name,Published,Regular price\n7,simple,A,A,1,2\n", "--column", "sku=SKU")
    assert shown("sku") == {"A": "A"}
