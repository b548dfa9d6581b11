"""Connects the backend to Django: the `TABLESTOCK` setting and the system check."""

from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

from django.apps import AppConfig, apps
from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import module_has_submodule

from tablestock.stand_in import table_for_test
from tablestock.table.errors import Misconfigured
from tablestock.table.reading import cursors
from tablestock.table.schema.checks import find_problems
from tablestock.table.schema.entities import all_entity_types
from tablestock.table.schema.tables import table_named
from tablestock.table.settings import TableSettings
from tablestock.table.transport.connection import configure
from tablestock.web.checks import check_pages


class TablestockConfig(AppConfig):
    name = "tablestock"

    def ready(self) -> None:
        configure(table_settings(), stand_in=table_for_test)
        cursors.secret_keys = secret_keys
        checks.register(check_keys, "tablestock")
        checks.register(check_pages, checks.Tags.urls)
        # They register upgrade steps, tasks and hooks, which every process must know.
        for app in apps.get_app_configs():
            for name in ("upgrades", "tasks"):
                if app is not self and module_has_submodule(app.module, name):
                    import_module(f"{app.name}.{name}")


def table_settings() -> TableSettings:
    given = dict(getattr(settings, "TABLESTOCK", {}))
    known = [field.name.upper() for field in fields(TableSettings)]
    if unknown := sorted(given.keys() - known):
        raise ImproperlyConfigured(f"TABLESTOCK takes {', '.join(known)}, not {unknown[0]!r}.")
    # Or all the projects of one user, and the shop, would share a table.
    if base_dir := getattr(settings, "BASE_DIR", None):
        given.setdefault("DATA_DIR", Path(base_dir, "tablestock-data"))
    if "DATA_DIR" in given:
        given["DATA_DIR"] = Path(given["DATA_DIR"]).expanduser().absolute()
    try:
        return TableSettings(**{name.lower(): value for name, value in given.items()})
    except Misconfigured as error:
        raise ImproperlyConfigured(f"TABLESTOCK_{error}") from error


def secret_keys() -> list[str | bytes]:
    try:
        return [settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS]
    except ImproperlyConfigured:
        # Django lets a project that signs nothing go without one.
        return []


def check_keys(**_: Any) -> list[checks.CheckMessage]:
    errors: list[checks.CheckMessage] = [
        checks.Error(problem.message, problem.hint, problem.entity_type.__name__, "tablestock.E001")
        for problem in find_problems(all_entity_types())
    ]
    if not table_named(name := table_settings().table).ours:
        message = (
            f"“{name}” is declared as a Table, and is also where Tablestock keeps its own rows."
        )
        hint = 'Give TABLESTOCK["TABLE"] another name. That table need not exist until it is used.'
        errors.append(checks.Error(message, hint, id="tablestock.E001"))
    return errors
