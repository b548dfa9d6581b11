from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from catalog.models import users
from catalog.money import money
from imports.order_files import CLOSED, FIELDS, LAYOUTS, place_all, read_orders
from tablestock.management import SheetCommand, progress
from tablestock.sheets import Sheet


class Command(SheetCommand):
    help = "Places a file's orders in file order, at catalogue prices, and none of them twice."
    example = "orders.csv --user U1"
    layouts = LAYOUTS
    fields = FIELDS

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--user", required=True, metavar="ID", help="The buyer.")

    def handle_sheet(self, sheet: Sheet, /, **options: Any) -> None:
        buyer = users.get(options["user"])
        orders, closed = read_orders(sheet)
        if sheet.findings.bad_rows or sheet.findings.doubts:
            # An order placed without one of its lines could not be completed later.
            raise self.refuse(sheet, "The file has errors, so nothing was ordered.")
        with progress() as track:
            codes = {line.code for lines in orders.values() for line in lines}
            outcome = place_all(buyer.id, track(orders.items(), "Ordering"), codes)
        figures = {
            "placed": outcome.placed,
            "refused": len(outcome.refusals),
            "already_placed": outcome.already_placed,
            **{how: closed[how] for how in CLOSED},
            "revenue": outcome.revenue,
            "refusals": [refusal._asdict() for refusal in outcome.refusals],
        }
        passed_over = "".join(f", {n:,} passed over as {how}" for how, n in closed.items())
        lines = [
            *(f"Refused {order}: {reason}" for order, reason in outcome.refusals),
            f"Orders: {outcome.placed:,} placed, {len(outcome.refusals):,} refused, "
            f"{outcome.already_placed:,} already placed{passed_over}. "
            f"Revenue: {money(outcome.revenue)}.",
        ]
        self.report_on(sheet, figures, lines)
        if outcome.clashes:
            raise CommandError(
                f"References that had been placed before with other lines: {outcome.clashes:,}. "
                "Give a new order a new reference."
            )
