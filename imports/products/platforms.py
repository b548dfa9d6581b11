"""How each platform lays out its export. The rules that hold for all are in `entries`."""

from dataclasses import replace

from imports.products import shapes
from imports.products.headers import NO, OPTIONS, Platform, names

_HANDLE = ["Handle", "URL handle"]
SHOPIFY = Platform(
    "a Shopify export",
    {
        # SKUs are often blank or repeated there, so handle and option values make the ID.
        "id": _HANDLE,
        "handle": _HANDLE,
        "name": ["Title"],
        "description": ["Body (HTML)"],
        "price": ["Variant Price"],
        "stock": ["Variant Inventory Qty", "Inventory quantity"],
        "tracker": ["Variant Inventory Tracker", "Inventory tracker"],
        "category": ["Type"],
        "taxonomy": ["Product Category"],
        "sku": ["Variant SKU"],
        "picture": ["Variant Image", "Variant image URL"],
        "photo": ["Image Src", "Product image URL"],
        "published": ["Published", "Published on online store"],
        **{option: [f"{option} Value"] for option in OPTIONS[:3]},
    },
    signs=[_HANDLE, ["Option1 Value", "Variant Price", "Body (HTML)"]],
    untracked=lambda cells: cells.get("tracker") == "",
    other_flags="metafields|^Google Shopping|^Published (At|Scope)",
    levels=" > ",
    roots=("Uncategorized",),
)
SHOPIFY_INVENTORY = replace(
    SHOPIFY,
    name="a Shopify inventory",
    fields={
        **SHOPIFY.fields,
        "stock": ["Available", "Available (not editable)", "On hand (current)", "On hand (new)"],
        "on_hand": ["On hand (current)", "On hand (new)"],
        "recount": ["On hand (new)"],
    },
    signs=[_HANDLE, ["Option1 Value"], ["Location", "COO"]],
    stock_words={"not stocked": ""},
    locations_after="COO",
)
WOOCOMMERCE = Platform(
    "a WooCommerce export",
    {
        "id": ["SKU", "ID"],
        "post_id": ["ID"],
        "type": ["Type"],
        "description": ["Description"],
        "summary": ["Short description"],
        "price": ["Regular price"],
        "in_stock": ["In stock?"],
        "category": ["Categories"],
        "picture": ["Images"],
        "visible": ["Visibility in catalog"],
        **{option: [f"Attribute {option[-1]} value(s)"] for option in OPTIONS},
    },
    signs=[
        ["SKU", "ID"],
        ["Type"],
        ["Regular price"],
        ["Parent", "Published", "Visibility in catalog", "In stock", "Sale price"],
    ],
    never=["In stock?"],
    untracked=lambda cells: (
        cells.get("stock") == ""
        and cells.get("in_stock") in ("1", "backorder")
        and cells.get("type") != "external"  # sold on another site
    ),
    escapes_lines=True,
    rounds_prices=True,
    words={"2": False, "catalog": True, "search": True},  # 2 awaits review
    other_flags="^Attribute|^Meta:",
    stock_words={"parent": ""},  # shared among the variations, so unknown for each
    parents="variable|grouped",
    separator=r"(?<!\\),\s+|,(?=https?:)",
    levels=" > ",
    roots=("Uncategorized",),
)
WIX = Platform(
    "a Wix export",
    {
        # Variants often share a SKU there. They are then told apart as Shopify's are.
        "id": ["sku", "handleId", "handle"],
        "handle": ["handleId", "handle"],
        "type": ["fieldType"],
        "description": ["plainDescription"],
        "surcharge": ["surcharge"],
        "category": ["collection", "categorySlugs"],
        "photo": ["productImageUrl", "media"],
        **{
            option: [f"productOptionDescription{option[-1]}", f"productOptionChoices{option[-1]}"]
            for option in OPTIONS
        },
    },
    signs=[["handleId", "handle"], ["fieldType"]],
    stock_words={
        "instock": "unlimited",
        "in_stock": "unlimited",
        "outofstock": "0",
        "out_of_stock": "0",
    },
    other_flags="^preOrder",
    parents="product",
    swatch=r"^(#\w+|rgba?\(.*\)|[a-z]+):(?=\S)",
    separator=";",
    media="https://static.wixstatic.com/media/",
)
MAGENTO = Platform(
    "a Magento export",
    {
        "id": ["sku"],
        "type": ["product_type"],
        "store_view": ["store_view_code"],
        "summary": ["short_description"],
        "stock": ["qty"],
        "own_choice": ["use_config_manage_stock"],
        "managed": ["manage_stock"],
        "picture": ["base_image"],
        "published": ["product_online"],
        "variants": ["configurable_variations"],
    },
    signs=[["sku"], ["product_online", "attribute_set_code", "store_view_code"]],
    words={"2": False, "catalog": True, "search": True, "catalog, search": True},
    never=["manage_stock"],
    untracked=lambda cells: cells.get("managed") == "0" and cells.get("own_choice") == "0",
    only_as_variant="not visible individually",
    other_flags="^map_|qty_inc|^hide_from_product_page|^display_product_options",
    rounds_prices=True,
    parents="configurable|grouped|bundle",
    separator=",",
    levels=r"(?<!\\)/",
    roots=("Default Category",),
)
_PRESTASHOP_PRICES = names(
    "Price tax included, Price (tax incl.), Price tax excluded, Price (tax excl.)"
)
PRESTASHOP = Platform(
    "a PrestaShop list",
    {
        "post_id": ["Reference #", "Reference"],
        "summary": ["Summary", "Short description"],
        "price": _PRESTASHOP_PRICES,
        "category": ["Categories (x,y,z...)"],
        "sku": ["Reference #", "Reference"],
        "picture": ["Image URLs (x,y,z...)"],
        "active": ["Active (0/1)"],
        "published": ["Available for order (0 = No, 1 = Yes)"],
    },
    signs=[["Product ID", "ID"], ["Active (0/1)", *_PRESTASHOP_PRICES]],
    never=["Unit price"],  # by the litre or gram
    rounds_prices=True,
    words={"both": True, "catalog": True, "search": True, "none": False},
    other_flags="^Available online only",
    separator=",",
    roots=("Home",),
)
SQUARE = Platform(
    "a Square item library",
    {
        "id": ["SKU", "Token"],
        "post_id": ["Token"],
        "name": ["Item Name"],
        "option1": ["Variation Name"],
        "category": ["Categories", "Category"],
        "visible": ["Square Online Item Visibility"],
    },
    signs=[["Token"], ["Item Name"], ["Variation Name"]],
    html="perhaps",
    reshape=shapes.by_name,
    sole_variant="Regular",
    no_price="variable",
    locations="(?i)current.?quantity",
    stock_words={"no": ""},
    untracked=lambda cells: (
        {v for k, v in cells.items() if k.startswith("stock at")} in ({""}, {"No"})
    ),
    words={"unavailable": False},
    other_flags="Enabled|^Sellable|^Online Sale",  # Sellable is about units of sale
    separator=r"(?<!\\),\s*",
    levels=" > ",
    category_code=r" \((?=[A-Z]*\d|\w{20})[A-Z\d]+\)$",
)
SQUARESPACE = Platform(
    "a Squarespace export",
    {
        "id": ["SKU"],
        "handle": ["Product ID [Non Editable]"],
        "photo": ["Hosted Image URLs"],
        **{option: [f"Option Value {option[-1]}"] for option in OPTIONS},
    },
    signs=[["Variant ID [Non Editable]", "Hosted Image URLs"], ["Title"]],
    reshape=shapes.squarespace,
    separator=r",\s+|,(?=/)",
    levels="/",
)
ETSY = Platform(
    "an Etsy export",
    {
        "id": ["TITLE"],
        "picture": ["IMAGE1"],
        "choices1": ["VARIATION 1 VALUES"],
        "choices2": ["VARIATION 2 VALUES"],
    },
    signs=[["TITLE"], ["CURRENCY_CODE"], ["IMAGE1", "VARIATION 1 VALUES"]],
    html="never",
    reshape=shapes.etsy,
)
BIGCOMMERCE = Platform(
    "a BigCommerce export",
    {
        "id": ["Product ID", "ID", "Product Code/SKU"],
        "type": ["Item Type", "Item"],
        "sku": ["Product Code/SKU"],
        "choices": ["Options"],
        "stock": ["Current Stock Level", "Current Stock"],
        "tracking": ["Track Inventory", "Inventory Tracking"],
        "picture": ["Variant Image URL"],
        "photo": ["Internal Image URL (Export)", "Image URL (Import)", "Product Image URL - 1"],
        "published": ["Allow Purchases?"],
    },
    signs=[
        ["Item Type", "Item"],
        ["Product Code/SKU", "Inventory Tracking", "Image is Thumbnail"],
        ["Product Name", "Name"],
    ],
    never=["Track Inventory", "Retail Price", "Sale Price"],
    reshape=shapes.bigcommerce,
    untracked=lambda cells: cells.get("tracking", "").lower() == "none",
    rounds_prices=True,
    parents="product",
    separator=";",
    levels=r"(?<!\\)/",
)
_REFERENCE = ["Internal Reference", "default_code"]
ODOO = Platform(
    "an Odoo export",
    {
        "id": _REFERENCE,
        "sku": _REFERENCE,
        "post_id": ["External ID", "id"],
        "description": ["Sales Description", "description_sale"],
        "price": ["Sales Price", "list_price", "lst_price"],
        "stock": ["Quantity On Hand", "qty_available"],
        "tracker": ["Track Inventory", "is_storable"],
        "type": ["Product Type", "detailed_type"],
        "category": ["Product Category/Complete Name", "Product Category/Name", "Product Category"],
        "option1": ["Variant Values"],
        "published": ["Can be Sold", "sale_ok"],
    },
    signs=[_REFERENCE, ["Name"]],
    never=["Description"],  # internal notes
    html="perhaps",
    reshape=shapes.odoo,
    untracked=lambda cells: (
        cells.get("tracker", "yes").lower() in ("", *NO)
        or cells.get("type", "").lower() in ("service", "consumable")
    ),
    words={"": False},  # as it writes False
    swatch=r"(?:^|(?<= / ))[^:/]+: ",
    levels=" / ",
    roots=("All", "Saleable"),
)
TABLE = Platform(
    "a table's items", {"pk": ["PK"], "sk": ["SK"]}, signs=[["PK"], ["SK"], ["GSI1"]], html="never"
)
OURS = Platform(
    "this shop's own export",
    {"tax_rate": ["tax_rate"]},
    signs=[[header] for header in ("id", "name", "description", "price", "stock", "archived")],
    html="never",
)
PLAIN = Platform("a product list", {}, html="perhaps")

# The first that fits is taken.
_KINDS = (
    *(WIX, SHOPIFY_INVENTORY, SHOPIFY, WOOCOMMERCE, MAGENTO, PRESTASHOP),
    *(SQUARE, SQUARESPACE, ETSY, BIGCOMMERCE, ODOO, TABLE, OURS, PLAIN),
)
PLATFORMS = [platform.with_plain_headers() for platform in _KINDS]
