"""How the time and memory of the import and export commands grow with the file."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.support import bulk, peak
from benchmarks.support.processes import run
from benchmarks.support.results import Result, check, ratio

# How much more a row may cost in the larger file, for the growth to count as linear.
LINEAR = 1.3
MAX_MEGABYTES = 250


class Cost(NamedTuple):
    rows: int
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.rows:,} rows in {self.seconds:.1f} s and {self.megabytes:.0f} MB"


def measure(folder: Path, small: int = 1_000, large: int = 10_000) -> Iterator[Result]:
    # Zipped, so that each command runs at both sizes before the next one does.
    pairs = zip(*(_commands(folder / str(size), size) for size in (small, large)), strict=True)
    for (name, few), (_, many) in pairs:
        per_row = ([cost.seconds / cost.rows] for cost in (many, few))
        met = many.megabytes < MAX_MEGABYTES
        yield Result(name, f"{few}; {many}", f"under {MAX_MEGABYTES} MB", met)
        yield ratio(f"{name}, time for a row, large to small", *per_row, at_most=LINEAR)


def _commands(folder: Path, size: int) -> Iterator[tuple[str, Cost]]:
    folder.mkdir()
    shop, restored = folder / "shop", folder / "restored"
    product_list = bulk.write_product_list(folder / "list.csv", range(size))
    exported, backup = folder / "export.csv", folder / "backup.jsonl"
    for data_dir, rows, counter, name, file in (
        (shop, size, "created", "import_products", product_list),
        (shop, size, "rows", "export_products", exported),
        (shop, 2 * size, "items", "export_items", backup),
        (restored, 2 * size, "created", "import_items", backup),
    ):
        yield name, _cost(data_dir, rows, counter, name, file)
    check("Lines exported", len(exported.read_bytes().splitlines()), 1 + size)


def _cost(data_dir: Path, rows: int, counter: str, name: str, file: Path) -> Cost:
    # Starting up is left out, since it would hide a cost that grows faster than the file.
    manage = [sys.executable, "-m", "benchmarks.support.stopwatch"]
    output = run([sys.executable, peak.__file__, *manage, name, str(file), "--json"], data_dir)
    report, seconds, peak_bytes = output.splitlines()
    check(f"Rows counted by {name}", json.loads(report)[counter], rows)
    return Cost(rows, float(seconds), int(peak_bytes) / 1e6)
