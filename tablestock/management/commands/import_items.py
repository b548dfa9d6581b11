from tablestock.management.restoring import RestoreCommand


class Command(RestoreCommand):
    pass
