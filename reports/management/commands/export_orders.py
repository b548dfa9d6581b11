from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from datetime import date

from orders.models import STATUSES
from orders.periods import Period
from orders.queries import every_order
from reports.exports import ORDER_HEADER, Cells, order_rows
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

    def rows(self) -> Iterator[Cells]:
        period = Period(self.options["first"], self.options["last"])
        statuses = [status] if (status := self.options["status"]) else STATUSES
        return order_rows(every_order(period, statuses))


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"takes a day such as 2030-01-31, not {text!r}") from None
