"""A table of another program's, with rows as that program wrote them, and a staff site over it."""

from django.urls import include, path

from tablestock import (
    Amount,
    AnyValue,
    Binary,
    Entity,
    Flag,
    Float,
    GlobalIndex,
    Integer,
    List,
    Map,
    NumberSet,
    Rows,
    Table,
    Text,
    TextSet,
    Timestamp,
)
from tablestock.table.schema.tables import declared_tables
from tablestock.table.transport.connection import current_table
from tablestock.web import Pages, staff_site

depot = Table(
    "Depot",
    pk="Site",
    sk="Bay#Slot",
    indexes={"ByOwner": GlobalIndex("Owner", "Arrived", projects=["Label"])},
)


class Yard(Entity):
    key = depot.keyed(pk="Y|{site}", sk="INFO")
    site: Text = Text()
    name: Text = Text("Name")


class Client(Entity):
    key = depot.keyed(pk="C|{client}", sk="INFO", version="rev")
    client: Text = Text()
    name: Text = Text("Name")
    pin: Text = Text("Pin", secret=True)


class Pallet(Entity):
    key = depot.keyed(pk="Y|{site}", sk="P|{bay:03}|{slot}")
    site: Text = Text()
    bay: Integer = Integer()
    slot: Text = Text()
    label: Text = Text("Label")
    cases: Integer = Integer("Cases", stored_as="S")
    client: Text = Text()
    arrived: Timestamp = Timestamp("Arrived", format="%Y-%m-%dT%H:%M:%SZ")
    price: Amount = Amount("Price", stored_as="S")
    weight: Float = Float("Weight")
    sealed: Flag = Flag("Sealed")
    tags: TextSet = TextSet("Tags")
    sizes: NumberSet = NumberSet("Sizes")
    seal: Binary = Binary("Seal")
    detail: Map = Map("Detail")
    stops: List = List("Stops")
    extra: AnyValue = AnyValue("Extra")

    by_client = depot.index("ByOwner", pk="C|{client}")


yards, clients, pallets = Rows(Yard), Rows(Client), Rows(Pallet)
# Commands in other tests would check it. The fixture `depot` declares it again.
declared_tables.remove(depot)

FULL = {
    "Label": {"S": "Tea\nand more"},
    "Cases": {"S": "12"},
    "Owner": {"S": "C|acme"},
    "Arrived": {"S": "2030-01-31T14:00:00Z"},
    "Price": {"S": "19.90"},
    "Weight": {"N": "0.1"},
    "Sealed": {"BOOL": True},
    "Tags": {"SS": ["dry"]},
    "Sizes": {"NS": ["2.5"]},
    "Seal": {"B": b"\xff\x00"},
    "Detail": {"M": {"grades": {"SS": ["A"]}, "n": {"N": "1"}, "t": {"S": "1"}, "b": {"B": b"1"}}},
    "Stops": {"L": [{"NULL": True}, {"M": {}}, {"N": "1.00000000000000000000001"}]},
    "Extra": {"S": "5"},
}
ROWS = {
    "full": FULL,
    "bare": {},
    "empty": {
        "Label": {"S": ""},
        "Cases": {"S": "0"},
        "Weight": {"N": "0"},
        "Sealed": {"BOOL": False},
        "Seal": {"B": b""},
        "Detail": {"M": {}},
        "Stops": {"L": []},
        "Extra": {"BOOL": False},
    },
    "null": {name: {"NULL": True} for name in FULL.keys() - {"Owner", "Arrived"}},
    "odd": {
        "Label": {"N": "1984"},
        "Cases": {"S": "007"},
        "Owner": {"S": "C|acme"},
        "Arrived": {"S": "2030-02-01T09:30:00.250+01:00"},
        "Price": {"S": "1.005"},
        "Weight": {"N": "0.10000000000000000000001"},
    },
    "unreadable": {
        "Cases": {"S": "many"},
        "Owner": {"S": "nobody"},
        "Arrived": {"S": "yesterday"},
        "Sealed": {"S": "yes"},
        "Detail": {"L": []},
    },
}


def put(site, slot, **attributes):
    item = {"Site": {"S": site}, "Bay#Slot": {"S": slot}, **attributes}
    current_table().call("PutItem", TableName="Depot", Item=item)
    return item


def put_pallet(slot, **attributes):
    return put("Y|york", f"P|001|{slot}", **attributes)


def row_of(entity):
    key = depot.key_item(entity.row_key)
    return current_table().call("GetItem", TableName="Depot", Key=key).get("Item")


class PalletPages(Pages[Pallet]):
    repository = pallets
    fields = ["label", "cases"]


urlpatterns = [
    path("staff/", staff_site(Yard, Client, Pallet)),
    path("pallets/", PalletPages().urls),
    path("", include("config.urls")),
]
