from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from orders.models import STATUSES
from orders.period import Period
from reports.exports import ORDER_HEADER, order_rows
from tablestock.management import ExportCommand


class Command(ExportCommand):
    help = "Writes orders to a CSV file that Excel opens, with one row for each line."
    example = "orders.csv --from 2030-01-01 --to 2030-01-31"
    header = ORDER_HEADER

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        for flag, end in (("--from", "first"), ("--to", "last")):
            help = f"The {end} day of placing, in the shop's time zone."
            parser.add_argument(flag, dest=end, type=_day, metavar="DATE", help=help)
        parser.add_argument("--status", choices=STATUSES, help="Only orders that have this status.")

    def rows(self) -> Iterator[tuple[str | int | Decimal, ...]]:
        period = Period(self.options["first"], self.options["last"])
        return order_rows(period, self.options["status"])


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"takes a day such as 2030-01-31, not {text!r}") from None
