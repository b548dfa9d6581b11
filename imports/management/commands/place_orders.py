from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from catalog.models import users
from catalog.money import money
from imports.order_files import FIELDS, LAYOUTS, ids_by_sku, place_all, read_orders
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
        orders, cancelled = read_orders(sheet)
        if sheet.findings.bad_rows or sheet.findings.doubts:
            # An order placed without one of its lines could not be completed later.
            raise self.refuse(sheet, "The file has errors, so nothing was ordered.")
        with progress() as track:
            skus = ids_by_sku(orders.values())
            outcome = place_all(buyer.id, track(orders.items(), "Ordering"), skus)
        figures = {
            "placed": outcome.placed,
            "refused": len(outcome.refusals),
            "already_placed": outcome.already_placed,
            "cancelled": cancelled,
            "revenue": outcome.revenue,
            "refusals": [refusal._asdict() for refusal in outcome.refusals],
        }
        passed_over = f", {cancelled:,} passed over as cancelled" if cancelled else ""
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
