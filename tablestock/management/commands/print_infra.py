from typing import Any

from django.core.management import CommandError, CommandParser

from tablestock.deploy.definitions import FORMATS, with_throughput
from tablestock.deploy.runtimes import add_python, known
from tablestock.deploy.stack import lambda_stack
from tablestock.management.base import TableCommand
from tablestock.management.capacity import add_provisioned, add_units
from tablestock.table.schema.tables import definition
from tablestock.table.transport.connection import current_table


class Command(TableCommand):
    help = (
        "Prints the definition of the table named in the settings, with TTL, point-in-time "
        "recovery and deletion protection; the app's IAM policy for it; or a CloudFormation "
        "stack for the whole site on Lambda. Calls nothing."
    )
    example = "terraform --provisioned 25 25 > table.tf"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("format", choices=[*FORMATS, "lambda"])
        add_provisioned(parser)
        add_units(parser, "--warm", "Units a second that it takes at once, before any scaling.")
        add_units(parser, "--cap", "The most units a second on demand, which caps the bill.")
        add_python(parser)

    def handle(self, *args: Any, provisioned: list[int] | None, **options: Any) -> None:
        units = (provisioned[0], provisioned[1]) if provisioned else None
        warm, cap = options["warm"], options["cap"]
        if units and cap:
            raise CommandError("A provisioned table is capped already. Leave out --cap.")
        if warm and not units and (warm[0] < 12_000 or warm[1] < 4_000):
            raise CommandError(
                "An on-demand table starts at --warm 12000 4000. Give at least that."
            )
        table = with_throughput(definition(current_table().name, units), warm, cap)
        if render := FORMATS.get(options["format"]):
            self.stdout.write(render(table))
        else:
            self.stdout.write(lambda_stack(table, known(options["python"])))
