"""The flags that settle what a file leaves open, the same for every command that reads one."""

from argparse import ArgumentParser
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tablestock.sheets.headers import parse_columns
from tablestock.sheets.numbers import MARKS
from tablestock.sheets.sheet import Hints


def add_file_arguments(parser: ArgumentParser, help: str) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help=help)
    parser.add_argument("--encoding", help="Of text that is not Unicode, such as cp1250.")
    parser.add_argument(
        "--decimal", choices=MARKS, help="The decimal mark, where 1,234 could be read either way."
    )


def add_sheet_arguments(parser: ArgumentParser, fields: str) -> None:
    add_file_arguments(parser, "CSV, TSV, xlsx, JSON or JSON Lines.")
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=HEADER",
        help=f"Take a field ({fields}) from this column. May be repeated.",
    )
    parser.add_argument("--sheet", help="The worksheet or JSON list, if several would do.")


def hints_from(options: Mapping[str, Any]) -> Hints:
    return Hints(parse_columns(options["column"]), options["decimal"], options["sheet"])
