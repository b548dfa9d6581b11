"""Filling a shop, and reading its storefront as a buyer does."""

from decimal import Decimal
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from catalog.models import Product
from catalog.operations import arrange, stage_product
from tablestock import write_each


def ware(id, name="", price=5, quantity=9, **values):
    price = None if price is None else Decimal(price)
    return Product(id=id, name=name or id, price=price, quantity=quantity, **values)


def variant(title, label, **values):
    return ware(f"{label}-{title}", f"{title} ({label})", group=title, variant=label, **values)


def stock_up(*wares):
    results = write_each(wares, lambda writes, it: stage_product(writes, it, by="test"))
    assert [error for _, error in results if error] == []
    arrange(groups=[it.group for it in wares], categories=[it.category for it in wares])


def titles(page):
    return [heading.get_text() for heading in page.html.select(".wares h2")]


def cards(page):
    return [" ".join(card.get_text(" ").split()) for card in page.html.select(".wares li")]


def menu(page):
    return [link.get_text() for link in page.html.select("[aria-label=Categories] a")]


def sources(page):
    return [image["src"] for image in page.html.select("main img")]


def all_titles(page):
    onward = page.html.select_one("a[rel=next]")
    return titles(page) + (all_titles(page.visitor.open("/" + onward["href"])) if onward else [])


def upload(image=None, format="PNG", **options):
    (image or Image.new("RGB", (30, 20), "red")).save(file := BytesIO(), format, **options)
    return SimpleUploadedFile(f"picture.{format.lower()}", file.getvalue())
