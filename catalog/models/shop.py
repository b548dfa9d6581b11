"""What the shopkeeper has chosen: one row, which `catalog.shop` reads and writes."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from catalog.models.product import HOST
from catalog.money import Money, Percent, rounded
from tablestock import (
    Amount,
    Email,
    Entity,
    Field,
    Flag,
    Independents,
    Invalid,
    Text,
    TextList,
    independent,
)

SHOP_ID = "settings"
# Of the names of categories, in bytes: about 10,000 of them, in half of what a row can hold.
CATEGORY_ROOM = 200_000
MAX_DELIVERY_OPTIONS = 10
MAX_OPTION_NAME = 60
DAYS_TO_PAY = 7


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def check_hosts(hosts: str) -> None:
    for host in hosts.split():
        if not HOST.fullmatch(host):
            raise ValueError(f"“{host[:60]}” is no host name. One looks like cdn.example.com.")


def _check_zone(name: str) -> None:
    if name and name not in time_zones():
        raise ValueError("Choose a time zone from the list, such as Europe/Lisbon.")


class DeliveryOption(NamedTuple):
    # No two of a shop's options have the same.
    name: str
    price: Decimal = Decimal(0)
    free_above: Decimal | None = None
    # The buyer comes for it, and so gives no address.
    collection: bool = False

    def charge(self, goods: Decimal) -> Decimal:
        """For an order whose goods come to this much. Reaching `free_above` is enough."""
        free = self.free_above is not None and goods >= self.free_above
        return rounded(Decimal(0) if free else self.price)


class DeliveryOptions(Field[Sequence[DeliveryOption]]):
    attr_type = "L"

    def __init__(self) -> None:
        super().__init__(None, ())

    def serialize(self, value: Sequence[DeliveryOption]) -> list[Any] | None:
        return [{"M": self._stored(option)} for option in value] or None

    def deserialize(self, value: list[Any]) -> tuple[DeliveryOption, ...]:
        return tuple(self._read(option["M"]) for option in value)

    def check(self, value: Any) -> None:
        if len(value) > MAX_DELIVERY_OPTIONS:
            raise Invalid(f"A shop has at most {MAX_DELIVERY_OPTIONS} delivery options.")
        if len({option.name.casefold() for option in value}) < len(value):
            raise Invalid("Two delivery options have the same name. Rename one.")
        for option in value:
            Text(
                "The name of a delivery option", max_length=MAX_OPTION_NAME, required=True
            ).validate(option.name)
            Money("Its price").validate(option.price)
            Money("Free above").validate(option.free_above)

    @staticmethod
    def _stored(option: DeliveryOption) -> dict[str, Any]:
        free = {} if option.free_above is None else {"free_above": {"N": f"{option.free_above:f}"}}
        return {
            "name": {"S": option.name},
            "price": {"N": f"{Decimal(option.price):f}"},
            "collection": {"BOOL": option.collection},
            **free,
        }

    @staticmethod
    def _read(stored: dict[str, Any]) -> DeliveryOption:
        price = rounded(Decimal(stored["price"]["N"]))
        free = rounded(Decimal(stored["free_above"]["N"])) if "free_above" in stored else None
        return DeliveryOption(stored["name"]["S"], price, free, stored["collection"]["BOOL"])


class Shop(Entity):
    key = independent("#SHOP", listed=False)

    name: Text = Text(max_length=60, required=True, default="Tablestock")
    logo: Text = Text()
    home_text: Text = Text(max_length=2_000, multiline=True)
    contact_text: Text = Text(max_length=2_000, multiline=True)
    time_zone: Text = Text(default="UTC", validators=[_check_zone])
    hosts: Text = Text("picture_hosts", max_length=2_000, multiline=True, validators=[check_hosts])
    ask_for_delivery: Flag = Flag()
    delivery_options: DeliveryOptions = DeliveryOptions()
    pay_on_delivery: Flag = Flag()
    pay_by_transfer: Flag = Flag()
    transfer_instructions: Text = Text(max_length=2_000, multiline=True)
    transfer_days: Amount = Amount(places=0, minimum=1, maximum=60, default=DAYS_TO_PAY)
    tax_rate: Percent = Percent()
    prices_include_tax: Flag = Flag()
    allow_guests: Flag = Flag()
    # Where the mail for each new order goes.
    orders_email: Email = Email()
    # Kept by `catalog.cards`. Here, so that the storefront's menu costs no call.
    categories: TextList = TextList("ts_categories", max_items=CATEGORY_ROOM)
    categories_left_out: Flag = Flag("ts_categories_left_out")

    @property
    def picture_hosts(self) -> tuple[str, ...]:
        return tuple(self.hosts.split())

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or "UTC")

    @property
    def days_to_pay(self) -> int:
        return int(self.transfer_days or DAYS_TO_PAY)


shops = Independents(Shop)
