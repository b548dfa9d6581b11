from importlib import import_module

from django.apps import AppConfig


class CatalogConfig(AppConfig):
    name = "catalog"

    def ready(self) -> None:
        # It registers a step of the upgrade.
        import_module("catalog.arranging")
