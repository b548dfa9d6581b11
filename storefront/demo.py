"""The shop of `serve --demo`: the samples, with names, categories, variants and pictures."""

from decimal import Decimal
from typing import Any

from catalog.models import DeliveryOption, Product, products
from catalog.money import rounded
from catalog.operations import add_product, edit_product
from catalog.samples import populate
from catalog.shop import change_shop
from storefront import drawings
from storefront.pictures import set_picture

_WALLS = {"Kitchen": "#efe4d3", "Living": "#dfe7df", "Clothes": "#e2e6ee", "Paper": "#f1e0da"}
_BLUE, _GREEN, _RUST, _OCHRE, _IRON = "#3f6591", "#5d8a72", "#bd6244", "#d6a243", "#39434a"

# For each name: its category, its drawing and its description.
_WARES = {
    "Stoneware mug": ("Kitchen", drawings.mug, "Dipped by hand, so no two match. Holds 350 ml."),
    "Fruit bowl": ("Kitchen", drawings.bowl, "Glazed earthenware, 26 cm across."),
    "Beeswax candle": (
        "Living",
        drawings.candle,
        "Burns for thirty hours, in a jar worth keeping.",
    ),
    "Clay planter": ("Living", drawings.plant, "With a hole and a saucer. The plant is up to you."),
    "Pleated lamp": ("Living", drawings.lamp, "A linen shade on an oak stem, 42 cm tall."),
    "Pocket notebook": ("Paper", drawings.notebook, "Ninety-six plain pages that lie flat."),
    "Cast iron teapot": ("Kitchen", drawings.teapot, "Keeps four cups hot. Enamelled inside."),
    "Bud vase": ("Living", drawings.vase, "For the three stems that a walk brings home."),
    "Canvas tote": ("Clothes", drawings.tote, "Heavy cotton, leather handles and one pocket."),
    "Striped shirt": ("Clothes", drawings.shirt, "Thick cotton jersey, cut straight."),
}
# The samples keep their IDs, prices and stock.
_SAMPLES = {
    "p#0": ("Stoneware mug", "Blue", _BLUE),
    "p#1": ("Fruit bowl", "", _GREEN),
    "p#2": ("Beeswax candle", "", _OCHRE),
    "p#3": ("Clay planter", "", _RUST),
    "p#4": ("Pleated lamp", "", _OCHRE),
    "p#5": ("Pocket notebook", "", _GREEN),
}
# ID, name, variant, colour, price and stock.
_MORE = [
    ("mug-green", "Stoneware mug", "Green", _GREEN, "9.99", 7),
    ("mug-rust", "Stoneware mug", "Rust", _RUST, "9.99", 0),
    ("teapot", "Cast iron teapot", "", _IRON, "58.00", 5),
    ("vase", "Bud vase", "", _BLUE, "19.00", 12),
    ("tote", "Canvas tote", "", _RUST, "32.00", 20),
    ("shirt-s", "Striped shirt", "S", _BLUE, "36.00", 4),
    ("shirt-m", "Striped shirt", "M", _BLUE, "36.00", 9),
    ("shirt-l", "Striped shirt", "L", _BLUE, "36.00", 6),
    ("shirt-xl", "Striped shirt", "XL", _BLUE, "39.00", 3),
]


def open_demo_shop() -> None:
    populate()
    change_shop(
        name="Table & Shelf",
        home_text="Well-made things for every day, from small workshops. "
        "This is a demo: order what you like, and nothing is charged.",
        contact_text="Your address and opening hours go here. Staff change them under Settings.",
        pay_by_transfer=True,
        transfer_instructions="Your bank details go here. This is a demo, so send no money.",
        pay_on_delivery=True,
        delivery_options=(
            DeliveryOption("By post", rounded(Decimal("4.90")), free_above=Decimal(60)),
            DeliveryOption("Collect from the workshop", collection=True),
        ),
        tax_rate=Decimal(20),
        prices_include_tax=True,
        allow_guests=True,
    )
    for id, (name, variant, colour) in _SAMPLES.items():
        edit_product(products.get(id), **_described(name, variant))
        _paint(id, name, colour)
    for id, name, variant, colour, price, stock in _MORE:
        product = Product(
            id=id, price=rounded(Decimal(price)), quantity=stock, **_described(name, variant)
        )
        add_product(product, by="demo", reason="Sample data")
        _paint(id, name, colour)


def _described(name: str, variant: str) -> dict[str, Any]:
    category, thing, description = _WARES[name]
    return {
        "name": f"{name} ({variant})" if variant else name,
        "description": description,
        "category": category,
        "group": name if variant else "",
        "variant": variant,
        "tax_rate": Decimal(5) if category == "Paper" else None,
        "sku": f"TS-{thing.__name__}-{variant}".rstrip("-").upper(),
    }


def _paint(id: str, name: str, colour: str) -> None:
    category, thing, _ = _WARES[name]
    set_picture(id, drawings.draw(thing, colour, _WALLS[category]))
