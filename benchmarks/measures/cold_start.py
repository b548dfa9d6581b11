"""The Lambda package from a new process, against only importing Django and boto3 from it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from benchmarks.support.processes import MANAGE, environment, listening, run
from benchmarks.support.results import Result, check, milliseconds, ratio
from benchmarks.support.timing import interleave, timed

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
    built = json.loads(run([*MANAGE, "build_lambda", folder / "shop.zip", "--json"], folder))
    size = built["unpacked_bytes"] / 1e6
    yield Result("The package, unpacked", f"{size:.0f} MB", "under 100 MB", size < 100)
    with ZipFile(folder / "shop.zip") as archive:
        archive.extractall(folder / "package")
    yield from compare(folder / "package", folder, rounds)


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
