from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from catalog.models import users
from catalog.money import money
from orders.order_files import LAYOUT, place_all, read_orders
from tablestock.management.base import TableCommand
from tablestock.management.files import add_sheet_arguments, hints_from
from tablestock.sheets.problems import counted, printable
from tablestock.sheets.progress import progress
from tablestock.sheets.sheet import find_sheet
from tablestock.sheets.source import open_source


class Command(TableCommand):
    help = "Places a file's orders in file order, at catalogue prices, and none of them twice."
    example = "orders.csv --user U1"
    reports = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_sheet_arguments(parser, ", ".join(LAYOUT.fields))
        parser.add_argument("--user", required=True, metavar="ID", help="The buyer.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        buyer, hints = users.get(options["user"]), hints_from(options)
        with open_source(file, options["encoding"]) as source:
            sheet = find_sheet(source, [LAYOUT], hints)
            orders = read_orders(sheet, hints.decimal)
        with progress() as track:
            outcome = place_all(buyer.id, track(orders.items(), "Ordering"))
        warnings = [f"{note}." for note in source.notes]
        figures = {
            "placed": outcome.placed,
            "refused": len(outcome.refusals),
            "already_placed": outcome.already_placed,
            "revenue": outcome.revenue,
            "refusals": [refusal._asdict() for refusal in outcome.refusals],
            "warning_messages": warnings,
        }
        lines = [
            *sheet.describe(),
            *(f"Warning: {text}" for text in warnings),
            *(printable(f"Refused {order}: {reason}") for order, reason in outcome.refusals),
            f"Orders: {outcome.placed:,} placed, {len(outcome.refusals):,} refused, "
            f"{outcome.already_placed:,} already placed. Revenue: {money(outcome.revenue)}.",
        ]
        self.report(figures, "\n".join(lines))
        if outcome.clashes:
            raise CommandError(
                f"{counted(outcome.clashes, 'reference')} had been placed before with other lines. "
                "Give a new order a new reference."
            )
