"""Exports whose rows do not say by themselves which product they belong to.

Each function gives every row a `handle`, which a product's rows share, as Shopify's do.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from html import unescape

from django.utils.text import slugify

from imports.products.headers import NO, OPTIONS, Cells
from tablestock.sheets import Row, Sheet, Unreadable

_NO_SIZES = (
    "The file has no stock or price for each size or colour, so the sizes were not made. "
    "Each listing is one product; add its variants on its page"
)
_SHARED_STOCK = "Stock that a product shares among its variants was given to none of them"
_PARTS = ("sku", "variant", "rule", "image", "video")
_PRICE_RULE = re.compile(r"\[(ADD|REMOVE|FIXED)\]\s*([^%]+)", re.IGNORECASE)
# Type=Radio|Name=Size|Value=S, or in the older export [RB]Size=S,[CS]Colour=Blue:#0000FF.
_NEW_OPTION = re.compile(r"Name=([^|]*)\|Value=(.*?)(?:\[[^\[\]]*\])?[|,\s]*(?=Type=|$)", re.DOTALL)
_OLD_OPTION = re.compile(r"(?:^|,)(?:\[\w+\])?([^=,]+)=(.*?)(?::(?:#|http)[^,]*)?(?=,[^=,]+=|$)")


def by_name(sheet: Sheet, rows: Iterable[Row]) -> Iterator[Row]:
    """Square repeats an item's name for each of its variations."""
    for row in rows:
        row.cells["handle"] = row.cells.get("name", "")
        yield row


def squarespace(sheet: Sheet, rows: Iterable[Row]) -> Iterator[Row]:
    """Only a product's first row has its title."""
    for family in _runs(rows, "name"):
        first = family[0].cells
        handle = first.get("handle") or first.get("name", "")
        for row in family:
            row.cells["handle"] = handle
        yield from family


def odoo(sheet: Sheet, rows: Iterable[Row]) -> Iterator[Row]:
    """A field with several values goes on in rows that are otherwise empty."""
    for first, *rest in _runs(rows, "name", "id"):
        values = (row.cells.get("option1") for row in (first, *rest))
        first.cells["option1"] = " / ".join(
            re.split(r",(?=[^,:]+: )", ",".join(filter(None, values)))
        )
        yield from by_name(sheet, [first])


def etsy(sheet: Sheet, rows: Iterable[Row]) -> Iterator[Row]:
    """A listing has no ID, and lists the SKUs and options of all its variations in one row."""
    titles = Counter[str]()
    for row in rows:
        cells = row.cells
        for field in ("name", "description"):
            if "&" in cells.get(field, ""):
                cells[field] = unescape(cells[field])
        slug = slugify(cells.get("name", ""), allow_unicode=True)[:60].strip("-") or "listing"
        titles[slug] += 1
        cells["handle"] = slug if titles[slug] == 1 else f"{slug}/{titles[slug]}"
        _set_id(sheet, cells, "")
        if "," in cells.get("sku", ""):
            cells["sku"] = ""
        if "," in cells.get("choices1", "") + cells.get("choices2", ""):
            sheet.findings.warn(_NO_SIZES, row.number)
        yield row


def bigcommerce(sheet: Sheet, rows: Iterable[Row]) -> Iterator[Row]:
    """Under a product's row stand those of its variants, pictures and price rules."""
    for family in _runs(map(_marked, rows), "is_product"):
        first = family[0].cells
        handle = first["id"] or first.get("sku") or first.get("name", "")
        variants = [row for row in family if row.cells["type"] in ("sku", "variant")]
        photos = (row.cells.get("photo") for row in family)
        first["photo"] = next(filter(None, photos), "")
        shared = bool(variants) and first.get("tracking", "").endswith("product")
        if shared:
            sheet.findings.warn(_SHARED_STOCK, family[0].number)
        for cells in (row.cells for row in variants):
            _set_id(sheet, cells, cells.get("sku", ""))
            cells |= zip(OPTIONS, (value for _, value in _choices(cells)), strict=False)
            cells["tracking"] = first.get("tracking", "")
            if shared:
                cells["stock"] = "0"
            _set_price(cells, cells.pop("price", ""))
        for rule in (row.cells for row in family if row.cells["type"] == "rule"):
            _follow(rule, [row.cells for row in variants])
        for row in variants:
            row.cells["name"] = ""
        for row in (family[0], *variants) if first["is_product"] else variants:
            row.cells["handle"] = handle if first["is_product"] else ""
            yield row


def _marked(row: Row) -> Row:
    row.cells["type"] = row.cells.get("type", "").lower()
    row.cells["is_product"] = "yes" * (row.cells["type"] not in _PARTS)
    return row


def _choices(cells: Cells) -> list[tuple[str, str]]:
    text = (cells.get("choices") or cells.get("name", ""))[:2000]
    pairs = _NEW_OPTION.findall(text) or _OLD_OPTION.findall(text)
    return [(name.strip(), value.strip()) for name, value in pairs]


def _follow(rule: Cells, variants: list[Cells]) -> None:
    """A rule names a variant's SKU, or for some options the values to which it applies."""
    wanted = _choices(rule)
    for cells in variants:
        options = {name for name, _ in set(wanted).intersection(_choices(cells))}
        by_options = wanted and options == {name for name, _ in wanted}
        if by_options or (rule.get("sku") and rule["sku"] == cells["sku"]):
            _set_price(cells, rule.get("price", ""))
            cells |= {flag: "no" for flag in ("published", "visible") if _is_no(rule, flag)}


def _is_no(cells: Cells, field: str) -> bool:
    return cells.get(field, "").casefold() in NO


def _set_price(cells: Cells, text: str) -> None:
    if not (rule := _PRICE_RULE.fullmatch(text)):
        cells["price"] = text or cells.get("price", "")
    elif rule[1].upper() == "FIXED":
        cells["price"] = rule[2]
    elif cells.get("surcharge"):
        cells["price"] = Unreadable("a price that several rules change. Type the price itself")
    else:
        cells["surcharge"] = ("-" if rule[1].upper() == "REMOVE" else "") + rule[2]


def _set_id(sheet: Sheet, cells: Cells, id: str) -> None:
    if "id" not in sheet.hints.columns:
        cells["id"] = cells["typed"] = id


def _runs(rows: Iterable[Row], *fields: str) -> Iterator[list[Row]]:
    """Each row that has one of these fields, with those below it that have none."""
    run: list[Row] = []
    for row in rows:
        if run and any(map(row.cells.get, fields)):
            yield run
            run = []
        run.append(row)
    if run:
        yield run
