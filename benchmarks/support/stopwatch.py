"""As `manage.py`, but it then prints the seconds that the command took after its imports."""

import importlib
import time

import django

from config.cli import main

if __name__ == "__main__":
    django.setup()
    importlib.import_module("tablestock.embedded.operations")
    started = time.perf_counter()
    main()
    print(time.perf_counter() - started)
