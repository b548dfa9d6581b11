from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from catalog.stock.news import News as Turn
from catalog.stock.news import Overtaken, expect_no_news
from catalog.stock.news import news_of as turn_for

__all__ = ["Overtaken", "Turn", "in_turn", "turn_for"]


@contextmanager
def in_turn(turns: Iterable[Turn], *, since: float) -> Iterator[None]:
    expect_no_news(turns, since=since)
    yield
