from importlib import import_module

from django.apps import AppConfig


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        # They register steps of the upgrade, and what erasing a customer does to orders.
        import_module("orders.upgrades")
        import_module("orders.upkeep")
