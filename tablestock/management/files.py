"""Commands that read a file, with the flags that settle what it leaves open."""

from argparse import ArgumentParser
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from tablestock.management.base import TableCommand
from tablestock.sheets import BadFile, Hints, Layout, Sheet
from tablestock.sheets.inputs import open_file
from tablestock.sheets.numbers import MARKS
from tablestock.sheets.problems import listed, printable, quoted

ADVICE = {
    "decimal": "Say which mark is the decimal one with --decimal point or --decimal comma.",
    "encoding": "If it has another encoding, name that with --encoding, such as cp1250.",
    "sheet": "Choose one with --sheet.",
}


def add_file_arguments(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=help)
    parser.add_argument("--encoding", help="Of text that is not Unicode, such as cp1250.")
    parser.add_argument(
        "--decimal", choices=MARKS, help="The decimal mark, where 1,234 could be read either way."
    )


class FileCommand(TableCommand):
    """Adds to a message about a file the flag that would mend it."""

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except CommandError as error:
            if isinstance(cause := error.__cause__, BadFile):
                raise CommandError(self.advise(str(cause), cause.ask)) from cause
            raise

    def advise(self, text: str, ask: str) -> str:
        advice = ADVICE.get(ask, f"Name the right column with --column {ask}=HEADER.")
        return f"{text} {advice}" if ask else text


class SheetCommand(FileCommand):
    """Reads a list in one of its `layouts`, and hands it to `handle_sheet`."""

    reports = True
    layouts: Sequence[Layout]
    # The fields that --column's help names.
    fields: Sequence[str]

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(parser, "CSV, TSV, xlsx, xls, ods, JSON or JSON Lines.")
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="FIELD=HEADER",
            help=f"Take a field ({', '.join(self.fields)}) from this column, or with no HEADER "
            "from none. May be repeated.",
        )
        parser.add_argument("--sheet", help="The worksheet or JSON list, if several would do.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        said = (options[name] or "" for name in ("decimal", "sheet", "encoding"))
        hints = Hints(dict(map(_column, options["column"])), *said)
        with open_file(file) as stream:
            self.handle_sheet(Sheet(stream, self.layouts, hints), **options)

    def handle_sheet(self, sheet: Sheet, /, **options: Any) -> None:
        raise NotImplementedError

    def refuse(self, sheet: Sheet, summary: str) -> CommandError:
        """An error that lists all that was found wrong."""
        doubts = (self.advise(str(doubt), doubt.ask) for doubt in sheet.findings.doubts)
        return CommandError(_safe([summary, *_describe(sheet), *doubts, *sheet.findings.errors()]))

    def report_on(self, sheet: Sheet, figures: Mapping[str, object], lines: Iterable[str]) -> None:
        """Report, after saying how the file was understood."""
        warnings, errors = sheet.findings.warnings(self.advise), sheet.findings.errors()
        said = [*_describe(sheet), *errors, *(f"Warning: {text}" for text in warnings), *lines]
        reading = {"columns": sheet.used, "ignored": sheet.ignored, "errors": errors}
        about = {"warnings": len(warnings), "warning_messages": warnings}
        self.report({**figures, **about, **reading}, _safe(said))


def _describe(sheet: Sheet) -> list[str]:
    """Say how the file was understood, so that a wrong guess cannot pass unseen."""
    place = f" in {quoted(sheet.name)}" if sheet.name else ""
    header = f", with its header in row {sheet.header_row}" if sheet.header_row > 1 else ""
    used = ", ".join(f"{field} from {quoted(name)}" for field, name in sheet.used.items())
    lines = [f"Read {sheet.layout.name}{place}{header}.", f"Columns used: {used}."]
    return lines + [f"Columns ignored: {listed(sheet.ignored, 100)}."] * bool(sheet.ignored)


def _column(pair: str) -> tuple[str, str]:
    field, equals, header = pair.partition("=")
    if not equals:
        raise CommandError(f"--column takes FIELD=HEADER, not {quoted(pair)}.")
    return field.strip().lower(), header.strip()


def _safe(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))
