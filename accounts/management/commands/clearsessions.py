from django.contrib.sessions.management.commands import clearsessions

from tablestock.management import TableCommand


class Command(TableCommand, clearsessions.Command):
    help = "Deletes expired sessions, by a scan. Only a table without TTL needs this."
