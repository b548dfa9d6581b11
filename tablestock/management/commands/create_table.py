from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, CommandParser

from tablestock.management.base import TableCommand
from tablestock.management.capacity import add_provisioned
from tablestock.table.schema.checks import find_differences
from tablestock.table.schema.entities import kept_types
from tablestock.table.schema.indexes import declared
from tablestock.table.schema.tables import (
    OWN,
    Schema,
    add_indexes,
    create_table,
    declared_tables,
    describe,
)
from tablestock.table.transport.connection import current_table


class Command(TableCommand):
    help = (
        "Creates the table, its index and its TTL, and waits. "
        "On an existing table it checks the schema and changes nothing. "
        "Other people's tables are only checked, unless they are embedded."
    )
    example = "--provisioned 25 25"

    def add_arguments(self, parser: CommandParser) -> None:
        add_provisioned(parser)

    def handle(self, *args: Any, provisioned: list[int] | None, **options: Any) -> None:
        errors = [error for table in declared_tables for error in self._check_theirs(table)]
        if _needs_own_table():
            errors += self._create_ours(provisioned)
        if errors:
            raise CommandError("\n".join(errors))

    def _create_ours(self, provisioned: list[int] | None) -> list[str]:
        connection = current_table()
        if create_table(connection, (provisioned[0], provisioned[1]) if provisioned else None):
            self.stdout.write(f"Created the {connection}.")
            return []
        ignored = " --provisioned applies only to a new table." if provisioned else ""
        self.stdout.write(f"The {connection} exists, and was not changed.{ignored}")
        return self._compare(OWN, "Its keys and index are as expected.")

    def _check_theirs(self, table: Schema) -> list[str]:
        connection = current_table()
        if connection.embedded and create_table(connection, table=table):
            self.stdout.write(f"Created the embedded table “{table.name}”.")
            return []
        if describe(connection, table.name) is None:
            return [
                f"There is no table “{table.name}” {connection.transport.whereabouts()}, and "
                "Tablestock creates no declared Table there. Check its name, region and account."
            ]
        if connection.embedded:
            add_indexes(connection, table)
        return self._compare(table, f"The table “{table.name}” is as it is declared.")

    def _compare(self, table: Schema, if_usable: str) -> list[str]:
        connection = current_table()
        differences = find_differences(connection, table)
        for warning in (message for message, fatal in differences if not fatal):
            self.stderr.write(f"Warning: {warning}", self.style.WARNING)
        if errors := [f"- {message}" for message, fatal in differences if fatal]:
            return [f"The table “{connection.name_of(table)}” cannot be used:", *errors]
        self.stdout.write(if_usable)
        return []


def _needs_own_table() -> bool:
    if not declared_tables or settings.SESSION_ENGINE.startswith("tablestock."):
        return True
    # The API keeps its idempotency keys there.
    if apps.is_installed("tablestock.rest"):
        return True
    # Every project has the session's type, whether or not it uses it.
    types = (kind for kind in kept_types() if kind.__module__ != "tablestock.models")
    return any(kind.key.table.ours or declared(kind) for kind in types)
