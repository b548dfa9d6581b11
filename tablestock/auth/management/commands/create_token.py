from typing import Any

from django.core.management import CommandParser

from tablestock.auth import account_id, accounts, create_token
from tablestock.management import TableCommand


class Command(TableCommand):
    help = "Prints a new API token for an account, and nothing else. It is shown only this once."
    example = "admin"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        self.stdout.write(create_token(accounts.get(account_id(username)), "From create_token"))
