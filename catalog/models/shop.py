"""What the shopkeeper has chosen: one row, which `catalog.shop` reads and writes."""

from zoneinfo import ZoneInfo

from tablestock import Entity, Flag, Independents, Text, independent

SHOP_ID = "settings"


class Shop(Entity):
    key = independent("#SHOP", listed=False)

    own_name: Text = Text("name", max_length=60)
    logo: Text = Text()
    home_text: Text = Text(max_length=2_000, multiline=True)
    contact_text: Text = Text(max_length=2_000, multiline=True)
    time_zone: Text = Text()
    hosts: Text = Text("picture_hosts", max_length=2_000, multiline=True)
    ask_for_delivery: Flag = Flag()

    @property
    def name(self) -> str:
        return self.own_name or "Tablestock"

    @property
    def picture_hosts(self) -> tuple[str, ...]:
        return tuple(self.hosts.split())

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone or "UTC")


shops = Independents(Shop)
