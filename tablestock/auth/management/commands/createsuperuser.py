from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from tablestock.management.base import TableCommand


class Command(TableCommand, createsuperuser.Command):
    help = "Creates a staff account. With --noinput, DJANGO_SUPERUSER_PASSWORD is its password."
    example = "--username admin"
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> None:
        # The address is optional, but with --noinput Django wants to be told so.
        if not options["interactive"]:
            options["email"] = options.get("email") or ""
        super().handle(*args, **options)
