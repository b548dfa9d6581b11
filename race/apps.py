from importlib import import_module

from django.apps import AppConfig


class RaceConfig(AppConfig):
    name = "race"

    def ready(self) -> None:
        # It registers a step of the upgrade.
        import_module("race.upgrades")
