"""A command that writes rows to a spreadsheet file."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tablestock.management.base import TableCommand
from tablestock.sheets.outputs import Value, write_csv
from tablestock.sheets.problems import counted, printable
from tablestock.sheets.progress import progress
from tablestock.table.transport.connection import current_table


class ExportCommand(TableCommand):
    """Set `header` and define `rows`, which finds any flags of its own in `self.options`."""

    reports = True
    header: Sequence[str]
    options: Mapping[str, Any]

    def rows(self) -> Iterable[Sequence[Value]]:
        raise NotImplementedError

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="Replaced if it exists.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        self.options = options
        with progress() as track, current_table().snapshot():
            count = write_csv(file, self.header, track(self.rows(), "Exporting"))
        self.report({"rows": count}, f"Wrote {counted(count, 'row')} to {printable(str(file))}.")
