"""Storing, reading and removing the pictures of products, and the shop's logo."""

import hashlib
from collections.abc import Sequence
from functools import partial
from typing import IO, Any, NamedTuple

from catalog.caches import Cache
from catalog.cards import arrange
from catalog.models import Product, Shop, products
from catalog.models.picture import Logo, Picture, logos, pictures
from catalog.shop import stored_shop
from tablestock import AlreadyExists, Children, Conflict, Invalid, retrying, transaction

MAX_UPLOAD = 20_000_000
# The longest side of each size, in pixels.
PICTURE_SIDES = {"small": 520, "large": 1200}
LOGO_SIDES = {"small": 400}
# A picture is named after its content, so only its removal can make a copy wrong.
_served = Cache[bytes](32_000_000, len, max_age=600)


class Source(NamedTuple):
    """Where a picture is: uploaded under a product, or at an address. Without either, a tile."""

    product_id: str = ""
    name: str = ""
    url: str = ""
    # What the tile takes its initials and colour from.
    title: str = ""


def source_of(variants: Sequence[Product], shop: Shop) -> Source:
    """The first picture that may be shown. A product that has none borrows a variant's."""
    for product in variants:
        if product.picture:
            return Source(product.id, product.picture)
        if product.picture_url and product.picture_host in shop.picture_hosts:
            return Source(url=product.picture_url)
    return Source(title=variants[0].title[:200])


def read_picture(stored: Children[Any, Any], owner_id: str, name: str) -> bytes:
    return _served.get((stored, owner_id, name), lambda: stored.get(owner_id, name).webp)


def set_picture(product_id: str, file: IO[bytes] | None) -> None:
    """Replace the product's picture, or with `None` remove it. Raises `Invalid` for a bad file."""
    sizes = _reencoded(file, PICTURE_SIDES)

    def attempt() -> Product:
        product = products.get(product_id)
        _replace(product, "picture", sizes)
        return product

    product = retrying(attempt, "this product’s picture", on=(AlreadyExists, Conflict))
    arrange(groups=[product.group])


def set_logo(file: IO[bytes] | None) -> None:
    sizes = _reencoded(file, LOGO_SIDES)
    retrying(
        lambda: _replace(stored_shop(), "logo", sizes), "the logo", on=(AlreadyExists, Conflict)
    )


def as_logo(file: IO[bytes]) -> bytes:
    """What `set_logo` would store."""
    return _reencoded(file, LOGO_SIDES)["small"]


def _reencoded(file: IO[bytes] | None, sides: dict[str, int]) -> dict[str, bytes]:
    if file is None:
        return {}
    if file.seek(0, 2) > MAX_UPLOAD:
        raise Invalid(
            f"This file is larger than {MAX_UPLOAD // 10**6} MB. Save it smaller and send it again."
        )
    file.seek(0)
    # Imported late, so that a process which takes no upload never loads Pillow.
    from storefront.webp import reencode

    return reencode(file, sides)


def _replace(owner: Product | Shop, attribute: str, sizes: dict[str, bytes]) -> None:
    """One transaction, so that no picture is ever left behind or missing."""
    kind, stored = (Picture, pictures) if isinstance(owner, Product) else (Logo, logos)
    # Named after its content, so that browsers may keep it for ever.
    name = hashlib.sha256(b"".join(sizes.values())).hexdigest()[:20] if sizes else ""
    with transaction() as writes:
        seen = owner.unchanged(getattr(type(owner), attribute))
        writes.adjust(owner, only_if=seen, **{attribute: name})
        missing = {f"{name}-{size}": webp for size, webp in sizes.items()}
        for row in stored.of(owner.id):
            if not missing.pop(row.id, None):
                writes.delete(row)
                writes.on_commit(partial(_served.forget, (stored, owner.id, row.id)))
        for id, webp in missing.items():
            writes.create(kind(parent_id=owner.id, id=id, webp=webp))
