"""A list's prices and stock: which columns hold them, and what each row's are."""

import re
from decimal import Decimal

from catalog.models import MAX_STOCK
from catalog.money import MAX_PRICE, currency, rounded
from catalog.prices import checked_price, header_currency, is_foreign, split_currency
from imports.products.headers import NO, UNLIMITED, YES, Platform, word
from tablestock import Invalid
from tablestock.sheets import BadFile, Numbers, Row, Sheet

_PRICE_LIKE = re.compile(r"(?i)price|preis")
_DISCOUNT_LIKE = re.compile(r"(?i)discount.?(value|amount|percent|$)")
_RATE_LIKE = re.compile(r"(?i)(tax|vat|gst)[\W_]*(rate|%|percent)|vat$")
_NO_SELLING_PRICE = re.compile(
    r"(?i)cost|wholesale|purchase|supplier|buy|compare|strike|msrp|map_|show|measure|date|type|view"
)
_STOCK = "(stock|inventory|quantity|qty|available|on.?hand)"
_PLACE = "(warehouse|store|shop|location|depot)"
_LOCATION_LIKE = re.compile(
    rf"(?i){_STOCK}( at | in | - |: | ?\(|.*{_PLACE})|{_PLACE}.*{_STOCK}$|current quantity \w"
)
_NOT_ON_THE_SHELF = re.compile(
    r"(?i)\b(transit|order|incoming|reserved|committed|min|minimum|max|maximum|value|box|carton|pack)\b"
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
        self._some_untracked = False
        self._other_prices = _other_prices(sheet, platform)
        unasked = "tax_rate" not in {*self._used, *sheet.hints.columns}
        if unasked and (rates := next(filter(_RATE_LIKE.match, sheet.ignored), "")):
            warning = f"“{rates}” was not read, so new products get the shop’s tax rate"
            sheet.findings.warn(warning, ask="tax_rate")

    @property
    def has_stock(self) -> bool:
        return bool(self._stocks) or bool({"counted", "tracker"} & self._used.keys())

    @property
    def headed_on_hand(self) -> bool:
        return any(re.search(r"(?i)on\W?hand", self._used[field]) for field in self._stocks)

    def see(self, row: Row) -> None:
        cells = row.cells
        if cells.get("recount"):
            cells["stock"] = cells["recount"]
        untracked = self._platform.untracked(cells) or word(cells.get("counted", "")) in NO
        for field in self._stocks:
            cells[field] = self._platform.stock_words.get(word(cells[field]), cells[field])
            if word(cells[field]) in UNLIMITED:
                cells[field], untracked = "", True
            self._numbers.see(self._used[field], row.number, cells[field])
        cells["untracked"] = "yes" * untracked
        self._some_untracked |= untracked
        for field in self._prices:
            number, sign = split_currency(cells[field])
            self._numbers.see(self._used.get("price", ""), row.number, number)
            if sign := cells.get("currency", "")[:10].upper() or sign:
                self._currencies.setdefault(sign, f"{sign} in row {row.number}")
        for index, warning in self._other_prices.items():
            if re.search("[1-9]", other := row.typed[index]) and other.strip() != cells.get(
                "price"
            ):
                self._sheet.findings.warn(warning, row.number, ask="price")

    def settle(self, *, any_currency: bool) -> None:
        findings, header = self._sheet.findings, self._used.get("price", "")
        self._numbers.settle(findings)
        if foreign := list(filter(is_foreign, [*self._currencies, header_currency(header)])):
            fact = f"Prices are in {foreign[0]}, but the shop sells in {currency()}"
            if len(self._currencies) > 1:
                mixed = f"The prices mix currencies: {', '.join([*self._currencies.values()][:3])}."
                findings.doubts.append(BadFile(f"{mixed} Give every amount in the same one."))
            elif any_currency:
                findings.warn(f"{fact}. The figures were taken as they are")
            else:
                findings.doubts.append(BadFile(f"{fact}. Convert them in the file.", "currency"))
        if "name" not in self._sheet.columns:
            return  # a list of prices or a count, which makes no new product
        if not header:
            findings.warn("There is no price column, so new products are not on sale", ask="price")
        if not (self._stocks or self._some_untracked):
            findings.warn("There is no stock column, so new products have none", ask="stock")

    def amounts(self, row: Row) -> dict[str, Decimal]:
        """By attribute, those that the row gives."""
        found = {
            "price": self._price(row),
            "tax_rate": self._sheet.read(row, "tax_rate", self._rate),
        }
        return {name: amount for name, amount in found.items() if amount is not None}

    def _price(self, row: Row) -> Decimal | None:
        surcharge = self._sheet.read(row, "surcharge", self._amount)

        def convert(cell: str) -> Decimal | None:
            if (amount := self._amount(cell)) is None:
                return None
            amount += surcharge or 0
            if (
                self._platform.rounds_prices
                and 0 <= amount <= MAX_PRICE
                and amount != rounded(amount)
            ):
                self._sheet.findings.warn("A price was rounded to what can be paid", row.number)
                amount = rounded(amount)
            return checked_price(amount)

        return self._sheet.read(row, "price", convert)

    def _rate(self, cell: str) -> Decimal | None:
        """No percentage has a thousands separator, so either mark is the decimal one."""
        if not cell:
            return None
        number = cell.removesuffix("%").strip().replace(",", ".")
        if not re.fullmatch(r"100(\.0*)?|[0-9]{1,2}(\.[0-9]{1,3}0*)?", number):
            raise Invalid("is not a percentage from 0 to 100, with up to three decimals")
        # A spreadsheet stores 20% as 0.2. The shop's own export is read without being named.
        rate, named = Decimal(number), "tax_rate" in self._sheet.hints.columns
        if named and 0 < rate < 1 and not cell.endswith("%"):
            whole = f"{(rate * 100).normalize():f}"
            raise Invalid(f"could be {whole}% or {rate}%. Write {whole}, or {rate}% as text")
        return rate

    def _amount(self, cell: str) -> Decimal | None:
        if not cell or cell.lower() == self._platform.no_price:
            return None
        return self._numbers.read(self._used.get("price", ""), split_currency(cell)[0])

    def stock(self, row: Row) -> tuple[int | None, bool | None]:
        """The units at all of the row's locations, and whether it says that they are counted."""
        found = [units for field in self._stocks if (units := self._units(row, field)) is not None]
        if row.cells["untracked"] and not any(units > 0 for units in found):
            return None, False
        if any(units < 0 for units in found):
            self._sheet.findings.warn("Negative stock was read as 0", row.number)
        total = sum(max(units, 0) for units in found) if found else None
        return total, word(row.cells.get("counted", "")) in YES or None

    def _units(self, row: Row, field: str) -> int | None:
        def convert(cell: str) -> int | None:
            units = self._numbers.read_whole(self._used[field], cell) if cell else None
            if units and units > MAX_STOCK:
                raise Invalid(f"is more than the limit of {MAX_STOCK:,}")
            return units

        return self._sheet.read(row, field, convert)


def _other_prices(sheet: Sheet, platform: Platform) -> dict[int, str]:
    """The columns that may hold what buyers really paid, each with the warning if it does."""
    if "price" not in sheet.columns or "price" in sheet.hints.columns:
        return {}
    warnings, taken = {}, f"The price was taken from “{sheet.used['price']}”"
    for header in sheet.ignored:
        if platform.bars(header) or _NO_SELLING_PRICE.search(header):
            continue
        if _PRICE_LIKE.search(header):
            warnings[sheet.headers.index(header)] = f"{taken}, but “{header}” differs"
        elif _DISCOUNT_LIKE.match(header):
            warnings[sheet.headers.index(header)] = f"{taken}, without the “{header}”"
    return warnings


def _stock_fields(sheet: Sheet, platform: Platform, counting: bool) -> list[str]:
    """Settles the sheet's stock columns: one, or one for each location."""
    columns, named = sheet.columns, "stock" in sheet.hints.columns
    on_hand = columns.pop("on_hand", None)
    if counting and on_hand is not None and not named:
        columns["stock"] = on_hand
    # Shopify's “On hand (new)” corrects its “On hand (current)”, and no other column.
    if named or columns.get("stock") != on_hand:
        columns.pop("recount", None)
    if "stock" in columns or named:
        return ["stock"] if "stock" in columns else []
    places = _location_columns(sheet, platform)
    if len(places) > 1:
        summed = " and ".join(f"“{place}”" for place in places[:10])
        sheet.findings.warn(f"The stock is the sum of {summed}{' and more' * (len(places) > 10)}")
    found = {f"stock at place {n}": sheet.headers.index(it) for n, it in enumerate(places, 1)}
    columns |= found
    return list(found)


def _location_columns(sheet: Sheet, platform: Platform) -> list[str]:
    if platform.locations:
        return [header for header in sheet.ignored if re.match(platform.locations, header)]
    if platform.locations_after and platform.locations_after in sheet.headers:
        after = sheet.headers[sheet.headers.index(platform.locations_after) + 1 :]
        return [header for header in after if header in sheet.ignored]
    likely = filter(_LOCATION_LIKE.match, sheet.ignored)
    return [header for header in likely if not _NOT_ON_THE_SHELF.search(header)]
