"""What a list's columns mean, where their names alone do not settle it."""

import re
from decimal import Decimal

from django.conf import settings

from catalog.importing.plain import Platform
from catalog.importing.prices import checked_price, header_currency, is_foreign, split_currency
from catalog.models import MAX_STOCK
from tablestock import Invalid
from tablestock.sheets import BadFile, Numbers, Row, Sheet

_FLAG_LIKE = re.compile(r"(?i)publish|visib|activ|enabl|disabl|online|hid(de|e)|draft|for.?sale")
_PRICE_LIKE = re.compile(r"(?i)price|preis")
_NO_SELLING_PRICE = re.compile(
    r"(?i)cost|wholesale|purchase|supplier|buy|compare|strike|msrp|map_|show|measure|date|type|view"
)
_LOCATION_LIKE = re.compile(
    r"(?i)(stock|inventory|quantity|qty|available|on hand)\b( at | in |.*(warehouse|store|shop))"
)


class Figures:
    """The prices and stock of a list. It sees every row before it reads any."""

    def __init__(self, sheet: Sheet, platform: Platform, *, counting: bool) -> None:
        self._sheet, self._platform = sheet, platform
        self._numbers = Numbers(sheet.hints.decimal)
        self._stocks = _stock_fields(sheet, platform, counting)
        self._used = sheet.used
        self._prices = [field for field in ("price", "surcharge") if field in self._used]
        self._currencies: dict[str, str] = {}  # each with the first cell that shows it
        self._rivals = {
            sheet.headers.index(header): header
            for header in ([] if "price" in sheet.hints.columns else sheet.ignored)
            if _PRICE_LIKE.search(header) and not _NO_SELLING_PRICE.search(header)
            if header not in platform.never and "price" in sheet.columns
        }

    @property
    def has_stock(self) -> bool:
        return bool(self._stocks)

    @property
    def headed_on_hand(self) -> bool:
        return any(re.search(r"(?i)on\W?hand", self._used[field]) for field in self._stocks)

    def see(self, row: Row) -> None:
        cells = row.cells
        if cells.get("recount"):
            cells["stock"] = cells["recount"]
        for field in self._stocks:
            cells[field] = self._platform.stock_words.get(cells[field].lower(), cells[field])
            self._numbers.see(self._used[field], row.number, cells[field])
        for field in self._prices:
            number, currency = split_currency(cells[field])
            self._numbers.see(self._used[field], row.number, number)
            if currency := cells.get("currency", "")[:10].upper() or currency:
                self._currencies.setdefault(currency, f"{currency} in row {row.number}")
        for index, header in self._rivals.items():
            if re.search("[1-9]", other := row.typed[index]) and other.strip() != cells["price"]:
                also = f"The price was taken from “{self._used['price']}”, but “{header}” differs"
                self._sheet.findings.warn(also, row.number, ask="price")

    def settle(self) -> None:
        findings, header = self._sheet.findings, self._used.get("price", "")
        self._numbers.settle(findings)
        shown = [*self._currencies, header_currency(header)]
        if foreign := list(filter(is_foreign, shown)):
            ours = settings.TABLESTOCK_CURRENCY
            findings.warn(f"Prices are in {foreign[0]}, but the shop sells in {ours}, unconverted")
            if len(self._currencies) > 1:
                mixed = f"The prices mix currencies: {', '.join([*self._currencies.values()][:3])}."
                findings.doubts.append(BadFile(f"{mixed} Give every amount in the same one."))
        if not header:
            findings.warn("There is no price column, so new products are not on sale", ask="price")
        if not self._stocks:
            findings.warn("There is no stock column, so new products have none", ask="stock")

    def price(self, row: Row) -> Decimal | None:
        def amount(field: str, cell: str) -> Decimal:
            return self._numbers.read(self._used[field], split_currency(cell)[0])

        def total(cell: str) -> Decimal | None:
            return checked_price(amount("price", cell) + (extra or 0)) if cell else None

        read = self._sheet.read
        extra = read(row, "surcharge", lambda cell: amount("surcharge", cell) if cell else None)
        return read(row, "price", total)

    def stock(self, row: Row) -> int | None:
        """At all of the row's locations together."""
        found = [units for field in self._stocks if (units := self._units(row, field)) is not None]
        return sum(max(units, 0) for units in found) if found[1:] else next(iter(found), None)

    def _units(self, row: Row, field: str) -> int | None:
        def convert(cell: str) -> int | None:
            units = self._numbers.read_whole(self._used[field], cell) if cell else None
            if units and units > MAX_STOCK:
                raise Invalid(f"is more than the limit of {MAX_STOCK:,}")
            return units

        return self._sheet.read(row, field, convert)


def _stock_fields(sheet: Sheet, platform: Platform, counting: bool) -> list[str]:
    columns, headers, named = sheet.columns, sheet.headers, "stock" in sheet.hints.columns
    on_hand = columns.pop("on_hand", None)
    if counting and on_hand is not None and not named:
        columns["stock"] = on_hand
    if named or columns.get("stock") != on_hand:
        columns.pop("recount", None)
    if "stock" in columns or named:
        return ["stock"] if "stock" in columns else []
    places = [header for header in sheet.ignored if _LOCATION_LIKE.match(header)]
    if platform.locations_after and platform.locations_after in headers:
        after = headers[headers.index(platform.locations_after) + 1 :]
        places = [header for header in after if header in sheet.ignored]
    columns.update({f"stock at {place}": headers.index(place) for place in places})
    return [f"stock at {place}" for place in places]


def settle_other_columns(sheet: Sheet, platform: Platform) -> None:
    columns, named = sheet.columns, sheet.hints.columns
    if "id" in named and "sku" not in {*columns, *named} and "sku" in named["id"].lower():
        columns["sku"] = columns["id"]
    # By itself, "Group" is more often a category, which must not become one card.
    alone = "variant" not in columns and "group" not in named
    if alone and sheet.used.get("group", "").lower() == "group":
        del columns["group"]
    if platform.html != "always":  # a platform's other flags are known not to matter
        for header in filter(_FLAG_LIKE.search, sheet.ignored):
            sheet.findings.warn(
                f"The column “{header}” may say what is on sale, and was not followed. "
                "If it does, rename it to Published or Hidden"
            )
