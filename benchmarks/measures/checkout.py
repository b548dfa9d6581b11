"""The POST that places a one-line order, here and in django-oscar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.support import shop
from benchmarks.support.processes import oscar_python, peer
from benchmarks.support.results import Result, check, rate, ratio
from benchmarks.support.timing import interleave, timed

FORM = "application/x-www-form-urlencoded"

# Places a round of orders, and returns the seconds that each took.
Side = Callable[[], float]


def measure(folder: Path, rounds: int = 21, orders: int = 15) -> Iterator[Result]:
    with oscar(folder, orders) as theirs, tablestock(folder, orders) as ours:
        our_times, their_times = interleave(rounds, ours, theirs)
    yield Result("Tablestock, orders", rate(our_times))
    yield Result("django-oscar, orders", rate(their_times))
    yield ratio("Our rate to Oscar's", their_times, our_times, at_least=6)


@contextmanager
def tablestock(folder: Path, orders: int) -> Iterator[Side]:
    with shop.table_in(folder):
        shop.add_buyer()
        shop.stock_product("tea")
        client, rounds = shop.signed_in_client(), count(1)

        def order() -> float:
            form = urlencode(shop.order_form(client, "tea"))
            seconds, response = timed(lambda: client.post("/checkout/", form, FORM))
            check("Status of the checkout", response.status_code, 302)
            return seconds

        def round() -> float:
            seconds = sum(order() for _ in range(orders)) / orders
            shop.check_sold("tea", next(rounds) * orders)
            return seconds

        yield round


@contextmanager
def oscar(folder: Path, orders: int) -> Iterator[Side]:
    rounds = count(1)
    with peer(oscar_python(), "oscar_shop", folder, folder=folder) as ask:

        def round() -> float:
            reply, placed = ask("orders", orders), next(rounds) * orders
            check("Oscar's stored orders", reply["orders"], placed)
            check("Units taken from Oscar's stock", reply["units_gone"], placed)
            return float(reply["seconds_each"])

        yield round
