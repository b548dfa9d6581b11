"""Every use of Stripe's library. It is slow to load, so it is imported only when it is used."""

import json
import logging
import re
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, TypeVar

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured

from orders.ways import ProviderError

if TYPE_CHECKING:
    from stripe import StripeClient, StripeError

T = TypeVar("T")
# One of Stripe's objects, as its JSON.
Reply = dict[str, Any]

# Seconds to connect, and to wait for a reply. A page has 10 for all that it does.
TIMEOUT = 4.0
# In one process at a time. Any more fail at once.
MOST_CALLS = 32
# Seconds to wait, in turn, for another request with the same idempotency key: a double click.
_PAUSES = (0.25, 0.5, 1.0, 1.0)
_STRIPE = "Stripe, which handles card payments,"
_NO_ANSWER = f"{_STRIPE} does not answer."
_ORIGIN = re.compile(r"https?://[^/\s?#;,]+")

# A server with few threads sets this, and lets another request run for the length of the block.
while_waiting: ContextVar[Callable[[], AbstractContextManager[None]]] = ContextVar(
    "while_waiting", default=nullcontext
)
_calls = threading.BoundedSemaphore(MOST_CALLS)
logger = logging.getLogger("tablestock.payments")


class Failed(ProviderError):
    """Stripe answered with an error, which it may have saved under the idempotency key."""


class KeySpent(Failed):
    """An earlier request with this idempotency key has ended, and no other can use it."""


class Rejected(Failed):
    """Stripe will not do this, however often it is asked."""


def cards_are_on() -> bool:
    return bool(settings.TABLESTOCK_STRIPE_KEY and settings.TABLESTOCK_STRIPE_WEBHOOK_SECRET)


def check_settings() -> None:
    """No message repeats a value, which may be a key in the wrong place."""
    key, secret = settings.TABLESTOCK_STRIPE_KEY, settings.TABLESTOCK_STRIPE_WEBHOOK_SECRET
    if not (key or secret):
        return
    if not key or key.startswith(("pk_", "whsec_")):
        problem = "TABLESTOCK_STRIPE_KEY, Stripe's secret key, which starts with “sk_” or “rk_”"
    elif not secret:
        problem = "TABLESTOCK_STRIPE_WEBHOOK_SECRET, the webhook's secret that starts with “whsec_”"
    elif not _ORIGIN.match(settings.TABLESTOCK_SITE_URL):
        problem = "TABLESTOCK_SITE_URL, which buyers return to, such as “https://shop.example”"
    elif settings.TABLESTOCK_STRIPE_URL and not _ORIGIN.match(settings.TABLESTOCK_STRIPE_URL):
        problem = "TABLESTOCK_STRIPE_URL to be unset, or such as “http://127.0.0.1:12111”"
    else:
        return
    raise ImproperlyConfigured(f"Card payment needs {problem}.")


def checkout_origins() -> list[str]:
    """For `form-action`, which browsers also apply to the redirect that follows a form."""
    stand_in = _ORIGIN.findall(settings.TABLESTOCK_STRIPE_URL)[:1]
    return ["https://checkout.stripe.com", *stand_in] if cards_are_on() else []


def verified_event(body: bytes, signature: str) -> Reply | None:
    """`None` unless Stripe signed just this body, in the last five minutes."""
    from stripe import SignatureVerificationError, Webhook, WebhookSignature

    secret = settings.TABLESTOCK_STRIPE_WEBHOOK_SECRET
    try:
        WebhookSignature.verify_header(body, signature, secret, Webhook.DEFAULT_TOLERANCE)
        event = json.loads(body)
    # The library raises TypeError for a signature that is not ASCII.
    except (SignatureVerificationError, TypeError, ValueError):
        return None
    return event if isinstance(event, dict) else None


def create_session(params: Any, key: str) -> Reply:
    return _call(
        lambda stripe: stripe.v1.checkout.sessions.create(params, {"idempotency_key": key})
    ).to_dict()


def retrieve_session(id: str) -> Reply:
    return _call(lambda stripe: stripe.v1.checkout.sessions.retrieve(id)).to_dict()


def expire_session(id: str) -> None:
    _call(lambda stripe: stripe.v1.checkout.sessions.expire(id))


def create_refund(params: Any, key: str) -> Reply:
    return _call(
        lambda stripe: stripe.v1.refunds.create(params, {"idempotency_key": key})
    ).to_dict()


def list_refunds(payment_id: str) -> list[Reply]:
    def every_page(stripe: "StripeClient") -> list[Reply]:
        first = stripe.v1.refunds.list({"payment_intent": payment_id, "limit": 100})
        return [refund.to_dict() for refund in first.auto_paging_iter()]

    return _call(every_page)


def _call(request: Callable[["StripeClient"], T]) -> T:
    """Raises `ProviderError`, and never with the library's error, whose text can hold the key."""
    if not cards_are_on():
        raise ProviderError("Card payment is turned off, so Stripe cannot be asked.")
    pauses = iter(_PAUSES)
    with _a_place(), _client() as client:
        from stripe import StripeError

        while True:
            try:
                return request(client)
            except StripeError as error:
                if error.http_status != 409 or not (pause := next(pauses, 0)):
                    raise _explained(error) from None
            time.sleep(pause)


@contextmanager
def _client() -> Iterator["StripeClient"]:
    """With a connection of its own: one that was kept may have died while Lambda was frozen."""
    import stripe

    # Or it would keep an ID in the home folder, and report on each call.
    stripe.enable_telemetry = False
    url = settings.TABLESTOCK_STRIPE_URL.rstrip("/")
    with closing(stripe.RequestsClient(timeout=TIMEOUT)) as http:
        yield stripe.StripeClient(
            settings.TABLESTOCK_STRIPE_KEY,
            base_addresses={"api": url} if url else {},
            http_client=http,
            max_network_retries=0,
        )


@contextmanager
def _a_place() -> Iterator[None]:
    if not _calls.acquire(blocking=False):
        raise ProviderError(_NO_ANSWER)
    try:
        with while_waiting.get()():
            yield
    finally:
        _calls.release()


def _explained(error: "StripeError") -> ProviderError:
    status, kind = error.http_status, type(error).__name__
    logger.warning(
        "A call to Stripe failed: %s, status=%s code=%s param=%s request=%s",
        *(kind, status, error.code, getattr(error, "param", None), error.request_id),
    )
    if status in (401, 403):
        return ProviderError(f"{_STRIPE} does not accept the shop’s key.")
    if error.code == "resource_missing":
        return ProviderError(f"{_STRIPE} does not know this payment under the shop’s present key.")
    if kind == "InvalidRequestError" and status == 400:
        return Rejected(f"{_STRIPE} refused this.")
    if kind == "IdempotencyError" or (error.headers or {}).get("Idempotent-Replayed") == "true":
        return KeySpent(f"{_STRIPE} has a fault.")
    return Failed(f"{_STRIPE} has a fault.") if status == 500 else ProviderError(_NO_ANSWER)
