"""A sale: one transaction that takes the stock and stores whatever the caller makes of it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Generic, TypeVar, cast

from catalog.models import User
from catalog.models.lane import Drop
from catalog.models.stocked import Stocked
from catalog.stock import drops, limits, sales
from catalog.stock.news import News, Overtaken, expect_no_news, news_of
from orders.conflicts import OrderConflict, find_faults, what_moved
from orders.models import Line
from orders.wants import Seen, Want
from tablestock import Busy, Independents, Refused, Transaction, retrying, transaction

T = TypeVar("T")

# With this many to spare, the write is tried without reading first. With fewer, the stock may
# well be gone, and a read says so more cheaply than a write that fails.
PLENTY = 100

BUYER_IS_ACTIVE = User.archived == False  # noqa: E712


@dataclass
class Sale(Generic[T]):
    kind: type[Stocked]
    buyer_id: str
    wants: list[Want]
    # Adds the order, given its lines and the drops whose limits it counts against.
    stage_order: Callable[[Transaction, tuple[Line, ...], tuple[str, ...]], T]
    strict: bool = False
    # For the products that have no tax rate of their own.
    shop_rate: Decimal | None = None
    # What had changed, harmlessly, since the buyer looked.
    notes: list[str] = field(default_factory=list)
    # The products as last read; empty while the form is trusted in their place.
    _current: Mapping[str, Stocked] = field(default_factory=dict)
    _known_at: float = field(default_factory=time.monotonic)
    _must_read: bool = False

    def make(self) -> T:
        """Raises `OrderConflict`, or `Refused` for a row that `stage_order` wrote."""
        self._must_read = self.strict or not all(map(_needs_no_read, self.wants))
        # After `Busy` nothing is read again: other lanes are tried.
        return retrying(self._attempt, "the stock", on=(Overtaken, Busy))

    def _attempt(self) -> T:
        if self._must_read:
            self._read()
        try:
            return self._write()
        except Overtaken:
            self._must_read = True
            raise

    def _read(self) -> None:
        self._known_at = time.monotonic()
        found = Independents(self.kind).get_many(want.product_id for want in self.wants)
        self._current = {id: product.levels.product for id, product in found.items()}
        faults = find_faults(self.wants, self._current, strict=self.strict, buyer_id=self.buyer_id)
        at_fault = {fault.want.product_id for fault in faults}
        for id, product in self._current.items():
            news = news_of(id, product.stamp)
            news.doubted = id in at_fault or product.available < PLENTY
            news.empty_lanes = frozenset(it.id for it in product.levels.lanes if not it.quantity)
        if faults:
            raise OrderConflict(faults, self._current)
        moved = (what_moved(want.seen, self._current[want.product_id]) for want in self.wants)
        self.notes, self._must_read = list(filter(None, moved)), False

    def _write(self) -> T:
        terms = {want.product_id: self._terms(want) for want in self.wants}
        in_drops = {id: seen.drop for id, seen in terms.items() if seen.drop}
        news = {id: news_of(id, seen.stamp) for id, seen in terms.items()}
        lanes = {
            want.product_id: self._lanes(want, drop, news[want.product_id])
            for want in self.wants
            if (drop := in_drops.get(want.product_id))
        }
        lines = tuple(
            terms[want.product_id].line(want.product_id, want.quantity, self.shop_rate)
            for want in self.wants
        )
        limited = tuple(drop.id for drop in in_drops.values() if drop.limit)
        contested = [news[id] for id, seen in terms.items() if seen.counted and not seen.drop]
        try:
            with transaction(wait=not in_drops) as writes:
                writes.before_send(lambda: expect_no_news(contested, since=self._known_at))
                # First, so that a repeat is the first refusal whatever else is wrong.
                order = self.stage_order(writes, lines, limited)
                for want in self.wants:
                    self._take(writes, want, terms[want.product_id], lanes)
        except Refused as error:
            if not sales.is_about_stock(error):
                raise
            for refusal in error.failures:
                if refusal.entity_type is self.kind:
                    news[refusal.ids[0]].tell_others()
            raise Overtaken from error
        return order

    def _terms(self, want: Want) -> Seen:
        return Seen.of(self._current[want.product_id]) if self._current else cast(Seen, want.seen)

    def _lanes(self, want: Want, drop: Drop, news: News) -> dict[str, int]:
        if not self._current:
            return {news.choose_lane(drop.lane_ids): want.quantity}
        product = self._current[want.product_id]
        taken = sales.shares(drops.selling_lanes(product.levels), want.quantity)
        if sum(taken.values()) == want.quantity:
            return taken
        # The units exist, but a change to the drop is half done. One buyer finishes it.
        with news.mending:
            expect_no_news([news], since=self._known_at)
            drops.mend(product)
            news.tell_others()
        raise Overtaken

    def _take(
        self, writes: Transaction, want: Want, terms: Seen, lanes: dict[str, dict[str, int]]
    ) -> None:
        id, units, price = want.product_id, want.quantity, cast(Decimal, terms.price)
        if terms.drop:
            sales.take_from_lanes(writes, lanes[id], terms.drop, price, terms.tax_rate)
            if terms.drop.limit:
                limits.use_allowance(writes, terms.drop, self.buyer_id, units)
        elif self._current:
            sales.take(writes, self._current[id], units, versioned=self.strict and bool(want.seen))
        else:
            sales.take_unread(
                writes,
                self.kind,
                id,
                units,
                stamp=terms.stamp,
                price=price,
                tax_rate=terms.tax_rate,
            )


def _needs_no_read(want: Want) -> bool:
    seen = want.seen
    if not (seen and seen.complete) or news_of(want.product_id, seen.stamp).doubted:
        return False
    if drop := seen.drop:
        most = min(seen.quantity // drop.lanes, drop.limit or want.quantity)
        return drop.is_open and want.quantity <= most and seen.quantity >= PLENTY
    return seen.quantity - want.quantity >= PLENTY
