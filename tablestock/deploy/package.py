"""The Lambda package: the libraries for Lambda's Linux, the backend, and the project."""

import compileall
import shutil
from importlib import metadata
from pathlib import Path
from py_compile import PycInvalidationMode
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.conf import settings
from packaging.requirements import Requirement

from tablestock.deploy import project
from tablestock.deploy.libraries import Installer
from tablestock.deploy.runtimes import RUNNING_PYTHON

# Hidden files, since `.env` holds secrets, and `_site`, whose parts come as the project.
_LEFT_OUT = shutil.ignore_patterns(".*", "__pycache__", "*.sqlite3*", "secret_key", "_site")
_OWN_AWS_LIBRARIES = {"boto3", "botocore", "pynamodb", "s3transfer"}
# The table, and what the chain of credentials may call.
_OWN_SERVICES = {"dynamodb", "signin", "sso", "sso-oidc", "sts"}


def assemble(folder: Path, python: str, requirements: Path | None) -> dict[str, tuple[str, str]]:
    """Returns the libraries that it holds in another version than the installed one."""
    base = Path(settings.BASE_DIR).resolve()
    parts = project.parts(base)
    modules = project.modules_used(parts)
    installer = Installer(folder, python)
    listed = installer.read(requirements) if requirements else []
    installer.install([*listed, *map(Requirement, sorted(project.libraries_for(modules)))])
    others = [each for name, each in installer.present().items() if name not in _OWN_AWS_LIBRARIES]
    calls_aws = {"boto3", "botocore"} & project.tops_of(modules) or any(map(_needs_aws, others))
    _trim(folder, keep_services=bool(calls_aws))
    _copy(project.BACKEND, folder / project.BACKEND.name)
    for part in parts:
        _copy(part, folder / part.relative_to(base))
    if python == RUNNING_PYTHON:
        # Lambda cannot write bytecode, and a zip file's times are too coarse to validate it.
        unchecked = PycInvalidationMode.UNCHECKED_HASH
        compileall.compile_dir(folder, ddir="/var/task", quiet=2, invalidation_mode=unchecked)
    return installer.replaced


def write_zip(folder: Path, file: Path) -> int:
    """Returns the unpacked size."""
    with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            # The function runs as another user.
            path.chmod(path.stat().st_mode | 0o644)
            archive.write(path, path.relative_to(folder))
        return sum(entry.file_size for entry in archive.infolist())


def _needs_aws(library: metadata.Distribution) -> bool:
    return any(line.startswith(("boto3", "botocore")) for line in library.requires or ())


def _trim(folder: Path, *, keep_services: bool) -> None:
    unused = [folder / "bin"]
    for app in folder.glob("django/contrib/*"):
        if not apps.is_installed(f"django.contrib.{app.name}"):
            unused += [app / "locale", app / "static"]
    if not keep_services:
        unused += [it for it in folder.glob("botocore/data/*/") if it.name not in _OWN_SERVICES]
    for path in unused:
        shutil.rmtree(path, ignore_errors=True)
    # The sources of translations that are there compiled.
    for source in list(folder.rglob("*.po")):
        source.unlink()


def _copy(source: Path, target: Path) -> None:
    if source.is_dir():
        shutil.copytree(source, target, ignore=_LEFT_OUT, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target)
