from importlib import import_module

from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "catalog"

    def ready(self) -> None:
        # They declare the rows of uploads, and steps of the upgrade.
        import_module("catalog.importing.storage")
        import_module("catalog.arranging")
        import_module("catalog.stock.upgrading")
