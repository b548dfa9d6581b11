"""What the shop sells, and the ways in which buyers look for it."""

import re
from collections.abc import Sequence
from decimal import Decimal
from unicodedata import normalize

from catalog.models.named import Named
from catalog.models.stocked import MAX_NAME, Stocked
from tablestock import (
    Entity,
    Flag,
    Independents,
    Integer,
    Text,
    TextList,
    Timestamp,
    independent,
    searchable,
    sorted_by,
)

# The optional texts, each with its label. Forms, imports and exports all take them from here.
DETAILS = {
    "category": "Category",
    "group": "Group of variants",
    "variant": "Variant",
    "sku": "SKU",
    "picture_url": "Picture address",
}
# All that staff type in.
FIELDS = {
    "name": "Name",
    "description": "Description",
    "price": "Price",
    **DETAILS,
    "tax_rate": "Tax rate, in percent",
}

MAX_SIBLINGS = 99
# Strict, since an allowed host is written into a header, and since a browser must find the same
# host in an address as we do.
HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.)+[a-z0-9-]{1,63}(?::[0-9]{1,5})?", re.ASCII)
_ADDRESS = re.compile(r"https://([^/?#]+)(?:[/?#][^\x00-\x1f]*)?", re.IGNORECASE | re.ASCII)
# What sets a label off from a name. A space alone does not: “Paint it Black” comes in white too.
_SET_OFF = r"[(\[,:|]|\s[/–—-]\s"


def picture_host(url: str) -> str:
    """The host of an https address, or "" for anything else."""
    address = _ADDRESS.fullmatch(url)
    host = address[1].lower().removesuffix(":443") if address else ""
    return host if HOST.fullmatch(host) else ""


def _check_picture_url(url: str) -> None:
    if url and not picture_host(url):
        raise ValueError("Give an address that starts with https://, such as a browser shows.")


def _is_card(archived: bool, group: str, behind: str) -> bool:
    return not archived and not (group and behind)


def _is_priced(archived: bool, group: str, behind: str, price: Decimal | None) -> bool:
    return _is_card(archived, group, behind) and price is not None


def _is_filed(archived: bool, group: str, behind: str, category: str, fronts: bool) -> bool:
    return bool(category) and (_is_card(archived, group, behind) or (fronts and not archived))


def _is_filed_and_priced(
    archived: bool, group: str, behind: str, category: str, fronts: bool, price: Decimal | None
) -> bool:
    return _is_filed(archived, group, behind, category, fronts) and price is not None


def _place_in_group(position: int) -> int:
    """Those that staff have not placed come last."""
    return position or 10**9


def _less_label(name: str, label: str, separator: str = _SET_OFF) -> str:
    """The name without the label that it ends with, or else as it is."""
    if not label:
        return name
    parts = r"[\s,/|]+".join(map(re.escape, re.split(r"[\s,/|]+", label.strip())))
    ending = re.search(rf"(?:{separator})\s?{parts}[)\]]?$", name, re.IGNORECASE)
    return (ending and name[: ending.start()].rstrip(" ,:|–—-")) or name


class Product(Stocked, Named):
    key = independent("PRODUCT")

    category: Text = Text(help_text="Such as Mugs. Buyers can browse by it.")
    group: Text = Text(help_text="Products with the same text here are shown as one card.")
    variant: Text = Text(help_text="Its label within the group, such as Blue or XL.")
    sku: Text = Text(help_text="Your own code for it. Search finds it.")
    picture_url: Text = Text(
        max_length=2_000,
        validators=[_check_picture_url],
        help_text="For a picture on another site. Upload your own from the product’s page.",
    )
    # The name of an uploaded picture, whose rows are children of this one.
    picture: Text = Text("ts_picture")
    added: Timestamp = Timestamp("ts_added", auto="created")

    # Its place among its group's variants, from 1.
    position: Integer = Integer("ts_position")

    # The rest is kept by `catalog.cards`. A group's cheapest variant is its front: it stands for
    # the group in the sorted lists. On each of the others, this is the group's title.
    behind: Text = Text("ts_behind")
    # One of those others that is the cheapest in its category, and so the group's front there.
    fronts: Flag = Flag("ts_fronts")
    # On a front: the others in the order of their prices, and whether any costs more.
    siblings: TextList = TextList("ts_siblings", max_items=MAX_SIBLINGS)
    price_varies: Flag = Flag("ts_price_varies")
    # On a front: the group's title unless it is its own, and whose picture it shows if it has none.
    card_title: Text = Text("ts_card_title")
    pictured: Text = Text("ts_pictured", max_length=2_048)

    # Only cards have these entries, so a page of entries is a page of cards.
    by_name = sorted_by("name", when=_is_card)
    by_price = sorted_by("price", when=_is_priced)
    by_added = sorted_by("added", when=_is_card)
    category_by_name = sorted_by("name", within="category", when=_is_filed)
    category_by_price = sorted_by("price", within="category", when=_is_filed_and_priced)
    category_by_added = sorted_by("added", within="category", when=_is_filed)

    by_group = sorted_by(
        _place_in_group,
        "added",
        within="group",
        when=lambda group, archived: group and not archived,
    )
    words = searchable("sku", "name", "variant", "id", when=lambda archived: not archived)
    # Apart, so that a shop's past does not crowd what it sells out of a page of hits.
    archived_words = searchable("sku", "name", "variant", "id", when="archived")

    def __str__(self) -> str:
        """With its variant, or a cart and a packing slip could not tell two sizes apart."""
        name = super().__str__()
        if self.variant in ("", name) or name != self.title:
            return name
        return f"{name} ({self.variant})"

    @property
    def line_name(self) -> str:
        if len(whole := str(self)) <= MAX_NAME:
            return whole
        label = f" ({self.variant[: MAX_NAME // 2]})" if self.variant else ""
        return self.title[: MAX_NAME - len(label)] + label

    @property
    def in_stock(self) -> bool:
        """Without a call, so a drop counts as in stock. Its own page reads what is left."""
        return self.on_sale and bool(self.drop or self.available)

    @property
    def picture_host(self) -> str:
        return picture_host(self.picture_url)

    @property
    def title(self) -> str:
        """The name less its variant: “Shirt (Blue, M)” and “Shirt - Blue / M” are “Shirt”."""
        return _less_label(super().__str__(), self.variant)

    @property
    def choice(self) -> str:
        """What tells it from the other variants of its group."""
        return self.variant or str(self)


class LabelTaken(Entity):
    """The product that was last given a label in a group. See `catalog.labels`."""

    key = independent("#LABEL", listed=False)
    never_shown = True
    transient = True

    product_id: Text = Text(max_length=2_048)
    expires_at: Integer = Integer()


def plain_label(label: str) -> str:
    """The same for labels that a buyer could not tell apart. “A” and “A+” they can."""
    return "".join(normalize("NFKC", label).casefold().split())


def title_of(variants: Sequence[Product]) -> str:
    """What a group is called. “Cap S” and “Cap M” differ, so their endings are their labels."""
    first = variants[0]
    if all(variant.title == first.title for variant in variants):
        return first.title
    return _less_label(first.title, first.variant, r"[\s/–—-]")


products = Independents(Product)
labels_taken = Independents(LabelTaken)
