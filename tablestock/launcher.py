"""The `tablestock` command: the shop's `manage.py` from any folder, or the backend's commands."""

import os
import secrets
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

_PACKAGE = Path(__file__).resolve().parent
# A wheel keeps the shop's folders under `_site`, out of other distributions' way.
_SITE = _PACKAGE / "_site" if (_PACKAGE / "_site").is_dir() else _PACKAGE.parent
# These are about someone's own table, and must not need the shop's settings or touch its rows.
WITHOUT_A_PROJECT = ("browse_table", "inspect_table")


def site_module(name: str) -> ModuleType:
    sys.path.insert(0, str(_SITE))
    return import_module(name)


def main() -> None:
    has_shop = (_SITE / "storefront").is_dir() and (_SITE / "config" / "cli.py").is_file()
    if has_shop and "".join(sys.argv[1:2]) not in WITHOUT_A_PROJECT:
        site_module("config.cli").main()
    else:
        _run_without_a_project()


def _run_without_a_project() -> None:
    names = ("BACKEND", "TABLE", "DATA_DIR")
    table = {name: value for name in names if (value := os.environ.get(f"TABLESTOCK_{name}"))}
    settings.configure(
        INSTALLED_APPS=["tablestock"], SECRET_KEY=secrets.token_urlsafe(50), TABLESTOCK=table
    )
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Wrong setting: {error}")
    execute_from_command_line()
