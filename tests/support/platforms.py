"""The header rows of other platforms' exports, in full, and a way to write rows under them."""

import csv
import io


def _numbered(count, *patterns):
    return "|".join(pattern.format(n) for n in range(1, count + 1) for pattern in patterns)


_SHOPIFY_VARIANT = f"Handle|Title|{_numbered(3, 'Option{} Name', 'Option{} Value')}|SKU|HS Code|COO"
HEADERS = {
    "shopify": f"""Handle|Title|Body (HTML)|Vendor|Product Category|Type|Tags|Published
        |{_numbered(3, "Option{} Name", "Option{} Value", "Option{} Linked To")}|Variant SKU
        |Variant Grams|Variant Inventory Tracker|Variant Inventory Qty|Variant Inventory Policy
        |Variant Fulfillment Service|Variant Price|Variant Compare At Price
        |Variant Requires Shipping|Variant Taxable|Variant Barcode|Image Src|Image Position
        |Image Alt Text|Gift Card|SEO Title|SEO Description|Google Shopping / Condition
        |Activity (product.metafields.shopify.activity)|Variant Image|Variant Weight Unit
        |Variant Tax Code|Cost per item|Included / International|Price / International
        |Compare At Price / International|Status""",
    "new shopify": f"""Title|URL handle|Description|Vendor|Product category|Type|Tags
        |Published on online store|Status|SKU|Barcode
        |{_numbered(3, "Option{} name", "Option{} value", "Option{} Linked To")}|Price
        |Compare-at price|Cost per item|Charge tax|Tax code|Unit price total measure
        |Unit price total measure unit|Unit price base measure|Unit price base measure unit
        |Inventory tracker|Inventory quantity|Continue selling when out of stock
        |Weight value (grams)|Weight unit for display|Requires shipping|Fulfillment service
        |Product image URL|Image position|Image alt text|Variant image URL|Gift card|SEO title
        |SEO description|Google Shopping / Google product category""",
    "shopify inventory": f"""{_SHOPIFY_VARIANT}|Location|Bin name|Incoming (not editable)
        |Unavailable (not editable)|Committed (not editable)|Available (not editable)
        |On hand (current)|On hand (new)""",
    "shopify orders": """Name|Email|Financial Status|Paid at|Fulfillment Status|Fulfilled at
        |Accepts Marketing|Currency|Subtotal|Shipping|Taxes|Total|Discount Code|Discount Amount
        |Shipping Method|Created at|Lineitem quantity|Lineitem name|Lineitem price
        |Lineitem compare at price|Lineitem sku|Lineitem requires shipping|Lineitem taxable
        |Lineitem fulfillment status|Billing Name|Shipping Name|Notes|Note Attributes|Cancelled at
        |Payment Method|Payment Reference|Refunded Amount|Vendor|Id|Tags|Risk Level|Source
        |Lineitem discount|Phone|Receipt Number|Location""",
    "woocommerce": f"""ID|Type|SKU|GTIN, UPC, EAN, or ISBN|Name|Published|Is featured?
        |Visibility in catalog|Short description|Description|Date sale price starts
        |Date sale price ends|Tax status|Tax class|In stock?|Stock|Low stock amount
        |Backorders allowed?|Sold individually?|Weight (kg)|Length (cm)|Width (cm)|Height (cm)
        |Allow customer reviews?|Purchase note|Sale price|Regular price|Categories|Tags
        |Shipping class|Images|Download limit|Download expiry days|Parent|Grouped products|Upsells
        |Cross-sells|External URL|Button text|Position
        |{_numbered(2, *(f"Attribute {{}} {x}" for x in ("name", "value(s)", "visible", "global")))}
        """,
    "wix": f"""handleId|fieldType|name|description|productImageUrl|collection|sku|ribbon|price
        |surcharge|visible|discountMode|discountValue|inventory|weight|cost
        |{_numbered(6, "productOptionName{}", "productOptionType{}", "productOptionDescription{}")}
        |{_numbered(6, "additionalInfoTitle{}", "additionalInfoDescription{}")}
        |{_numbered(2, "customTextField{}", "customTextCharLimit{}", "customTextMandatory{}")}
        |brand""",
    "new wix": f"""handle|fieldType|name|visible|plainDescription|categorySlugs|primaryCategorySlug
        |media|mediaAltText|ribbon|brand|price|strikethroughPrice|cost|inventory|preOrderEnabled
        |preOrderMessage|preOrderLimit|sku|barcode|weight|baseUnit|totalUnits
        |{_numbered(6, "productOptionName{}", "productOptionType{}", "productOptionChoices{}")}""",
    "magento": """sku|store_view_code|attribute_set_code|product_type|categories|product_websites
        |name|description|short_description|weight|product_online|tax_class_name|visibility|price
        |special_price|special_price_from_date|special_price_to_date|url_key|meta_title|base_image
        |small_image|thumbnail_image|created_at|updated_at|display_product_options_in|map_price
        |msrp_price|map_enabled|gift_message_available|msrp_display_actual_price_type
        |additional_attributes|qty|out_of_stock_qty|use_config_min_qty|is_qty_decimal
        |allow_backorders|min_cart_qty|max_cart_qty|is_in_stock|manage_stock|use_config_manage_stock
        |qty_increments|use_config_enable_qty_inc|enable_qty_increments|website_id|related_skus
        |additional_images|hide_from_product_page|custom_options|bundle_price_type
        |bundle_price_view|bundle_values|associated_skus|configurable_variations
        |configurable_variation_labels""",
    "prestashop": """Product ID|Active (0/1)|Name *|Categories (x,y,z...)|Price tax excluded
        |Tax rules ID|Wholesale price|On sale (0/1)|Discount amount|Discount percent
        |Discount from (yyyy-mm-dd)|Discount to (yyyy-mm-dd)|Reference #|Supplier reference #
        |Supplier|Manufacturer|EAN13|Ecotax|Weight|Quantity|Minimal quantity|Low stock level
        |Visibility|Additional shipping cost|Unity|Unit price|Summary|Description|Tags (x,y,z...)
        |URL rewritten|Text when in stock|Available for order (0 = No, 1 = Yes)
        |Product available date|Show price (0 = No, 1 = Yes)|Image URLs (x,y,z...)
        |Available online only (0 = No, 1 = Yes)|Condition|Out of stock action|ID / Name of shop
        |Advanced stock management|Depends On Stock|Warehouse""",
    "square": """Reference Handle|Token|Item Name|Variation Name|SKU|Description|Categories
        |Reporting Category|GTIN|Square Online Item Visibility|Item Type|Shipping Enabled
        |Pickup Enabled|Price|Online Sale Price|Archived|Sellable|Stockable|Option Name 1
        |Option Value 1|Default Unit Cost|"""
    + "|".join(
        f"{column} {place}"
        for place in ("Quay Store", "Barn")
        for column in ("Enabled", "Current Quantity", "New Quantity", "Stock Alert Count", "Price")
    ),
    "squarespace": f"""Product ID [Non Editable]|Variant ID [Non Editable]
        |Product Type [Non Editable]|Product Page|Product URL|Title|Description|SKU
        |{_numbered(3, "Option Name {}", "Option Value {}")}|Price|Sale Price|On Sale|Stock
        |Categories|Tags|Weight|Visible|Hosted Image URLs""",
    "etsy": f"""TITLE|DESCRIPTION|PRICE|CURRENCY_CODE|QUANTITY|TAGS|MATERIALS
        |{_numbered(10, "IMAGE{}")}
        |{_numbered(2, "VARIATION {} TYPE", "VARIATION {} NAME", "VARIATION {} VALUES")}|SKU""",
    "bigcommerce": """Item Type|Product ID|Product Name|Product Type|Product Code/SKU|Option Set
        |Product Description|Price|Cost Price|Retail Price|Sale Price|Allow Purchases?
        |Product Visible?|Product Availability|Track Inventory|Current Stock Level|Low Stock Level
        |Category|Product Image File - 1|Show Product Condition?|Product URL""",
    "new bigcommerce": """Item|ID|Name|Type|SKU|Options|Inventory Tracking|Current Stock|Low Stock
        |Price|Cost Price|Retail Price|Sale Price|Channels|Categories|Description|Is Visible
        |Is Featured|Show Product Condition|Variant Image URL|Internal Image URL (Export)
        |Image URL (Import)|Image is Thumbnail""",
    "odoo": """External ID|Favorite|Name|Internal Reference|Variant Values|Responsible|Sales Price
        |Cost|Product Category|Product Type|Track Inventory|Can be Sold|Quantity On Hand
        |Forecasted Quantity|Unit of Measure|Activity Exception Decoration""",
}


def _cells(row):
    return row.split("|") if isinstance(row, str) else row


def export(platform, filled, *rows):
    """`filled` names the columns that the rows give. The others are blank."""
    headers = [header.strip() for header in HEADERS[platform].split("|")]
    output = io.StringIO()
    writer = csv.DictWriter(output, headers, delimiter=";" if platform == "prestashop" else ",")
    writer.writeheader()
    writer.writerows(dict(zip(filled.split("|"), _cells(row), strict=True)) for row in rows)
    return output.getvalue()
