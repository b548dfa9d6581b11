"""The two parts of an order that are more than one value: its lines and its delivery details."""

from decimal import Decimal
from typing import Any, NamedTuple

from tablestock import Field


class Line(NamedTuple):
    product_id: str
    name: str
    quantity: int
    price: Decimal

    @property
    def total(self) -> Decimal:
        return self.price * self.quantity


class Lines(Field[tuple[Line, ...]]):
    attr_type = "L"

    def __init__(self) -> None:
        super().__init__(None, (), guarded=True)

    def serialize(self, value: tuple[Line, ...]) -> list[dict[str, Any]]:
        return [
            {
                "M": {
                    "product": {"S": line.product_id},
                    "name": {"S": line.name},
                    "quantity": {"N": str(line.quantity)},
                    # As DynamoDB keeps it, without trailing zeros.
                    "price": {"N": f"{line.price.normalize():f}"},
                }
            }
            for line in value
        ]

    def deserialize(self, value: list[dict[str, Any]]) -> tuple[Line, ...]:
        try:
            return tuple(
                Line(
                    line["product"]["S"],
                    line["name"]["S"],
                    int(line["quantity"]["N"]),
                    Decimal(line["price"]["N"]),
                )
                for line in (entry["M"] for entry in value)
            )
        except KeyError as error:
            raise ValueError("These are another program's lines.") from error


class Delivery(NamedTuple):
    """Whom an order is for. With no address, they collect it."""

    name: str
    address: str = ""
    phone: str = ""
    email: str = ""
    note: str = ""


class DeliveryDetails(Field[Delivery | None]):
    attr_type = "M"

    def __init__(self) -> None:
        # Guarded, so that restoring over an order does not bring erased details back.
        super().__init__(None, None, guarded=True)

    def serialize(self, value: Delivery | None) -> dict[str, Any] | None:
        return {name: {"S": text} for name, text in value._asdict().items()} if value else None

    def deserialize(self, value: dict[str, Any]) -> Delivery:
        try:
            return Delivery(*(value[name]["S"] for name in Delivery._fields))
        except KeyError as error:
            raise ValueError("These are another program's details.") from error
