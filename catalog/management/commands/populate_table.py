from typing import Any

from catalog.samples import populate
from tablestock import current_table
from tablestock.management import TableCommand


class Command(TableCommand):
    help = "Creates the table if need be and adds the missing sample rows. Overwrites nothing."
    example = "--json"
    reports = True

    def handle(self, *args: Any, **options: Any) -> None:
        table = current_table()
        table.create()
        created, existing = populate()
        self.report(
            {"created": created, "existing": existing},
            f"Added {created} samples to the {table}; {existing} were there already.",
        )
