from functools import partial
from typing import Any

from django.core.management import CommandParser

from tablestock.deploy.definitions import FORMATS
from tablestock.deploy.package import add_python
from tablestock.deploy.stack import lambda_stack
from tablestock.management.base import TableCommand
from tablestock.management.capacity import add_provisioned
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
        add_python(parser)

    def handle(self, *args: Any, provisioned: list[int] | None, **options: Any) -> None:
        units = (provisioned[0], provisioned[1]) if provisioned else None
        render = FORMATS.get(options["format"]) or partial(lambda_stack, python=options["python"])
        self.stdout.write(render(definition(current_table().name, units)))
