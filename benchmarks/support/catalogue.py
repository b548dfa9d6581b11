"""A large shop, written as raw rows with their index entries, since filling is not measured."""

from datetime import UTC, datetime, timedelta

from ulid import ULID

from benchmarks.support import bulk
from catalog.models import Product
from orders.models import STATUSES, Order
from tablestock.table.schema.entities import key_item
from tablestock.table.schema.keys import ChildKey
from tablestock.table.schema.tables import INDEX, Item

# In every name.
COMMON_WORD = "tea"
CATEGORY = "Gifts"
_BLENDS = ("Assam", "Ceylon", "Darjeeling", "Jasmine", "Matcha", "Oolong", "Sencha")
_OPENED = datetime(2020, 1, 1, tzinfo=UTC)


def product_name(number: int) -> str:
    return f"{_BLENDS[number % len(_BLENDS)]} {COMMON_WORD} {number:07}"


def order_id(number: int) -> str:
    return str(ULID.from_int(number))


def add_products(model: Product, count: int) -> None:
    """Of each ten, two are variants of one product and two more have a category."""
    copies = bulk.product_copies(bulk.stored_item(model), range(count))
    bulk.add_with_entries(
        Product, (item | _product_values(number) for number, item in enumerate(copies))
    )


def _product_values(number: int) -> Item:
    texts = {"Name": product_name(number), "ts_added": _moment(number)}
    values: Item = {"price": {"N": f"{number // 2 * 7919 % 9973 + 1}.5"}}
    if number % 10 == 0:
        texts["group"] = str(number)
        values["ts_siblings"] = {"L": [{"S": bulk.product_id(number + 1)}]}
    elif number % 10 == 1:
        texts |= {"group": str(number - 1), "ts_behind": product_name(number - 1)}
    elif number % 10 < 4:
        texts["category"] = CATEGORY
    return values | _texts(texts)


def add_orders(model: Order, count: int) -> None:
    assert isinstance(Order.key, ChildKey)
    key, item = Order.key, bulk.stored_item(model)

    def copy(number: int) -> Item:
        id, status = order_id(number), STATUSES[number % len(STATUSES)]
        texts = {"ID": id, "status": status, INDEX: key.group_key(status, id)}
        texts |= {"number": f"{number:08}", "placed_at": _moment(number)}
        return item | key_item(key.address(model.parent_id, id)) | _texts(texts)

    bulk.add_with_entries(Order, map(copy, range(count)))


def _moment(number: int) -> str:
    return (_OPENED + timedelta(minutes=number)).isoformat(timespec="microseconds")


def _texts(texts: dict[str, str]) -> Item:
    return {name: {"S": text} for name, text in texts.items()}
