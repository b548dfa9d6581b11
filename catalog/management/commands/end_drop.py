from typing import Any

from django.core.management import CommandParser

from catalog import stock
from catalog.models import products
from tablestock.management import TableCommand


class Command(TableCommand):
    help = "Ends a product's drop. What is left sells as an ordinary product."
    example = "p#1"
    reports = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("product", metavar="PRODUCT", help="The product's ID.")

    def handle(self, *args: Any, **options: Any) -> None:
        product = products.get(options["product"])
        stock.end_drop(product)
        units = products.get(product.id).levels.available
        state = "is an ordinary product again" if product.drop else "was not in a drop"
        self.report(
            {"product": product.id, "available": units, "ended": bool(product.drop)},
            f"{product.id!r} {state}, and has {units:,} units available.",
        )
