from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.core.management import CommandError

from catalog.importing.comparing import Change, compare
from catalog.importing.loading import BATCH, Loader, remarks, tally
from catalog.importing.plain import CHOICES
from catalog.importing.platforms import PLATFORMS
from catalog.importing.reading import ProductList, StockMode, batches
from tablestock.management import SheetCommand, progress
from tablestock.sheets import Sheet

NEW_SHOWN = 50
ADVICE = {
    "stock_kept": " --set-stock or --count would set it.",
    "waiting": " For a count of the shelf, use --count.",
}


class Command(SheetCommand):
    help = "Loads a product list: creates new products, and updates the names and prices of others."
    example = 'products.csv --column price="Net price" --dry-run'
    layouts = PLATFORMS
    fields = CHOICES

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        either = parser.add_mutually_exclusive_group()
        for group, flag, help in (
            (parser, "--dry-run", "Show what would change, and write nothing."),
            (parser, "--skip-invalid", "Load the valid rows even if others have errors."),
            (either, "--set-stock", "Also set what is available of existing products."),
            (either, "--count", "As --set-stock, but the figures are the units on the shelf."),
        ):
            group.add_argument(flag, action="store_true", help=help)

    def handle_sheet(self, sheet: Sheet, /, **options: Any) -> None:
        mode: StockMode = "count" if options["count"] else ""
        findings, counts = sheet.findings, Counter[str]()
        with progress() as track:
            found = ProductList(sheet, "available" if options["set_stock"] else mode, track)
            if findings.doubts:
                raise self.refuse(sheet, "Nothing was written.")
            if (bad := len(findings.bad_rows)) and not options["skip_invalid"]:
                summary = f"Errors in {bad:,} row{'s' * (bad > 1)}, so nothing was written."
                advice = "Mend them, or pass --skip-invalid to load the rest."
                raise self.refuse(sheet, f"{summary} {advice}")
            if options["dry_run"]:
                parts = batches(track(found, "Comparing"), BATCH)
                lines = _preview((c for p in parts for c in compare(p, found.mode)), found, counts)
            else:
                lines, loader = [], Loader(by="import_products", mode=found.mode)
                for change, failure in loader.load(track(found, "Importing")):
                    if failure:
                        findings.error(change.entry.row, failure)
                        counts["failed"] += 1
                    else:
                        tally(counts, change, found.mode)
        self._report(sheet, found, counts, lines)
        if counts["failed"]:
            raise CommandError("Some rows could not be stored. The others were.")

    def _report(
        self, sheet: Sheet, found: ProductList, counts: Counter[str], lines: list[str]
    ) -> None:
        said = {name: text + ADVICE.get(name, "") for name, text in remarks(counts).items()}
        if waiting := said.pop("waiting", ""):
            sheet.findings.warn(waiting.rstrip("."))
        lines += said.values()
        if found.mode == "count":
            lines.append("The stock figures were taken as units on hand, waiting ones included.")
        if hosts := found.hosts_to_allow:
            lines.append(f"To show its pictures, allow {', '.join(hosts)} at /settings/.")
        totals = {name: counts[name] for name in ("created", "updated", "unchanged")}
        totals["skipped"] = found.skipped + counts["failed"]
        lines.append(f"Products: {', '.join(f'{n:,} {name}' for name, n in totals.items())}.")
        more = {"stock_kept": counts["stock_kept"], "picture_hosts": hosts}
        self.report_on(sheet, totals | more, lines)


def _preview(changes: Iterable[Change], found: ProductList, counts: Counter[str]) -> list[str]:
    """Every change to an existing product, and then the first new ones."""
    edits, new = list[str](), list[str]()
    for change in changes:
        tally(counts, change, found.mode)
        if change.writes and (change.product or len(new) < NEW_SHOWN):
            line = f"  {change.entry.id}: {', '.join(change.summary)}"
            (edits if change.product else new).append(line)
    if more := counts["created"] - len(new):
        new.append(f"  and {more:,} more new ones")
    return [*edits, *new, "Dry run, so nothing was written."]
