"""`import_items`, for a site to extend with a warning in its own words."""

from argparse import ArgumentParser
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from tablestock.backup.item_files import read_items
from tablestock.backup.model_tables import import_model
from tablestock.backup.restores import Ledger, Restored, import_items
from tablestock.management.files import FileCommand, add_file_arguments
from tablestock.sheets.problems import counted, listed
from tablestock.sheets.progress import progress
from tablestock.table.schema.entities import Entity


class RestoreCommand(FileCommand):
    help = "Restores a backup, or loads raw items from DynamoDB's own file formats."
    example = "backup.jsonl --dry-run"
    reports = True
    # A site can say in its own words what may not add up.
    merge_warning = (
        "The table had data of its own, so totals that span rows may no longer add up. "
        "A full restore goes into an empty table."
    )
    # A table is in use if its rows of the first types are not the file's.
    # A file that would then add a row of the second types is refused.
    balance_types: Collection[type[Entity]] = ()
    entry_types: Collection[type[Entity]] = ()

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(
            parser,
            "A backup, an S3 export or its folder, a scan, a batch-write request, "
            "a NoSQL Workbench model, or a CSV with PK and SK.",
        )
        parser.add_argument("--dry-run", action="store_true", help="Check and count only.")
        parser.add_argument(
            "--overwrite",
            action="store_true",
            help="Replace rows that differ, except for guarded attributes such as quantities.",
        )
        parser.add_argument(
            "--as-table",
            action="store_true",
            help="Load a NoSQL Workbench model as the table that it describes, with its own name, "
            "keys and indexes. Only on the embedded backend.",
        )

    def handle(self, *args: Any, file: Path, dry_run: bool, **options: Any) -> None:
        notes: list[str] = []
        flags = {"overwrite": options["overwrite"], "dry_run": dry_run}
        if options["as_table"]:
            tables, done = import_model(file, **flags)
        else:
            items = read_items(file, notes, options["encoding"], options["decimal"])
            ledger = Ledger(self.balance_types, self.entry_types)
            with progress() as track:
                tables, done = [], import_items(items, ledger=ledger, track=track, **flags)
        warnings = [*dict.fromkeys(notes), *self._warnings(done)]
        place = f" in {listed(tables)}" if tables else ""
        summary = (
            f"{counted(done.items, 'item')}{place}: {done.created:,} created, "
            f"{done.replaced:,} replaced, {done.unchanged:,} unchanged."
        )
        if dry_run:
            summary = f"Dry run, so nothing was written. {summary}"
        figures = {"items": done.items, **vars(done), "warning_messages": warnings}
        self.report(figures, "\n".join([*(f"Warning: {text}" for text in warnings), summary]))

    def _warnings(self, done: Restored) -> Iterator[str]:
        if not done.items:
            yield "The file holds no items to import."
        if done.left_out:
            yield f"Left out {counted(done.left_out, 'short-lived row')}, such as sessions."
        if done.kept:
            kept = (
                f"{name} on {counted(count, 'row')}" for name, count in sorted(done.kept.items())
            )
            yield f"Kept as stored, though the file differs: {', '.join(kept)}."
        if done.blocked:
            yield f"{' '.join(done.blocked[:5])} Then run upgrade_table."
        if done.kept or (done.merged and done.created):
            yield self.merge_warning
