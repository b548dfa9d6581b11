"""What the shopkeeper has chosen: one row, which `catalog.shop` reads and writes."""

from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from catalog.models.hosts import check_hosts
from catalog.models.product import Product
from tablestock import Entity, Flag, Independents, Text, TextList, independent

SHOP_ID = "settings"
MAX_CATEGORIES = 300


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _check_zone(name: str) -> None:
    if name and name not in time_zones():
        raise ValueError("Choose a time zone from the list, such as Europe/Lisbon.")


class Shop(Entity):
    key = independent("#SHOP", listed=False)

    name: Text = Text(
        max_length=60, required=True, default="Tablestock", help_text="On every page and in mail."
    )
    logo: Text = Text()
    home_text: Text = Text(
        max_length=2_000, multiline=True, help_text="A welcome, above the products."
    )
    contact_text: Text = Text(
        max_length=2_000,
        multiline=True,
        help_text="At the foot of every page: address, phone, hours.",
    )
    time_zone: Text = Text(default="UTC", validators=[_check_zone])
    hosts: Text = Text("picture_hosts", max_length=2_000, multiline=True, validators=[check_hosts])
    ask_for_delivery: Flag = Flag(
        help_text="Checkout then takes a name, an address or collection, and a phone or e-mail."
    )
    # Kept by `catalog.cards`. Here, so that the storefront's menu costs no call.
    categories: TextList = TextList("ts_categories", max_items=MAX_CATEGORIES)

    @property
    def picture_hosts(self) -> tuple[str, ...]:
        return tuple(self.hosts.split())

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or "UTC")

    def shows_picture_of(self, product: Product) -> bool:
        return bool(product.picture) or product.picture_host in self.picture_hosts


shops = Independents(Shop)
