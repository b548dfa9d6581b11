"""`serve` under wrk, browsing and ordering, with an eye on each worker's memory."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import bulk, shop
from benchmarks.support.processes import MANAGE, CannotRun, listening, run
from benchmarks.support.results import Result, check

PRODUCTS = 100
MAX_MEGABYTES = 200
# SQLite's page caches fill as the table grows, so a level worker still moves a little.
MAX_GROWTH_MEGABYTES = 2


def measure(folder: Path, seconds: int = 60, connections: int = 64) -> Iterator[Result]:
    if not shutil.which("wrk"):
        raise CannotRun("wrk is not installed.")
    with shop.table_in(folder):
        shop.add_buyer()
        ids = [shop.stock_product(bulk.product_id(number)).id for number in range(PRODUCTS)]
        client = shop.signed_in_client()
        shop.order_form(client, ids[0])
        cookies = "; ".join(f"{name}={cookie.value}" for name, cookie in client.cookies.items())

    with listening([*MANAGE, "serve"], folder) as (url, pid):

        def load(duration: int) -> dict[str, float]:
            options = f"-t1 -c{connections} -d{duration}s --timeout 10s".split()
            script, paths = Path(__file__).with_suffix(".lua"), [f"/products/{id}/" for id in ids]
            output = run(["wrk", *options, "-s", script, url, "--", cookies, *paths], folder)
            return dict(json.loads(output.splitlines()[-1]))

        # The port opens before the last worker starts, and the first would keep every connection.
        run(["wrk", "-t1", f"-c{connections}", "-d1s", url], folder)
        # Each thread's heap and each connection's cache take some 15,000 requests to fill.
        first, before = load(2 * seconds), _worker_megabytes(pid, folder)
        second, after = load(seconds), _worker_megabytes(pid, folder)

    with shop.table_in(folder):
        stored, confirmed = shop.units_ordered(), first["orders"] + second["orders"]
        check("Units taken from stock", sum(map(shop.units_gone, ids)), stored)
    # wrk hangs up on the requests that are under way when its time is up.
    check(
        "Confirmed orders are stored", 0 < confirmed <= stored <= confirmed + 2 * connections, True
    )
    check("Workers at the end", after.keys(), before.keys())

    requests, errors = second["pages"] + second["orders"], first["errors"] + second["errors"]
    growth = max(after[worker] - before[worker] for worker in after)
    yield Result(
        f"{len(after)} workers, {connections} connections, {seconds} s",
        f"{requests / second['seconds']:.0f} requests/s, of which "
        f"{second['orders'] / second['seconds']:.0f} are orders; "
        f"p50 {second['p50']:.0f} ms, p99 {second['p99']:.0f} ms",
    )
    yield Result("Errors", f"{errors:.0f}", "none", not errors)
    largest = max(after.values())
    yield Result(
        "Largest worker", f"{largest:.0f} MB", f"under {MAX_MEGABYTES} MB", largest < MAX_MEGABYTES
    )
    yield Result(
        f"Most that a worker grew over {requests:,.0f} requests",
        f"{growth:.1f} MB",
        f"under {MAX_GROWTH_MEGABYTES} MB",
        growth < MAX_GROWTH_MEGABYTES,
    )


def _worker_megabytes(server: int, folder: Path) -> dict[int, float]:
    """Resident memory, including what a worker shares with the others."""
    lines = run(["ps", "-A", "-o", "pid=,ppid=,rss="], folder).splitlines()
    processes = (map(int, line.split()) for line in lines)
    return {pid: size * 1024 / 1e6 for pid, parent, size in processes if parent == server}
