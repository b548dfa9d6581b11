"""The read units of a new visitor's first page with its pictures, counted at the table."""

import random
import re
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from statistics import mean

from PIL import Image

from benchmarks.support import bulk, shop
from benchmarks.support.contention_model import INDEX_READS, READS
from benchmarks.support.modelled import ModelledShop, modelled_shop
from benchmarks.support.results import Result, check
from storefront.pictures import set_picture

WORKERS = 2
# How long a process keeps a picture.
PICTURE_SECONDS = 600
# DynamoDB's own pace, since this measure runs on the real clock.
HOLD = 0.025


def measure(folder: Path, seconds: int = 30, rate: int = 10, cards: int = 24) -> Iterator[Result]:
    with shop.table_in(folder):
        for number in range(cards):
            set_picture(shop.stock_product(bulk.product_id(number)).id, photograph(number))
    with modelled_shop(folder, WORKERS, HOLD) as served:
        start = served.counts()
        sizes = _visit(served, cards)
        cold = (served.counts() - start)[READS] / 2
        # Until every worker has every picture.
        _stream(served, cards, seconds // 3 * rate, rate)
        start = served.counts()
        taken = _stream(served, cards, seconds * rate, rate)
        used = served.counts() - start

    # No run lasts as long as the pictures are kept, so their share is added from the cold visit.
    each_second = used[READS] / 2 / taken + WORKERS * cold / PICTURE_SECONDS
    reached = seconds * rate / taken
    each = each_second / reached
    yield Result(f"{cards} pictures of {mean(sizes) / 1000:.0f} KB, cold", f"{cold:g} read units")
    subject = f"Warm, {WORKERS} workers, {reached:.1f} visitors a second, read units each"
    yield Result(subject, f"{each:.2f}", "at most 2", each <= 2)
    yield Result("The same, for all visitors together", f"{each_second:.1f} a second")
    yield Result("Besides, looking for tasks", f"{used[INDEX_READS] / 2 / taken:.1f} a second")


def photograph(seed: int) -> BytesIO:
    """Grain, which compresses as badly as a detailed photograph does."""
    grain = Image.frombytes("RGB", (170, 128), random.Random(seed).randbytes(170 * 128 * 3))
    grain.resize((1600, 1200), Image.Resampling.BICUBIC).save(file := BytesIO(), "JPEG")
    return file


def _stream(served: ModelledShop, cards: int, visitors: int, rate: int) -> float:
    """Visitors arrive evenly. The seconds until the last has everything."""
    started, visits = time.monotonic(), []
    with ThreadPoolExecutor(rate) as pool:
        for number in range(1, visitors + 1):
            visits.append(pool.submit(_visit, served, cards))
            time.sleep(max(0, started + number / rate - time.monotonic()))
    for visit in visits:
        visit.result()
    return time.monotonic() - started


def _visit(served: ModelledShop, cards: int) -> list[int]:
    """With no cookie and no cache. The size of each picture."""
    with closing(HTTPConnection(served.url.removeprefix("http://"), timeout=60)) as connection:

        def get(path: str) -> bytes:
            connection.request("GET", path)
            reply = connection.getresponse()
            check(f"Status of {path}", reply.status, 200)
            return reply.read()

        pictures = [get(path) for path in re.findall(r'src="(/pictures/[^"]+)"', get("/").decode())]
    check("Different pictures", len({it for it in pictures if it[8:12] == b"WEBP"}), cards)
    return list(map(len, pictures))
