"""One tenant's search, alone and beside another tenant whose every row has the same words."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.support.processes import peer
from benchmarks.support.results import Result, check, milliseconds, ratio
from benchmarks.support.timing import interleave


def measure(
    folder: Path, rounds: int = 15, count: int = 20, others: int = 100_000
) -> Iterator[Result]:
    with (
        peer(sys.executable, "tracker", folder / "alone", "0", folder=folder) as first,
        peer(sys.executable, "tracker", folder / "both", str(others), folder=folder) as second,
    ):
        alone, beside = interleave(rounds, partial(first, count), partial(second, count))
    for reply in (*alone, *beside):
        check("Whose issues were found", reply["found"], ["small"] * 20)
    check("The other tenant has hits", (alone[0]["beside"], beside[0]["beside"] > 0), (0, True))
    cost, base = beside[-1]["cost"], alone[-1]["cost"]
    yield Result(f"Beside {others:,} rows", cost, f"as alone, {base}", cost == base)
    few, many = ([reply["seconds"] for reply in side] for side in (alone, beside))
    yield Result("Its time", f"{milliseconds(many)}; alone {milliseconds(few)}")
    yield ratio("Time beside them to time alone", many, few, at_most=1.3)
