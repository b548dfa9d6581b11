"""Buyers with accounts of their own, all ordering one product at once from `serve` on the model."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from django.test import Client

from accounts.models import SignedIn
from accounts.operations import open_account
from benchmarks.support import shop
from benchmarks.support.contention_model import DEADLINE, HOLD, TRANSACTION
from benchmarks.support.modelled import ModelledShop, modelled_shop
from benchmarks.support.results import Result, check
from catalog import stock
from catalog.models import Product, products
from catalog.operations import add_product
from orders.audit import audit_stock

PLACED, SOLD_OUT = "placed", "sold out"


class Rush(NamedTuple):
    # By buyer: placed, sold out, or any other status.
    outcomes: Counter[str]
    # Orders a second, as a multiple of what one row allows.
    speed: float
    transactions_each: float
    # What the table held when the first buyer read "sold out".
    left_when_sold_out: int


def measure(
    folder: Path, buyers: int = 600, ordinary_buyers: int = 300, hold: float = HOLD
) -> Iterator[Result]:
    with shop.table_in(folder):
        clients = [_signed_in(f"buyer{number}") for number in range(buyers)]
        with modelled_shop(folder, hold=hold) as served:
            _rush(served, clients[:32], "warm-up", 32, drop=True)
            plenty = _rush(served, clients, "plenty", buyers, drop=True)
            tenth = _rush(served, clients, "tenth", buyers // 10, drop=True)
            one_row = _rush(served, clients[:ordinary_buyers], "ordinary", ordinary_buyers)
        check("Products whose stock does not add up", audit_stock().mismatches, [])

    subject = f"A drop, {buyers} buyers"
    yield _outcomes(subject, plenty, placed=buyers)
    yield _speed(subject, plenty, at_least=15)
    each = plenty.transactions_each
    yield Result(f"{subject}, transactions each", f"{each:.2f}", "at most 4", each <= 4)

    subject = f"A drop of {buyers // 10} units, {buyers} buyers"
    yield _outcomes(subject, tenth, placed=buyers // 10)
    left = tenth.left_when_sold_out
    yield Result(f"{subject}, units left at the first “sold out”", str(left), "none", not left)
    yield Result(f"{subject}, transactions each", f"{tenth.transactions_each:.2f}")

    subject = f"An ordinary product, {ordinary_buyers} buyers"
    yield _outcomes(subject, one_row, placed=ordinary_buyers)
    yield _speed(subject, one_row, at_least=0.8)
    yield Result(f"{subject}, transactions each", f"{one_row.transactions_each:.2f}")


def _outcomes(subject: str, rush: Rush, *, placed: int) -> Result:
    figure = ", ".join(f"{count} {outcome}" for outcome, count in rush.outcomes.most_common())
    met = rush.outcomes[PLACED] == placed and rush.outcomes.keys() <= {PLACED, SOLD_OUT}
    return Result(subject, figure, f"{placed} placed, no error", met)


def _speed(subject: str, rush: Rush, *, at_least: float) -> Result:
    figure, target = f"{rush.speed:.2f}x", f"at least {at_least:g}x"
    return Result(f"{subject}, rate to one row's limit", figure, target, rush.speed >= at_least)


def _signed_in(name: str) -> Client:
    client = Client(HTTP_HOST="127.0.0.1")
    client.force_login(SignedIn.of(open_account(name, None)))
    return client


def _rush(
    served: ModelledShop, clients: list[Client], id: str, units: int, *, drop: bool = False
) -> Rush:
    """Everyone has the product's page open. The clock runs from the barrier to the last reply."""
    add_product(Product(id=id, name=id, price=Decimal(20), quantity=units), by="benchmark")
    if drop:
        stock.start_drop(products.get(id), limit=1)
    forms = [urlencode(shop.order_form(client, id)) for client in clients]
    started: list[float] = []
    barrier = threading.Barrier(len(clients), lambda: started.append(time.monotonic()), DEADLINE)
    first_refusal, left = threading.Lock(), [0]

    def order(client: Client, form: str) -> str:
        outcome = _post(served.url, client, form, barrier)
        # The stock only falls, so if the first is true then so are the others.
        if outcome == SOLD_OUT and first_refusal.acquire(blocking=False):
            left[0] = products.get(id).available
        return outcome

    before = served.counts()
    with ThreadPoolExecutor(len(clients)) as pool:
        outcomes = Counter(pool.map(order, clients, forms))
    seconds = time.monotonic() - started[0]
    transactions = (served.counts() - before)[TRANSACTION]
    levels = products.get(id).levels
    check(
        f"Units sold of {id}",
        (levels.sold, levels.available),
        (outcomes[PLACED], units - outcomes[PLACED]),
    )
    speed = outcomes[PLACED] / seconds / served.row_limit
    return Rush(outcomes, speed, transactions / len(clients), left[0])


def _post(url: str, client: Client, form: str, barrier: threading.Barrier) -> str:
    cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Cookie": cookies}
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=2 * DEADLINE)) as connection:
        barrier.wait()
        connection.request("POST", "/checkout/", form, headers)
        reply = connection.getresponse()
        page = reply.read()
    if reply.status == 302 and reply.headers["Location"].startswith("/orders/"):
        return PLACED
    return SOLD_OUT if reply.status == 409 and b"is sold out" in page else f"status {reply.status}"
