"""What every command shares: an example in its help, `--json`, and errors as one message."""

import json
from argparse import ArgumentTypeError
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

from django.core.management.base import (
    BaseCommand,
    CommandError,
    CommandParser,
    DjangoHelpFormatter,
)

from tablestock.table.errors import TableError


class _KeepLines(DjangoHelpFormatter):
    def _fill_text(self, text: str, width: int, indent: str) -> str:
        # A wrapped example could not be pasted.
        return text if text.startswith("Example") else super()._fill_text(text, width, indent)


class TableCommand(BaseCommand):
    # The arguments of a typical call.
    example = ""
    # Whether the command ends in `report`, and so takes --json.
    reports = False
    # Loading every view to check the URLs would double the time of a short command.
    requires_system_checks = ["tablestock"]

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        epilog = f"Example: {prog_name} {subcommand} {self.example}".rstrip()
        parser = super().create_parser(
            prog_name, subcommand, epilog=epilog, formatter_class=_KeepLines, **kwargs
        )
        if self.reports:
            parser.add_argument("--json", action="store_true", help="Print one JSON object.")
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        self._as_json = options.get("json", False)
        try:
            return super().execute(*args, **options)
        except TableError as error:
            raise CommandError(error) from error
        except KeyboardInterrupt:
            raise CommandError("Interrupted.", returncode=130) from None

    def report(self, figures: Mapping[str, object], text: str) -> None:
        """Print the figures with --json, and otherwise the text."""
        self.stdout.write(json.dumps(figures, default=_money) if self._as_json else text)


def _money(amount: Decimal) -> str:
    """Two decimals, or the three that some currencies have."""
    return f"{amount:.2f}" if amount == round(amount, 2) else f"{amount.normalize():f}"


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """An argparse type whose refusal names the range."""

    def parse(text: str) -> int:
        if not (text.isascii() and text.isdigit() and least <= int(text) <= most):
            raise ArgumentTypeError(f"takes a whole number from {least} to {most}, not {text!r}")
        return int(text)

    return parse
