"""The headers and words of any product list, and the terms that describe a platform's."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from catalog.models.product import DETAILS
from catalog.prices import CODES
from tablestock.sheets import Layout, Row, Sheet

Cells = dict[str, str]


def names(text: str) -> list[str]:
    return re.split(r",\s+", text)


def word(cell: str) -> str:
    """A keyword such as yes or shipped, however it was typed."""
    return unicodedata.normalize("NFKC", cell).casefold().rstrip(".")


_ON_HAND = "stock on hand, quantity on hand, qty on hand"
# The field that fills an attribute, where that has another name.
FIELD_OF = {"picture_url": "picture"}
FIELDS = {
    "id": names(
        """id, product id, sku, product sku, seller sku, item id, product code, item code,
        product number, product no, item number, item no, article number, article no,
        part number, part no, stock code, code, reference, ref, variant sku, artikelnummer"""
    ),
    "name": names("name, product name, item name, title, product title, product, item"),
    "description": names(
        """description, product description, item description, long description, desc, details,
        short description"""
    ),
    "price": names(
        """price, unit price, selling price, sales price, retail price, regular price, list price,
        product price, item price, price each, price per unit, sale price, preis"""
    ),
    "stock": names(
        f"""stock, units in stock, stock quantity, stock qty, quantity in stock, qty in stock,
        stock level, {_ON_HAND}, quantity, qty, inventory quantity, inventory, quantity available,
        available quantity, on hand, in stock, available, units, bestand, units on hand"""
    ),
    "archived": ["archived"],
    "category": names("category, product category, category name, categories, collection"),
    "group": names("variant group, item group id, group"),
    "variant": names("variant, variant name, variation"),
    "sku": names("sku, product sku, seller sku, variant sku"),
    "picture": names("picture url, image url, image link, picture, image, images, photo"),
    # Only when it is named, since a rate on a product makes the shop add that tax to its price.
    "tax_rate": [],
    # These are read on the way to those.
    "on_hand": names(f"on hand, {_ON_HAND}, units on hand"),
    "counted": names("counted, tracked, track stock, track inventory, manage stock"),
    "location": names("location, location name, warehouse, source code"),
    "parent": names("parent sku, parent id, parent"),
    "currency": names("currency, currency code"),
    "published": names("published, is published, online, is online, for sale, live, is live"),
    "active": names("active, is active, enabled, is enabled, aktiv"),
    "visible": names("visible, is visible, visibility, product visible"),
    "status": names("status, product status, post status, listing status"),
    "hidden": names("hidden, is hidden, disabled, inactive, draft"),
}
for _name, _label in DETAILS.items():
    FIELDS.setdefault(FIELD_OF.get(_name, _name), []).extend([_name, _label])
# What a user may point to a column, with its label.
CHOICES = {
    "id": "ID",
    **{name: name.capitalize() for name in ("name", "description", "price", "stock")},
    **{FIELD_OF.get(name, name): label for name, label in DETAILS.items()},
    "tax_rate": "Tax rate",
    "published": "On sale or not",
}
# Where the first is blank, the second stands in.
STAND_INS = {"id": "post_id", "description": "summary", "category": "taxonomy"}
FLAGS = ("published", "active", "visible", "status", "hidden")
OPTIONS = tuple(f"option{number}" for number in range(1, 7))

YES = names(
    """1, 1.0, yes, y, true, t, on, x, ja, oui, active, enabled, publish, published, public,
    visible, online, live, available, for sale, on sale, in stock"""
)
NO = names(
    """0, 0.0, -1, no, n, false, f, off, nein, non, inactive, disabled, draft, pending, private,
    unpublished, hidden, unlisted, invisible, not visible, offline, archived, deleted, trash,
    discontinued, not for sale"""
)
# What is no yes, in a column such as Archived or Cancelled.
NOT_SET = {"", *names("0, 0.0, no, n, false, f, off, nein, non, -, –, none, active, n/a")}
# In place of a stock figure.
UNLIMITED = names("unlimited, infinite, ∞, made to order, not counted, not tracked, untracked")


@dataclass(frozen=True)
class Platform(Layout):
    """A kind of product list. Its own headers come first, and then the plain ones."""

    required: tuple[str, ...] = ("id",)
    vital: tuple[str, ...] = ("name", "description", "price", "stock", "archived")
    alike: frozenset[str] = frozenset({"id", "sku", "handle", "post_id", "group"})
    units: str = f"{CODES}|each|pcs|units"
    # Whether descriptions are HTML.
    html: Literal["always", "perhaps", "never"] = "always"
    # A line break in them is written as a backslash and an n.
    escapes_lines: bool = False
    # It keeps prices with more decimals than it charges.
    rounds_prices: bool = False
    # What words in its flag columns say about being on sale.
    words: Mapping[str, bool] = field(default_factory=dict)
    # A pattern of its headers that look like such a flag, and are about something else.
    other_flags: str = ""
    # A flag's word for what is sold only as another product's variant.
    only_as_variant: str | None = None
    # Whether a row says, in the platform's own way, that its stock is not tracked.
    untracked: Callable[[Cells], bool] = lambda cells: False
    # Brings rows that are laid out in a way of their own into the shape of Shopify's.
    reshape: Callable[[Sheet, Iterable[Row]], Iterator[Row]] | None = None
    # What it writes in place of a price, and of a stock figure.
    no_price: str = ""
    stock_words: Mapping[str, str] = field(default_factory=dict)
    # A pattern of its headers that hold one location's stock each.
    locations: str = ""
    # With no stock column, those after this header are one location each.
    locations_after: str = ""
    # A pattern of the types whose rows stand for their variants.
    parents: str = ""
    # Patterns of what it adds to an option's value, such as a colour code, and to a category.
    swatch: str = ""
    category_code: str = ""
    # What it calls the only variant of a product that has no options.
    sole_variant: str = ""
    # Patterns of what separates several categories or pictures, and the levels of a category.
    separator: str = ""
    levels: str = ""
    # Categories that every product is in.
    roots: tuple[str, ...] = ()
    # Where its pictures are, if it gives only their names.
    media: str = ""

    def with_plain_headers(self) -> "Platform":
        own = self.fields
        merged = {name: [*own.get(name, ()), *FIELDS.get(name, ())] for name in {**FIELDS, **own}}
        return replace(self, fields=merged)
