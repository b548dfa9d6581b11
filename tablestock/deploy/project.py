"""What a project consists of, and which libraries it uses."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import import_module, metadata
from pathlib import Path

from django.conf import settings
from django.contrib.auth.hashers import get_hashers
from django.urls import get_resolver
from packaging.utils import canonicalize_name

import tablestock
from tablestock.extras import EXTRAS

BACKEND = Path(tablestock.__file__).resolve().parent
# The embedded engine, the servers, the progress bar, and what only builds and tests use.
_TOOLS = {"moto", "gunicorn", "waitress", "rich", "packaging", "pytest", "pip", "setuptools"}
_OURS = {"tablestock", "tablestock-backend"}


def parts(base: Path) -> set[Path]:
    """What the settings, apps and URLs import from `base`, and its templates and static files."""
    get_resolver().url_patterns  # noqa: B018
    code = {
        Path(path).resolve()
        for name, module in list(sys.modules.items())
        if "." not in name and not name.startswith("__")
        for path in getattr(module, "__path__", None) or [getattr(module, "__file__", None) or "/"]
    }
    folders = {
        Path(folder[1] if isinstance(folder, tuple | list) else folder).resolve()
        for folder in (
            *(folder for engine in settings.TEMPLATES for folder in engine.get("DIRS", ())),
            *settings.STATICFILES_DIRS,
            *settings.LOCALE_PATHS,
        )
    }
    ours = {path for path in code if path.parent == base and path != BACKEND}
    return ours | {folder for folder in folders if base in folder.parents and folder.exists()}


def modules_used(project: Iterable[Path]) -> set[str]:
    """Those that its code imports, inside functions too, and those that its settings name."""
    given = vars(import_module(settings.SETTINGS_MODULE))
    named = re.findall(r"'([\w.]+)'", repr([given[name] for name in given if name.isupper()]))
    # Django loads a hasher's library by name. Only the first makes passwords.
    library = getattr(get_hashers()[0], "library", None) or ""
    return {*named, library[-1] if isinstance(library, tuple) else library, *_imports(project)}


def libraries_for(modules: set[str]) -> set[str]:
    """What installs those modules and the backend. An extra counts if the project imports it."""
    tops = tops_of(_imports([BACKEND]))
    for extra in ("rest", "sheets"):
        used = any(name.startswith(f"tablestock.{extra}") for name in modules)
        tops = tops.union(EXTRAS[extra][1]) if used else tops.difference(EXTRAS[extra][1])
    tops |= tops_of(modules)
    installed = metadata.packages_distributions()
    names = {canonicalize_name(name) for top in tops for name in installed.get(top, ())}
    return names - _TOOLS - _OURS | {"tzdata"}


def tops_of(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}


def _imports(paths: Iterable[Path]) -> Iterator[str]:
    for path in paths:
        for file in [path] if path.suffix == ".py" else path.rglob("*.py"):
            if not any(map(_is_not_run, file.relative_to(path.parent).parts)):
                for node in ast.walk(ast.parse(file.read_bytes(), file)):
                    if isinstance(node, ast.Import):
                        yield from (each.name for each in node.names)
                    elif isinstance(node, ast.ImportFrom) and not node.level:
                        yield from (f"{node.module}.{each.name}" for each in node.names)


def _is_not_run(name: str) -> bool:
    return name in ("_site", "tests", "tests.py", "conftest.py") or name.startswith(("test_", "."))
