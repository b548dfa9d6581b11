"""`{% picture product "small" %}`: its picture, or a tile with its initials if it has none."""

import re
from collections.abc import Sequence
from zlib import crc32

from django import template
from django.urls import reverse
from django.utils.html import format_html

from catalog.models import Product

register = template.Library()
TINTS = 6


@register.simple_tag(takes_context=True)
def picture(
    context: template.Context, product: Product, size: str, variants: Sequence[Product] = ()
) -> str:
    """`size` is thumb, small or large. A product with no picture borrows one of its `variants`'."""
    shown = next(filter(context["shop"].shows_picture_of, [product, *variants]), None)
    if shown is None:
        return format_html(
            '<span class="picture {} blank tint-{}" data-initial="{}" aria-hidden="true"></span>',
            size,
            crc32(product.title.encode()) % TINTS,
            _initials(product.title),
        )
    large = size == "large"
    source = shown.picture_url
    if shown.picture:
        name = f"{shown.picture}-{'large' if large else 'small'}"
        source = reverse("picture", args=[shown.id, name])
    # Beside its name, a small picture says nothing more.
    return format_html(
        '<img class="picture {}" src="{}" alt="{}" loading="{}" referrerpolicy="no-referrer">',
        size,
        source,
        shown if large else "",
        "eager" if large else "lazy",
    )


def _initials(title: str) -> str:
    """Two, since a page that is sorted by name would be a wall of one letter."""
    return "".join(word[0] for word in re.findall(r"\w[\w'’]*", title)[:2]).upper()
