from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from catalog.importing.loading import Loader
from catalog.importing.reading import ProductList, read_list
from tablestock.management.base import TableCommand
from tablestock.management.files import add_sheet_arguments, hints_from
from tablestock.sheets.problems import counted, printable
from tablestock.sheets.progress import progress
from tablestock.sheets.source import open_source


class Command(TableCommand):
    help = "Loads a product list: creates new products, and updates the names and prices of others."
    example = 'products.csv --column price="Net price" --dry-run'
    reports = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_sheet_arguments(parser, "id, name, description, price, stock")
        for flag, help in {
            "--dry-run": "Show what would change, and write nothing.",
            "--skip-invalid": "Load the valid rows even if others have errors.",
            "--set-stock": "Also set the stock of existing products, recording a count for each.",
        }.items():
            parser.add_argument(flag, action="store_true", help=help)

    def handle(self, *args: Any, file: Path, set_stock: bool, **options: Any) -> None:
        loader = Loader(by="import_products", set_stock=set_stock, dry_run=options["dry_run"])
        with (
            progress() as track,
            open_source(file, options["encoding"]) as source,
            read_list(source, hints_from(options), set_stock=set_stock, track=track) as found,
        ):
            if found.problems.count and not options["skip_invalid"]:
                summary = (
                    f"Errors in {counted(found.problems.count, 'row')}, so nothing was written. "
                    "Mend them, or pass --skip-invalid to load the rest."
                )
                raise CommandError("\n".join([summary, *found.reading, *found.problems.lines()]))
            loader.load(track(found.entries, "Comparing" if loader.dry_run else "Importing"))
        self._report(found, loader)

    def _report(self, found: ProductList, loader: Loader) -> None:
        warnings, errors = found.warnings.lines(), found.problems.lines()
        lines = [*found.reading, *errors, *(f"Warning: {text}" for text in warnings)]
        if loader.dry_run:
            lines += [f"  {printable(c.entry.id)}: {c.summary}" for c in loader.first_changes]
            if loader.further_changes:
                lines.append(f"  and {loader.further_changes:,} more")
            lines.append("Dry run, so nothing was written.")
        if loader.stock_kept:
            lines.append(
                f"The list has other stock for {counted(loader.stock_kept, 'product')}, "
                "which was left alone. --set-stock would set it."
            )
        counts = {
            "created": loader.created,
            "updated": loader.updated,
            "unchanged": loader.unchanged,
            "skipped": found.skipped,
        }
        lines.append(f"Products: {', '.join(f'{n:,} {name}' for name, n in counts.items())}.")
        details = {
            "warnings": len(warnings),
            "warning_messages": warnings,
            "errors": errors,
            "stock_kept": loader.stock_kept,
            "columns": found.columns,
            "ignored": found.ignored,
        }
        self.report(counts | details, "\n".join(lines))
