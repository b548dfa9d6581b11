import json
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from tablestock.inspecting import draft_of, draft_of_model, samples
from tablestock.management.base import TableCommand, whole_number

MAX_MODEL_BYTES = 50 * 2**20


class Command(TableCommand):
    help = "Prints a models module for an existing table, or for a NoSQL Workbench model."
    example = "OnlineShop > shop/models.py"
    # It is needed most when the project's models are missing or wrong.
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("name", nargs="?", metavar="NAME", help="A table. It is only read.")
        source.add_argument("--model", type=Path, metavar="FILE", help="A Workbench model.")
        parser.add_argument(
            "--sample",
            type=whole_number(100, 100_000),
            default=samples.ROWS,
            metavar="ROWS",
            help=f"The most rows to read from the table. Default: {samples.ROWS}.",
        )

    def handle(
        self, *args: Any, name: str, model: Path | None, sample: int, **options: Any
    ) -> None:
        if not (name or model):
            raise CommandError("Give a table's name, or --model FILE.")
        self.stdout.write(_of_file(model) if model else draft_of(name, sample))


def _of_file(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise CommandError(f"{path} is larger than {MAX_MODEL_BYTES >> 20} MB.")
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise CommandError(f"{path} is not a model's JSON ({error}). Export it again.") from error
    try:
        return draft_of_model(document)
    except ValueError as error:
        raise CommandError(f"{path}: {error}") from error
