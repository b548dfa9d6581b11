from argparse import ArgumentParser
from collections.abc import Iterable
from typing import Any

from django.core.management import CommandError
from django.template.defaultfilters import pluralize

from imports.products.changes import Change
from imports.products.entries import ProductList, StockMode
from imports.products.headers import CHOICES
from imports.products.loader import BATCH, Loader
from imports.products.platforms import PLATFORMS
from tablestock.management import SheetCommand, progress
from tablestock.sheets import Sheet, batches

NEW_SHOWN = 50
ADVICE = {
    "stock_kept": " --set-stock or --count would set it.",
    "waiting": " For a count of the shelf, use --count.",
}


class Command(SheetCommand):
    help = "Loads a product list: creates new products, and updates the names and prices of others."
    example = 'products.csv --column price="Net price" --dry-run'
    layouts = PLATFORMS
    fields = tuple(CHOICES)

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        either = parser.add_mutually_exclusive_group()
        for group, flag, help in (
            (parser, "--dry-run", "Show what would change, and write nothing."),
            (parser, "--skip-invalid", "Load the valid rows even if others have errors."),
            (parser, "--any-currency", "Take prices in another currency as they are."),
            (either, "--set-stock", "Also set what is available of existing products."),
            (either, "--count", "As --set-stock, but the figures are the units on the shelf."),
        ):
            group.add_argument(flag, action="store_true", help=help)

    def advise(self, text: str, ask: str) -> str:
        if ask == "currency":
            return f"{text} Or pass --any-currency to take the figures as they are."
        if ask == "published":
            advice = "Name the column that says what is on sale with --column published=HEADER"
            return f"{text} {advice}, or follow none with --column published=."
        return super().advise(text, ask)

    def handle_sheet(self, sheet: Sheet, /, **options: Any) -> None:
        mode: StockMode = (
            "count" if options["count"] else "available" if options["set_stock"] else ""
        )
        with progress() as track:
            found = ProductList(sheet, mode, track, any_currency=options["any_currency"])
            self._refuse_faults(sheet, skip_invalid=options["skip_invalid"])
            shelf = found.mode == "count"
            loader = Loader("import_products", bool(found.mode), options["dry_run"], shelf=shelf)
            entries = track(found, "Comparing" if loader.dry_run else "Importing")
            changes = (change for batch in batches(entries, BATCH) for change in loader.load(batch))
            lines = _preview(changes) if loader.dry_run else []
            for change in changes:
                if change.failure:
                    sheet.findings.error(change.entry.row, change.failure)
        self._report(sheet, found, loader, lines)
        if loader.done < len(found):
            raise CommandError("Some rows could not be stored. The others were.")

    def _refuse_faults(self, sheet: Sheet, *, skip_invalid: bool) -> None:
        if sheet.findings.doubts:
            raise self.refuse(sheet, "Nothing was written.")
        if (bad := len(sheet.findings.bad_rows)) and not skip_invalid:
            summary = f"Errors in {bad:,} row{pluralize(bad)}, so nothing was written."
            advice = "Mend them, or pass --skip-invalid to load the rest."
            raise self.refuse(sheet, f"{summary} {advice}")

    def _report(self, sheet: Sheet, found: ProductList, loader: Loader, lines: list[str]) -> None:
        remarks = {name: text + ADVICE.get(name, "") for name, text in loader.remarks().items()}
        for warning in filter(None, (remarks.pop(name, "") for name in ("waiting", "short"))):
            sheet.findings.warn(warning.rstrip("."))
        lines += remarks.values()
        if loader.shelf:
            lines.append("The stock figures were taken as units on hand, waiting ones included.")
        if hosts := found.hosts_to_allow:
            lines.append(f"To show its pictures, allow {', '.join(hosts)} at /settings/.")
        skipped = found.skipped + len(found) - loader.done
        lines.append(f"Products: {loader.summary(skipped)}.")
        figures = {
            "created": loader.created,
            "updated": loader.updated,
            "unchanged": loader.unchanged,
            "skipped": skipped,
            "stock_kept": loader.stock_kept,
            "picture_hosts": hosts,
        }
        self.report_on(sheet, figures, lines)


def _preview(changes: Iterable[Change]) -> list[str]:
    """Every change to an existing product, and then the first new ones."""
    edits, new, more = list[str](), list[str](), 0
    for change in changes:
        if not change.product and len(new) == NEW_SHOWN:
            more += 1
        elif change.writes:
            line = f"  {change.entry.id}: {', '.join(change.summary)}"
            (edits if change.product else new).append(line)
    rest = [f"  and {more:,} more new ones"] if more else []
    return [*edits, *new, *rest, "Dry run, so nothing was written."]
