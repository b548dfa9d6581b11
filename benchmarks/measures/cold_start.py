"""The Lambda packages' sizes, and the shop's start against only importing Django and boto3."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from benchmarks.support.processes import MANAGE, ROOT, environment, listening, run
from benchmarks.support.results import Result, check, milliseconds, ratio
from benchmarks.support.timing import interleave, timed

TUTORIAL = ROOT / "docs/backend/tutorial.md"
_FILE = r"(Add this|Replace|save this)[^`\n]*`([^`]+)`[^`\n]*:\n\n```\w+\n(.*?)```"
# `import django` by itself loads next to nothing.
IMPORTS = "import boto3, django.core.wsgi"
START = "from tablestock.aws_lambda import handler"
_HOME_PAGE = {
    "version": "2.0",
    "rawPath": "/",
    "rawQueryString": "",
    "headers": {"host": "127.0.0.1"},
    "requestContext": {"http": {"method": "GET", "protocol": "HTTP/1.1", "sourceIp": "127.0.0.1"}},
}
FIRST_PAGE = f"{START}; assert 'Product 0' in handler({_HOME_PAGE}, None)['body']"


def measure(folder: Path, rounds: int = 9) -> Iterator[Result]:
    size = _built(_tutorial(folder), folder / "library.zip")
    yield Result("The tutorial's package, unpacked", f"{size:.1f} MB", "under 60 MB", size < 60)
    yield Result("The shop's package, unpacked", f"{_built(ROOT, folder / 'shop.zip'):.1f} MB")
    with ZipFile(folder / "shop.zip") as archive:
        archive.extractall(folder / "package")
    yield from compare(folder / "package", folder, rounds)


def _tutorial(folder: Path) -> Path:
    """The project that the page builds, from the page's own code."""
    project = folder / "tutorial"
    project.mkdir()
    django = ["env", "-u", "DJANGO_SETTINGS_MODULE", sys.executable, "-m", "django"]
    run([*django, "startproject", "library", "."], folder, project)
    run([*django, "startapp", "books"], folder, project)
    for verb, name, code in re.findall(_FILE, TUTORIAL.read_text(), re.S):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        with (project / name).open("a" if verb == "Add this" else "w") as file:
            file.write(code)
    return project


def _built(project: Path, archive: Path) -> float:
    """The package's megabytes."""
    python = ["env", "-u", "DJANGO_SETTINGS_MODULE", f"PYTHONPATH={ROOT}", sys.executable]
    run([*python, "manage.py", "build_lambda", archive], archive.parent, project)
    with ZipFile(archive) as package:
        check("Has the handler", "tablestock/aws_lambda.py" in package.namelist(), True)
        return sum(file.file_size for file in package.infolist()) / 1e6


def compare(package: Path, folder: Path, rounds: int) -> Iterator[Result]:
    run([*MANAGE, "populate_table"], folder)
    with listening([*MANAGE, "serve_table"], folder) as (url, _):
        on_aws = environment(folder) | {
            "TABLESTOCK_BACKEND": "aws",
            "AWS_REGION": "us-east-1",
            "AWS_ENDPOINT_URL_DYNAMODB": url,
            "no_proxy": "127.0.0.1",
            "PYTHONPATH": str(package),
        }

        def seconds(code: str) -> float:
            # As on Lambda, the process does not get to clean up after itself.
            command = [sys.executable, "-SB", "-c", f"{code}; import os; os._exit(0)"]
            taken, done = timed(
                lambda: subprocess.run(command, cwd=package, env=on_aws, capture_output=True)
            )
            check(f"The exit status after {done.stderr.decode()}", done.returncode, 0)
            return taken

        imports, start, page = interleave(
            rounds, lambda: seconds(IMPORTS), lambda: seconds(START), lambda: seconds(FIRST_PAGE)
        )
    yield Result(IMPORTS, milliseconds(imports))
    yield Result("Until the handler is ready", milliseconds(start))
    yield Result("Until it has answered with the storefront", milliseconds(page))
    yield ratio("Cold start to the imports", start, imports, at_most=2)
    yield ratio("With the first page", page, imports, at_most=2)
