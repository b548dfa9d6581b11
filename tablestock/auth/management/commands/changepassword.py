from django.contrib.auth.management.commands import changepassword

from tablestock.management.base import TableCommand


class Command(TableCommand, changepassword.Command):
    help = "Asks for an account's new password, and signs that account out everywhere."
    example = "admin"
    requires_migrations_checks = False
