from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tablestock.backup.backups import export_items
from tablestock.management.base import TableCommand
from tablestock.sheets.problems import counted, printable
from tablestock.sheets.progress import progress


class Command(TableCommand):
    help = "Backs up the table, without its sessions, as lines of DynamoDB JSON."
    example = "backup.jsonl"
    reports = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="Replaced if it exists.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with progress() as track:
            count = export_items(file, track)
        self.report({"items": count}, f"Wrote {counted(count, 'item')} to {printable(str(file))}.")
