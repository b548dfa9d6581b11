from importlib import import_module

from django.apps import AppConfig


class OrdersConfig(AppConfig):
    name = "orders"

    def ready(self) -> None:
        # It registers a step of the upgrade.
        import_module("orders.waiting")
