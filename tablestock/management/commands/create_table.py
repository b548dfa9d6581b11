from typing import Any

from django.core.management import CommandError, CommandParser

from tablestock.management.base import TableCommand
from tablestock.management.capacity import add_provisioned
from tablestock.table.schema.differences import find_differences
from tablestock.table.schema.tables import create_table
from tablestock.table.transport.connection import current_table


class Command(TableCommand):
    help = (
        "Creates the table, its index and its TTL, and waits. "
        "On an existing table it checks the schema and changes nothing."
    )
    example = "--provisioned 25 25"

    def add_arguments(self, parser: CommandParser) -> None:
        add_provisioned(parser)

    def handle(self, *args: Any, provisioned: list[int] | None, **options: Any) -> None:
        table = current_table()
        if create_table(table, (provisioned[0], provisioned[1]) if provisioned else None):
            self.stdout.write(f"Created the {table}.")
            return
        ignored = " --provisioned applies only to a new table." if provisioned else ""
        self.stdout.write(f"The {table} exists, and was not changed.{ignored}")
        differences = find_differences(table)
        for warning in (message for message, fatal in differences if not fatal):
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        if errors := [message for message, fatal in differences if fatal]:
            raise CommandError("\n- ".join([f"The table “{table.name}” cannot be used:", *errors]))
        self.stdout.write("Its keys and index are as expected.")
