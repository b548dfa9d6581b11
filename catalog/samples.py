"""The sample rows."""

from decimal import Decimal

from catalog.models import Game, Product, Project, User
from catalog.money import rounded
from catalog.operations import stage_product
from tablestock import AlreadyExists, Entity, transaction

_PRODUCTS = [(10, "9.99"), (4, "24.50"), (2, "5.00"), (6, "12.75"), (1, "149.00"), (0, "3.20")]


def samples() -> list[Entity]:
    return [
        User(id="U1", name="Abel"),
        User(id="U2", name="Nestor"),
        *(Game(parent_id="U1", id=f"G{n}", name=f"Game {n}") for n in (1, 2)),
        *(
            Project(id=f"P{n}", name=f"Project {n}", description=f"desc project {n}")
            for n in (1, 2, 3)
        ),
        *(
            Product(
                id=f"p#{n}", name=f"Product {n}", quantity=quantity, price=rounded(Decimal(price))
            )
            for n, (quantity, price) in enumerate(_PRODUCTS)
        ),
    ]


def populate() -> tuple[int, int]:
    """Add the samples that are missing. Returns how many were created, and how many existed."""
    created = [_add(entity) for entity in samples()]
    return created.count(True), created.count(False)


def _add(entity: Entity) -> bool:
    try:
        with transaction() as writes:
            if isinstance(entity, Product):
                stage_product(writes, entity, by="populate_table", reason="Sample data")
            else:
                writes.create(entity)
    except AlreadyExists:
        return False
    return True
