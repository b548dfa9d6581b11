"""`{% picture product "small" %}`, `{% links menu %}` and `{% cards page %}`."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

from django import template
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from django.utils.text import Truncator

from catalog.models import Product
from catalog.money import currency
from storefront.cards import Card
from storefront.pictures import Source, source_of

register = template.Library()
TINTS = 6


@register.simple_tag(takes_context=True)
def picture(
    context: template.Context, product: Product, size: str, variants: Sequence[Product] = ()
) -> str:
    """Its picture or one of its `variants`', or else a tile. `size` is thumb, small or large."""
    source = source_of([product, *variants], context["shop"])
    # Beside its name, a small picture says nothing more.
    return _picture(source, size, alt=str(product) if size == "large" else "")


@register.simple_tag
def links(menu: Iterable[tuple[str, str, bool]]) -> str:
    """For each label, address and whether it is the current one."""
    return mark_safe("".join(_link(*each) for each in menu))


@lru_cache(maxsize=2048)
def _link(label: str, url: str, current: bool) -> str:
    mark = mark_safe(' aria-current="true"' if current else "")
    return format_html('<a href="{}"{}><bdi>{}</bdi></a>', url, mark, Truncator(label).chars(40))


@register.simple_tag
def cards(page: Iterable[Card]) -> str:
    code = currency()
    return mark_safe("".join(_card(card, code) for card in page))


@lru_cache(maxsize=2048)
def _card(card: Card, code: str) -> str:
    """Rendering a page's cards anew would take a third of its time."""
    context = {"card": card, "currency": code, "picture": _picture(card.picture, "small")}
    return render_to_string("storefront/_card.html", context)


def _picture(source: Source, size: str, alt: str = "") -> str:
    if not (source.name or source.url):
        return format_html(
            '<span class="picture {} blank tint-{}" data-initial="{}" aria-hidden="true"></span>',
            size,
            crc32(source.title.encode()) % TINTS,
            _initials(source.title),
        )
    large = size == "large"
    name = f"{source.name}-{'large' if large else 'small'}"
    return format_html(
        '<img class="picture {}" src="{}" alt="{}" loading="{}" referrerpolicy="no-referrer">',
        size,
        source.url or reverse("picture", args=[source.product_id, name]),
        alt,
        "eager" if large else "lazy",
    )


def _initials(title: str) -> str:
    """Two, since a page that is sorted by name would be a wall of one letter."""
    return "".join(word[0] for word in re.findall(r"\w[\w'’]*", title)[:2]).upper()
