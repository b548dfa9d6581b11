from tablestock.management import RestoreCommand


class Command(RestoreCommand):
    merge_warning = (
        "The table had data of its own. Products that were there keep their stock, so the file's "
        "orders and movements may not add up to it, and cancelling such an order returns units "
        "that were never taken. Run check_stock. A full restore goes into an empty table."
    )
