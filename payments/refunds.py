"""Refunds at Stripe.

Stripe forgets an idempotency key after a day, so the key only guards against two processes at
once. What guards against a late repeat is the list of the payment's refunds, read before each.
"""

from orders.models import Order, Refund, orders
from orders.operations import record_failed_refund, record_outside_refund, record_refund
from orders.ways import ProviderError
from payments import gateway
from payments.amounts import from_stripe, to_stripe
from payments.gateway import KeySpent, Rejected, Reply

# In the metadata of our own refunds, with the ID that they have on the order.
_MARK = "tablestock_refund"
_FAILED = ("failed", "canceled")
# More than a task has tries, each of which can spend one.
_MOST_KEYS = 50
_NOT_YET = "Stripe has not sent the refund yet. Its dashboard says why."
_IN_DOUBT = "Stripe had a fault, and may still send this refund. If not, it is sent in a day."


def send_refund(order: Order, refund_id: str, payment_id: str) -> None:
    """Raises `ProviderError` until the order has it as done or as failed."""
    for attempt in range(_MOST_KEYS):
        order, under_way = reconcile_refunds(order, payment_id)
        refund = next(each for each in order.refunds if each.id == refund_id)
        if not refund.is_to_send:
            return
        if refund_id in under_way:
            raise ProviderError(_NOT_YET)
        params = {
            "payment_intent": payment_id,
            "amount": to_stripe(refund.amount, order.currency),
            "metadata": {_MARK: refund_id},
        }
        try:
            made = gateway.create_refund(params, f"{refund_id}-refund-{attempt}")
        except KeySpent:
            # Stripe repeats its own fault for a day, and may yet carry out that request.
            if _fits_twice(order, refund):
                raise ProviderError(_IN_DOUBT) from None
            continue
        except Rejected:
            order, under_way = reconcile_refunds(order, payment_id)
            if refund not in order.refunds or refund_id in under_way:
                # Another refund came first, and the next try knows of it.
                raise
            record_failed_refund(order, refund_id)
            return
        if _is_under_way(made):
            raise ProviderError(_NOT_YET)
        _record(order, refund_id, made)
        return
    raise ProviderError("Stripe keeps failing to refund this. Refund it in its dashboard.")


def reconcile_refunds(order: Order, payment_id: str) -> tuple[Order, set[str]]:
    """Record what Stripe has refunded. Returns the order, and the IDs of its refunds under way."""
    listed = gateway.list_refunds(payment_id)
    # After the list, so that it has every refund of ours that the list can name.
    order = orders.get(*order.ids)
    known = {refund.id for refund in order.refunds}
    ours: dict[str, Reply] = {}
    outside = []
    for refund in reversed(listed):
        id = (refund.get("metadata") or {}).get(_MARK, refund["id"])
        if id in known and id not in ours:
            ours[id] = refund
        elif refund["id"] in known:
            ours[refund["id"]] = refund
        elif refund["status"] not in _FAILED:
            outside.append(refund)
    under_way = {id for id, refund in ours.items() if _is_under_way(refund)}
    for id in ours.keys() - under_way:
        order = _record(order, id, ours[id])
    for refund in outside:
        amount = from_stripe(refund["amount"], order.currency)
        order = record_outside_refund(order, refund["id"], payment_id, amount, under_way=under_way)
    return order, under_way


def refund_whole(payment_id: str) -> None:
    """For a payment that no order has a claim to."""
    if not gateway.list_refunds(payment_id):
        gateway.create_refund({"payment_intent": payment_id}, f"{payment_id}-refund")


def _fits_twice(order: Order, refund: Refund) -> bool:
    """If not, Stripe refuses the second, since it never refunds more than was paid."""
    paid = sum(it.amount for it in order.payments if it.id == refund.payment_id)
    own = (it for it in order.refunds if it.payment_id == refund.payment_id)
    return 2 * refund.amount <= paid - sum(it.amount for it in own if it.done_at and not it.failed)


def _is_under_way(refund: Reply) -> bool:
    return refund["status"] not in ("succeeded", *_FAILED)


def _record(order: Order, refund_id: str, refund: Reply) -> Order:
    if refund["status"] in _FAILED:
        return record_failed_refund(order, refund_id)
    return record_refund(order, refund_id, from_stripe(refund["amount"], order.currency))
