from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from django.core.management import CommandError

from catalog.money import money
from orders.audit import Audit, Mismatch, WaitingMismatch, audit_stock
from tablestock.management import TableCommand

# Those that are given only when they are not 0, with their labels.
AMOUNTS = {
    "delivery": "Delivery charged",
    "tax": "Tax",
    "returned": "Taken off by returns",
    "paid": "Paid",
    "refunded": "Refunded",
    "refunds_pending": "Refunds under way",
    "due": "Still due",
}
TAKINGS = ("orders", "revenue", "goods", *AMOUNTS, "other_currency")


class Command(TableCommand):
    help = "Audits stock against movements and orders, and orders' money. Exits 1 on a mismatch."
    example = "--json"
    reports = True

    def handle(self, *args: Any, **options: Any) -> None:
        audit = audit_stock()
        figures = asdict(audit) | {name: getattr(audit.takings, name) for name in TAKINGS}
        figures["mismatches"] = [_figures(mismatch) for mismatch in audit.mismatches]
        del figures["takings"]
        self.report(figures, "\n".join(_lines(audit)))
        if faults := list(_faults(audit)):
            raise CommandError(" ".join(faults))


def _faults(audit: Audit) -> Iterator[str]:
    if audit.mismatches:
        yield f"Products whose stock does not add up: {len(audit.mismatches):,}."
        yield from sorted({_advice(mismatch) for mismatch in audit.mismatches})
    if audit.money_faults:
        yield f"Orders whose money does not add up: {len(audit.money_faults):,}."
        yield "Compare each with your bank's records, and with a backup."
    if audit.unlisted:
        yield f"Orders that the desk and the reports miss: {len(audit.unlisted):,}."
        yield "Stop any server of an older release, then run upgrade_table."


def _figures(mismatch: Mismatch) -> dict[str, Any]:
    which = {"figure": "waiting"} if isinstance(mismatch, WaitingMismatch) else {}
    return mismatch._asdict() | which


def _advice(mismatch: Mismatch) -> str:
    if isinstance(mismatch, WaitingMismatch):
        return "Run upgrade_table, which works out the waiting units again."
    return "Record a count on each one's stock page."


def _lines(audit: Audit) -> list[str]:
    lines = [
        f"Products: {audit.products:,}, with {audit.units:,} units worth {money(audit.value)}",
        f"Orders not cancelled: {audit.orders:,}, with revenue {money(audit.revenue)}",
        f"Units waiting to be shipped: {audit.waiting:,}",
    ]
    amounts = {label: getattr(audit.takings, name) for name, label in AMOUNTS.items()}
    lines += [f"{label}: {money(amount)}" for label, amount in amounts.items() if amount]
    if count := audit.takings.other_currency:
        lines.append(f"Orders in another currency, which are in none of these sums: {count:,}")
    notes = {
        "Unaudited, as another program wrote them": audit.unaudited,
        "Selling meanwhile, so checked against their own totals": audit.busy,
        "Orders whose shipping or cancelling upgrade_table has to finish": audit.unfinished,
    }
    lines += [f"{note}: {len(ids):,}" for note, ids in notes.items() if ids]
    for product, units in sorted(audit.shortfalls.items()):
        lines.append(f"Shortfall: orders hold {units:,} more of {product!r} than a count found")
    faults = [
        *map(_described, audit.mismatches),
        *(f"Mismatch: order {id!r}: {fault}" for id, fault in sorted(audit.money_faults.items())),
        *(f"Not listed: order {id!r} has no index entries" for id in audit.unlisted),
    ]
    return lines + (faults or ["No mismatch."])


def _described(mismatch: Mismatch) -> str:
    product, quantity, expected = mismatch
    if isinstance(mismatch, WaitingMismatch):
        return f"Mismatch: {product!r} has {quantity:,} waiting; placed orders hold {expected:,}"
    found = "is gone" if quantity is None else f"has {quantity:,}"
    return f"Mismatch: {product!r} {found}; movements and orders leave {expected:,}"
