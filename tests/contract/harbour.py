"""One entity of each kind. Entities register globally, so no other test uses these prefixes."""

from decimal import Decimal

from tablestock.table.repositories import Children, Independents, Links
from tablestock.table.schema.entities import Entity
from tablestock.table.schema.fields import Amount, Flag, Integer, Text, Timestamp
from tablestock.table.schema.keys import child_of, independent, link


class Ship(Entity):
    key = independent("SHIP")
    name = Text("Name")
    log = Text(max_length=400_000)
    berths = Integer()
    fare = Amount()
    retired = Flag()
    launched = Timestamp()


class Port(Entity):
    key = independent("PORT")


class Ticket(Entity):
    key = child_of(Ship, "TICKET", grouped_by="state", shards=3)
    state = Text(required=True, choices=["booked", "used"])
    remarks = Text(max_length=400_000)


class Call(Entity):
    key = link(Ship, Port, "CALL")


ships, ports = Independents(Ship), Independents(Port)
tickets, calls = Children(Ticket), Links(Call)


def new_ship(id="s1", **values):
    return ships.create(Ship(id=id, **{"berths": 3, "fare": Decimal("18.50")} | values))


def ticket(id, ship="s1", **values):
    return Ticket(id=id, parent_id=ship, state="booked", **values)


def ids(entities):
    return [entity.id for entity in entities]
