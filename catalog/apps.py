from importlib import import_module

from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "catalog"

    def ready(self) -> None:
        # They declare steps of the upgrade.
        import_module("catalog.cards")
        import_module("catalog.stock.upgrades")
