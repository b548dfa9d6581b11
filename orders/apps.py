from importlib import import_module

from django.apps import AppConfig


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        # They say what erasing a customer does here.
        import_module("orders.checkout.drafts")
        import_module("orders.operations.details")
