"""A product's name, description, category and other texts, as its row gives them."""

import re
from functools import partial
from html import unescape

from catalog.models import Product, picture_host
from catalog.models.product import DETAILS
from imports.products.headers import FIELD_OF, Platform
from tablestock import Invalid
from tablestock.sheets import Row, Sheet, Unreadable

_BLOCKS = "p|div|br|li|tr|ul|ol|table|hr|blockquote|h1|h2|h3|h4|h5|h6"
_UNSEEN = re.compile(r"(?is)<!--.*?(-->|\Z)|<(script|style)\b.*?(</\2\s*>|\Z)")
_TAG = re.compile(r'(?i)<[/!?]?([a-z\[][^\s/<>]*+)(?:=\s*"[^"<]*+"|[^<>])*+>')
_SIGN = re.compile(rf"(?i)</[a-z]+>|<({_BLOCKS}|img)[\s/>]|&(#\w+|amp|nbsp|[lg]t|quot);")
_GAPS = dict.fromkeys(_BLOCKS.split("|"), "\n") | {"td": " ", "th": " "}
_SURROGATE = re.compile("[\ud800-\udfff]")


def texts_of(sheet: Sheet, platform: Platform, row: Row) -> dict[str, str]:
    """By attribute, those that the row gives."""
    found = {
        "name": sheet.read(row, "name", partial(_name, platform)),
        "description": sheet.read(row, "description", partial(_description, platform)),
    }
    # A product can be sold without these, so a bad one is left out and the row is kept.
    for attribute in DETAILS:
        field = FIELD_OF.get(attribute, attribute)
        if (cell := row.cells.get(field)) and not isinstance(cell, Unreadable):
            try:
                text = _CLEANERS[field](platform, cell) if field in _CLEANERS else cell
                found[attribute] = _fitting(attribute, text)
            except Invalid:
                why = "is no https address" if field == "picture" else "is too long or not Unicode"
                sheet.findings.warn(f"A {field} that {why} was left out", row.number)
    return {name: text for name, text in found.items() if text}


def _name(platform: Platform, cell: str) -> str:
    # WordPress stores “Salt & pepper” as “Salt &amp; pepper”.
    return _fitting("name", cell.replace("&amp;", "&") if platform.html == "always" else cell)


def _description(platform: Platform, cell: str) -> str:
    if platform.escapes_lines:
        cell = re.sub(r"\\\\n|\\n", lambda found: "\n" if found[0] == "\\n" else "\\n", cell)
    if platform.html == "always" or (platform.html == "perhaps" and _is_html(cell)):
        cell = _plain_text(cell)
    return _fitting("description", cell)


def _category(platform: Platform, cell: str) -> str:
    """The last level of the first one that says something."""
    if not (platform.separator or platform.levels):
        return cell
    leaves = (_split(platform.levels, path)[-1] for path in _split(platform.separator, cell))
    # PrestaShop may give their numbers.
    named = (leaf for leaf in leaves if leaf not in platform.roots and not leaf.isdigit())
    name = re.sub(platform.category_code, "", next(named, ""))
    return _plain_text(re.sub(r"\\([,/])", r"\1", name))


def _picture(platform: Platform, cell: str) -> str:
    """The first of several."""
    if platform.html != "never":
        cell = _split(r"[,;|\s]\s*(?=https?://)", _split(platform.separator, cell)[0])[0]
    url = cell if "//" in cell else platform.media + cell
    if not picture_host(url):
        raise Invalid("is no https address")
    return url


def _sku(platform: Platform, cell: str) -> str:
    # Shopify puts an apostrophe before a SKU of digits, to keep Excel from rounding it.
    return cell if platform.html == "never" else re.sub(r"^'(?=\d+$)", "", cell)


def _split(pattern: str, text: str) -> list[str]:
    return [part.strip() for part in re.split(pattern, text)] if pattern else [text]


_CLEANERS = {"category": _category, "sku": _sku, "picture": _picture}


def _fitting(name: str, text: str) -> str:
    if len(text) > (most := getattr(Product, name).max_length):
        raise Invalid(f"has {len(text):,} characters, and the limit is {most:,}")
    if _SURROGATE.search(text):
        raise Invalid("is not valid Unicode")
    return str(text)


def _is_html(text: str) -> bool:
    """A size such as <M>, or a < b, is not."""
    return bool(_SIGN.search(text))


def _plain_text(html: str) -> str:
    """Each paragraph, list item or line of the source becomes a line."""
    text = unescape(_TAG.sub(lambda tag: _GAPS.get(tag[1].lower(), ""), _UNSEEN.sub("", html)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))
