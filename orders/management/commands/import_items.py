from catalog.models import Movement, Product
from orders.models import Order
from tablestock.management import RestoreCommand


class Command(RestoreCommand):
    # Cancelling an order whose units were never taken from this stock would return them.
    balance_types = (Product, Order, Movement)
    entry_types = (Order, Movement)
    merge_warning = (
        "The table had data of its own. Products that were there keep their stock. "
        "Run check_stock. A full restore goes into an empty table."
    )
