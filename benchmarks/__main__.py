"""`python -m benchmarks [MEASURE ...]`"""

import argparse
import logging
import os
import platform
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

import django

from benchmarks.support.processes import TOOLS, CannotRun, environment
from benchmarks.support.results import Result, WrongOutcome

Measure = Callable[[Path], Iterator[Result]]
# Each name's function in `benchmarks.measures`.
MEASURES = {
    "visitors": "visitors.measure",
    "calls": "calls.measure",
    "buyer": "buyer.measure",
    "cpu": "cpu.measure",
    "checkout": "checkout.measure",
    "tenants": "tenants.measure",
    "overhead": "overhead.measure",
    "contention": "contention.measure",
    "rush": "rush.measure",
    "pages": "pages.measure",
    "engine": "engine.measure",
    "import": "importing.measure",
    "serve": "serving.measure",
    "startup": "startup.measure",
    "transfer": "transfer.measure",
    "lambda": "cold_start.measure",
    "million": "pages.million",
}
ONLY_BY_NAME = {"million"}


def find_measure(name: str) -> Measure:
    """Imported only when it is run, since it needs Django set up."""
    module, function = MEASURES[name].split(".")
    measure: Measure = getattr(import_module(f"benchmarks.measures.{module}"), function)
    return measure


def _set_up_django(scratch: Path) -> None:
    wanted = environment(scratch)
    os.environ.clear()
    os.environ.update(wanted)
    django.setup()
    # The request log is part of a request's cost, so it is still written, but not to the terminal.
    logging.root.handlers[0].setStream((scratch / "log").open("w"))  # type: ignore[attr-defined]


def _run(name: str, measure: Measure, scratch: Path) -> None:
    print(f"\n{name}")
    started = time.monotonic()
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        try:
            for result in measure(Path(folder)):
                print(result, flush=True)
        except CannotRun as reason:
            print(f"  not run: {reason}")
        except WrongOutcome as error:
            sys.exit(f"The work was not done, so its time means nothing. {error}")
    print(f"  ({time.monotonic() - started:.0f} s)", flush=True)


def main() -> None:
    TOOLS.mkdir(exist_ok=True)
    # Not the system's temporary folder, which may be in memory, where fsync costs nothing.
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=TOOLS) as scratch:
        _set_up_django(Path(scratch))
        parser = argparse.ArgumentParser("python -m benchmarks")
        parser.add_argument(
            "names",
            nargs="*",
            metavar="MEASURE",
            help=f"Any of {', '.join(MEASURES)}. Default: all but {', '.join(ONLY_BY_NAME)}.",
        )
        names = parser.parse_args().names or [n for n in MEASURES if n not in ONLY_BY_NAME]
        if unknown := [name for name in names if name not in MEASURES]:
            parser.error(f"there is no measure {unknown[0]!r}. Choose from {', '.join(MEASURES)}.")
        print(
            f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python "
            f"{platform.python_version()}, Django {django.__version__}, SQLite "
            f"{sqlite3.sqlite_version}. Figures are medians, with the range over the rounds."
        )
        for name in names:
            _run(name, find_measure(name), Path(scratch))


if __name__ == "__main__":
    main()
