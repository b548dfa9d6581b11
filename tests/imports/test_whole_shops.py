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
    return [text.partition(". Name the right")[0].rstrip(".") for text in done["warning_messages"]]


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
        "A price was rounded to two decimals: row 3",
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
        "A price was rounded to two decimals: row 2",
        f"{HIDDEN}: row 3",
    ]
    assert offers() == {"1": "Honey|16.59|9|Pantry||HON", "2": "Wax|3.00|0|||"}


def test_a_flag_that_someone_added_to_a_platforms_export_is_named(load):
    done = load("Handle,Title,Variant Price,Variant Inventory Qty,Show in shop\na,A,1,1,no\n")
    assert "“Show in shop” may say what is on sale" in done["warning_messages"][0]


def test_naming_the_sku_column_changes_no_id(load):
    load("ID,Type,SKU,Name,Published,Regular price\n7,simple,A,A,1,2\n", "--column", "sku=SKU")
    assert shown("sku") == {"A": "A"}
