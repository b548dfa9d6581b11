from django.contrib.auth.management.commands import createsuperuser

from tablestock.management.base import TableCommand


class Command(TableCommand, createsuperuser.Command):
    help = "Creates a staff account. With --noinput, DJANGO_SUPERUSER_PASSWORD is its password."
    example = "--username admin"
    requires_migrations_checks = False
