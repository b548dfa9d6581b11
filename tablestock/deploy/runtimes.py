"""Lambda's versions of Python."""

import sys
from argparse import ArgumentParser

from django.core.management import CommandError

RUNNING_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# The minor version of glibc in each runtime: Amazon Linux 2, then 2023.
GLIBC = {"3.11": 26, "3.12": 34, "3.13": 34, "3.14": 34}


def add_python(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--python",
        default=RUNNING_PYTHON,
        metavar="V",
        help=f"Lambda's version of Python: {', '.join(GLIBC)}. Default: the one that is running.",
    )


def known(python: str) -> str:
    if python not in GLIBC:
        raise CommandError(
            f"Python {python} is not one of the Lambda runtimes that Tablestock knows. "
            f"Choose one with --python: {', '.join(GLIBC)}."
        )
    return python
