"""The options that give a table's capacity."""

from django.core.management import CommandParser

from tablestock.management.base import whole_number


def add_units(parser: CommandParser, flag: str, help: str) -> None:
    parser.add_argument(
        flag, nargs=2, type=whole_number(1, 10_000_000), metavar=("R", "W"), help=help
    )


def add_provisioned(parser: CommandParser) -> None:
    units = "Read and write units a second, for the table and for its index. Default: on demand."
    add_units(parser, "--provisioned", units)
