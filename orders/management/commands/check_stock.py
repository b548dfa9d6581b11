from dataclasses import asdict
from typing import Any

from django.core.management import CommandError

from catalog.money import money
from orders.audit import Audit, Mismatch, WaitingMismatch, audit_stock
from tablestock.management import TableCommand


class Command(TableCommand):
    help = "Audits each product's stock against its movements and orders. Exits 1 on a mismatch."
    example = "--json"
    reports = True

    def handle(self, *args: Any, **options: Any) -> None:
        audit = audit_stock()
        mismatches = [_figures(mismatch) for mismatch in audit.mismatches]
        self.report(asdict(audit) | {"mismatches": mismatches}, "\n".join(_lines(audit)))
        if mismatches:
            advice = sorted({_advice(mismatch) for mismatch in audit.mismatches})
            raise CommandError(
                f"Products whose stock does not add up: {len(mismatches)}. {' '.join(advice)}"
            )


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
    notes = {
        "Unaudited, as another program wrote them": audit.unaudited,
        "Selling meanwhile, so checked against their own totals": audit.busy,
        "Waiting units not known until upgrade_table runs": audit.not_upgraded,
        "Orders whose shipping or cancelling upgrade_table has to finish": audit.unfinished,
    }
    lines += [f"{note}: {len(ids):,}" for note, ids in notes.items() if ids]
    for product, units in sorted(audit.shortfalls.items()):
        lines.append(f"Shortfall: orders hold {units:,} more of {product!r} than a count found")
    return lines + ([*map(_described, audit.mismatches)] or ["No mismatch."])


def _described(mismatch: Mismatch) -> str:
    product, quantity, expected = mismatch
    if isinstance(mismatch, WaitingMismatch):
        return f"Mismatch: {product!r} has {quantity:,} waiting; placed orders hold {expected:,}"
    found = "is gone" if quantity is None else f"has {quantity:,}"
    return f"Mismatch: {product!r} {found}; movements and orders leave {expected:,}"
