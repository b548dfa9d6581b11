"""The Lambda package: the libraries for Lambda's Linux, the backend, and the project."""

import compileall
import re
import shutil
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from py_compile import PycInvalidationMode
from zipfile import ZIP_DEFLATED, ZipFile

import django
from django.conf import settings
from django.core.management import CommandError
from django.urls import get_resolver

import tablestock

RUNNING_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# The minor version of glibc in each runtime: Amazon Linux 2, then 2023.
_GLIBC = {"3.11": 26, "3.12": 34, "3.13": 34, "3.14": 34}
# The embedded engine, the servers and the progress bar.
_TOOLS = {"moto", "gunicorn", "waitress", "rich"}
# Hidden files, since `.env` holds secrets, and `_site`, whose parts come as the project.
_LEFT_OUT = shutil.ignore_patterns(".*", "__pycache__", "*.sqlite3*", "secret_key", "_site")
_BACKEND = Path(tablestock.__file__).resolve().parent


def add_python(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--python",
        choices=_GLIBC,
        default=RUNNING_PYTHON,
        help="Lambda's version of Python. Default: the one that is running.",
    )


def assemble(folder: Path, python: str, requirements: Path | None) -> None:
    _install(folder, python, [*_libraries(), *(["-r", str(requirements)] if requirements else [])])
    # Scripts, and the sources of translations that are there compiled.
    shutil.rmtree(folder / "bin", ignore_errors=True)
    for source in list(folder.rglob("*.po")):
        source.unlink()
    _copy(_BACKEND, folder / _BACKEND.name)
    base = Path(settings.BASE_DIR).resolve()
    for part in _project(base):
        _copy(part, folder / part.relative_to(base))
    if python == RUNNING_PYTHON:
        # Lambda cannot write bytecode, and a zip file's times are too coarse to validate it.
        unchecked = PycInvalidationMode.UNCHECKED_HASH
        compileall.compile_dir(folder, ddir="/var/task", quiet=2, invalidation_mode=unchecked)


def write_zip(folder: Path, file: Path) -> int:
    """Returns the unpacked size."""
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            # The function runs as another user.
            path.chmod(path.stat().st_mode | 0o644)
            archive.write(path, path.relative_to(folder))
        return sum(entry.file_size for entry in archive.infolist())


def _libraries() -> Iterator[str]:
    if (_BACKEND / "_site").is_dir():
        lines = metadata.requires("tablestock") or []
    else:
        lines = (_BACKEND.parent / "requirements.txt").read_text().splitlines()
    for line in lines:
        if (name := re.match(r"[\w-]+", line)) and name[0].lower() not in _TOOLS:
            yield line
    # The one that the project was tried on.
    yield f"Django=={django.__version__}"


def _install(folder: Path, python: str, wanted: list[str]) -> None:
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, _GLIBC[python] + 1))]
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += [f"--target={folder}", f"--python-version={python}", "--implementation=cp"]
    command += ["--only-binary=:all:", "--no-compile", *(f"--platform={t}_x86_64" for t in tags)]
    done = subprocess.run([*command, *wanted], capture_output=True, text=True)
    if done.returncode:
        raise CommandError(f"pip could not fetch the libraries for Lambda:\n{done.stderr.strip()}")


def _project(base: Path) -> set[Path]:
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
    ours = {path for path in code if path.parent == base}
    return ours | {folder for folder in folders if base in folder.parents and folder.exists()}


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, ignore=_LEFT_OUT, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)
