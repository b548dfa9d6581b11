"""How each platform lays out its export. `variants` and `reading` hold the rules for all."""

from dataclasses import replace

from imports.products.headers import OPTIONS, Platform, names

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
        "category": ["Type"],
        "taxonomy": ["Product Category"],
        "sku": ["Variant SKU"],
        "picture": ["Variant Image", "Variant image URL"],
        "photo": ["Image Src", "Product image URL"],
        "published": ["Published", "Published on online store"],
        **{option: [f"{option} Value"] for option in OPTIONS[:3]},
    },
    signs=[_HANDLE, ["Option1 Value", "Variant Price", "Body (HTML)"]],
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
    stock_words={"instock": "", "in_stock": "", "outofstock": "0", "out_of_stock": "0"},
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
        "picture": ["base_image"],
        "published": ["product_online"],
        "variants": ["configurable_variations"],
    },
    signs=[["sku"], ["product_online", "attribute_set_code", "store_view_code"]],
    words={"2": False, "catalog": True, "search": True, "catalog, search": True},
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
TABLE = Platform(
    "a table's items", {"pk": ["PK"], "sk": ["SK"]}, signs=[["PK"], ["SK"], ["GSI1"]], html="never"
)
OURS = Platform(
    "this shop's own export",
    {},
    signs=[[header] for header in ("id", "name", "description", "price", "stock", "archived")],
    html="never",
)
PLAIN = Platform("a product list", {}, html="perhaps")

# The first that fits is taken.
_KINDS = (WIX, SHOPIFY_INVENTORY, SHOPIFY, WOOCOMMERCE, MAGENTO, PRESTASHOP, TABLE, OURS, PLAIN)
PLATFORMS = [platform.with_plain_headers() for platform in _KINDS]
