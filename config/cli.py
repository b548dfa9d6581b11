"""What `manage.py` and the `tablestock` command run."""

import atexit
import gc
import io
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

# Django's commands that would end in a traceback here, and what to use instead.
REPLACED = {
    "migrate": "create_table",
    "makemigrations": "create_table",
    "showmigrations": "create_table",
    "sqlmigrate": "print_infra",
    "inspectdb": "print_infra",
    "dumpdata": "export_items",
    "loaddata": "import_items",
    "dbshell": "serve_table",
    "flush": "a new TABLESTOCK_TABLE",
}


def main() -> None:
    command = "".join(sys.argv[1:2])
    if command in REPLACED:
        sys.exit(f"Tablestock has no SQL database. Use {REPLACED[command]} instead.")
    if command == "collectstatic":
        print("Static files are served from where they are, so there is nothing to collect.")
        return
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    for stream in (sys.stdout, sys.stderr):
        # A name that the terminal's code page lacks must not end a command.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    # Collecting every object one by one at the end takes a quarter of a short command.
    atexit.register(gc.freeze)
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(f"Wrong setting: {error}")
    execute_from_command_line()
