"""The backend's optional parts, and what to install when one is missing."""

from functools import cache
from importlib.util import find_spec

from tablestock.table.errors import Misconfigured

# What each extra is for, and the modules that it installs.
EXTRAS = {
    "embedded": ("The embedded engine", ["moto"]),
    "lambda": ("Lambda", ["apig_wsgi"]),
    "rest": ("The JSON API", ["rest_framework", "drf_spectacular"]),
    "sheets": ("Reading files", ["chardet", "ijson", "openpyxl", "python_calamine"]),
}


@cache
def require_extra(name: str) -> None:
    purpose, modules = EXTRAS[name]
    if not all(map(find_spec, modules)):
        raise Misconfigured(
            f"{purpose} needs the extra “{name}” of tablestock-backend. "
            f"In a clone of Tablestock, run: pip install './tablestock[{name}]'"
        )
