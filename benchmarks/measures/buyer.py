"""The pages of a buyer with many orders, against release 2's and django-oscar's catalogue."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from benchmarks.support import bulk, shop
from benchmarks.support.processes import ROOT, TOOLS, CannotRun, oscar_python, peer, run
from benchmarks.support.results import Result, WrongOutcome, check, milliseconds, ratio
from benchmarks.support.timing import interleave
from storefront.queries import PAGE_SIZE

RELEASE_2 = "ba92622"
ORDERS_ON_A_PAGE = 25
VIEWS = 3

# The seconds that each page took in one round.
Side = Callable[[], dict[str, float]]


def measure(
    folder: Path, rounds: int = 15, products: int = 100, orders: int = 260
) -> Iterator[Result]:
    with (
        tablestock(folder / "now", ROOT, products, orders) as now,
        tablestock(folder / "before", _release_2(folder), products, orders) as before,
        _oscar(folder, products) as oscar,
    ):
        samples = interleave(rounds, now, before, oscar)
    for url in ("/", "/orders/"):
        ours, earlier = ([each[url] for each in side] for side in samples[:2])
        yield Result(url, f"{milliseconds(ours)}; release 2 {milliseconds(earlier)}")
        yield ratio(f"{url}, our time to release 2's", ours, earlier, at_most=0.5)
    ours, theirs = ([each["/"] for each in side] for side in samples[::2])
    yield Result("django-oscar's catalogue", milliseconds(theirs))
    yield ratio("Oscar's time to ours for /", theirs, ours, at_least=25)


@contextmanager
def tablestock(folder: Path, code: Path, products: int, orders: int) -> Iterator[Side]:
    folder.mkdir()
    product_list = bulk.write_product_list(folder / "list.csv", range(products), shop.STOCK)
    placed = count(orders - 1 + VIEWS, VIEWS)
    with peer(sys.executable, "regular_buyer", product_list, folder=folder, code=code) as ask:
        check("Orders placed", ask("order", orders - 1), orders - 1)

        def round() -> dict[str, float]:
            reply = ask("look", VIEWS)
            check("Orders placed", reply["orders"], next(placed))
            check("Products shown", reply["shown"]["/"], min(products, PAGE_SIZE))
            check(
                "Orders shown", reply["shown"]["/orders/"], min(reply["orders"], ORDERS_ON_A_PAGE)
            )
            return dict(reply["seconds"])

        yield round


@contextmanager
def _oscar(folder: Path, products: int) -> Iterator[Side]:
    with peer(oscar_python(), "oscar_shop", folder, folder=folder) as ask:
        ask("fill", products)

        def round() -> dict[str, float]:
            reply = ask("catalogue", VIEWS)
            check("Products in Oscar's catalogue", reply["products"], min(products, PAGE_SIZE))
            return {"/": reply["seconds_each"]}

        yield round


def _release_2(folder: Path) -> Path:
    home, archive = TOOLS / "release-2", folder / "release-2.tar"
    if not (home / "manage.py").exists():
        try:
            run(["git", "archive", "--output", archive, RELEASE_2], folder)
        except WrongOutcome as error:
            raise CannotRun(error) from error
        home.mkdir(exist_ok=True)
        run(["tar", "-xf", archive, "-C", home], folder)
    return home
