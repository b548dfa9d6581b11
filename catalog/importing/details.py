"""A product's texts, and whether its source sold it."""

import re
from functools import partial

from catalog.importing.markup import is_html, plain_text
from catalog.importing.plain import FLAGS, NO, NOT_SET, YES, Platform
from catalog.models import Product, picture_host
from tablestock import Invalid
from tablestock.sheets import Row, Sheet, Unreadable

_WORDS = dict.fromkeys(["", *YES], True) | dict.fromkeys(NO, False)
_SURROGATE = re.compile("[\ud800-\udfff]")


def texts(sheet: Sheet, platform: Platform, row: Row) -> dict[str, str]:
    """By attribute, those that the row gives."""
    found = {
        "name": sheet.read(row, "name", partial(_fitting, "name")),
        "description": sheet.read(row, "description", partial(_description, platform)),
    }
    # A product can be sold without these, so a bad one is left out and the row is kept.
    for field in ("category", "group", "variant", "sku", "picture"):
        if (cell := row.cells.get(field)) and not isinstance(cell, Unreadable):
            name = "picture_url" if field == "picture" else field
            try:
                found[name] = _fitting(name, _cleaned(platform, field, cell))
            except Invalid:
                why = "is no https address" if field == "picture" else "is too long or not Unicode"
                sheet.findings.warn(f"A {field} that {why} was left out", row.number)
    return {name: text for name, text in found.items() if text}


def _description(platform: Platform, cell: str) -> str:
    if platform.escapes_lines:
        cell = re.sub(r"\\\\n|\\n", lambda found: "\n" if found[0] == "\\n" else "\\n", cell)
    if platform.html == "always" or (platform.html == "perhaps" and is_html(cell)):
        cell = plain_text(cell)
    return _fitting("description", cell)


def _cleaned(platform: Platform, field: str, cell: str) -> str:
    parts = re.split(platform.separator, cell) if platform.separator else [cell]
    if field == "category" and (platform.separator or platform.levels):
        leaves = (re.split(platform.levels or "$^", part)[-1].strip() for part in parts)
        # PrestaShop may give their numbers.
        named = (leaf for leaf in leaves if leaf not in platform.roots and not leaf.isdigit())
        return plain_text(re.sub(r"\\([,/])", r"\1", next(named, "")))
    if field == "picture":
        first = re.split(r"[,;|\s]\s*(?=https?://)", parts[0])[0].strip()
        url = cell if platform.html == "never" else first
        url = url if "//" in url else platform.media + url
        if not picture_host(url):
            raise Invalid("is no https address")
        return url
    # Shopify puts an apostrophe before a SKU of digits, to keep Excel from rounding it.
    return re.sub(r"^'(?=\d+$)", "", cell) if field == "sku" and platform.html != "never" else cell


def _fitting(name: str, text: str) -> str:
    if len(text) > (most := getattr(Product, name).max_length):
        raise Invalid(f"has {len(text):,} characters, and the limit is {most:,}")
    if _SURROGATE.search(text):
        raise Invalid("is not valid Unicode")
    return str(text)


def is_archived(sheet: Sheet, platform: Platform, row: Row, parent: Row | None) -> bool:
    """Whether it was off sale at its source, or its parent was."""
    family = [row.cells, *([parent.cells] if parent else [])]
    sheet.read(row, "archived", str)
    if any(cells.get("archived", "").casefold() not in NOT_SET for cells in family):
        return True
    unsold, unclear = False, set()
    for cells in family:
        for field in cells.keys() & {*FLAGS, "hidden"}:
            word = cells[field].casefold()
            sold = platform.words.get(word, _WORDS.get(word))
            if word == platform.only_as_variant:
                sold = parent is not None
            elif field == "hidden":
                sold = word in NOT_SET
            unsold |= sold is False
            unclear |= {field} if sold is None else set()
    if unsold:
        note = "As it is not published, a new product is archived until restored"
        sheet.findings.warn(note, row.number)
    for field in () if unsold else sorted(unclear):
        note = f"“{sheet.used[field]}” says neither yes nor no, so a new product goes on sale"
        sheet.findings.warn(note, row.number)
    return unsold
