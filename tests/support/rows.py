"""Reading and writing rows as another program would, and making writers collide."""

import threading
from concurrent.futures import ThreadPoolExecutor

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from tablestock.table.schema.tables import Address
from tablestock.table.transport import rows
from tablestock.table.transport.connection import current_table


def put_row(pk, sk, **attributes):
    item = TypeSerializer().serialize({"PK": pk, "SK": sk, **attributes})["M"]
    current_table().call("PutItem", TableName=current_table().name, Item=item)


def put_own_row(prefix, id, **attributes):
    put_row(f"{prefix}#{id}", f"METADATA#{id}", GSI1=prefix, **attributes)


def stored(pk, sk):
    item = rows.get(Address(pk, sk))
    return item and TypeDeserializer().deserialize({"M": item})


def tamper(entity, **attributes):
    """Change attributes without moving the version."""
    put_row(*entity.row_key, **stored(*entity.row_key) | attributes)


def erase(entity):
    key = {"PK": {"S": entity.row_key.pk}, "SK": {"S": entity.row_key.sk}}
    current_table().call("DeleteItem", TableName=current_table().name, Key=key)


def all_rows():
    return list(rows.scan())


def pages_of(listing, size):
    """The pages going forwards, and the same as they are found coming back."""
    pages = [listing.page(size=size)]
    while pages[-1].next_cursor:
        pages.append(listing.page(pages[-1].next_cursor, size))
    back = [pages[-1]]
    while back[-1].previous_cursor:
        back.append(listing.page(back[-1].previous_cursor, size))
    return pages, back[::-1]


def just_before(operation, interfere):
    """Run `interfere` once, between the code's reads and its next call of this operation."""
    table = current_table()
    call, waiting = table.call, [interfere]

    def once(name, **params):
        if name == operation and waiting:
            waiting.pop()()
        return call(name, **params)

    table.call = once


def at_once(*actions):
    """Start the actions from a barrier. Gives each one's result or exception."""
    barrier = threading.Barrier(len(actions))

    def run(action):
        barrier.wait(30)
        try:
            return action()
        except Exception as error:
            return error

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))
