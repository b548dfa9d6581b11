"""A stand-in for Stripe on loopback, which keeps the rules in its documentation.

It has Checkout Sessions with their hosted page, refunds, idempotency keys and signed events.
Its clock is Django's, so `later` moves it.
"""

import hmac
import json
import re
import threading
import time
from collections import deque
from contextlib import suppress
from copy import deepcopy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client
from django.utils import timezone
from stripe.params import RefundCreateParams
from stripe.params.checkout import SessionCreateParams

from tests.support.mail import SITE_URL

KEY, SECRET = "sk_test_standInKey", "whsec_standInSecret"
WEBHOOK = "/payments/stripe/"
MINUTE, DAY = 60, 24 * 3600
_LEAST = {"usd": 50, "jpy": 50, "gbp": 30}
# What `faults` can hold. The first two do nothing, and the others happen after the work is done.
FAULTS = ("unavailable", "saved 500", "saved 500 after", "lost reply")


class _Refusal(Exception):
    def __init__(self, message, status=400, type="invalid_request_error", **more):
        self.reply = status, {"error": {"type": type, "message": message, **more}}


def signature(body, secret=SECRET, age=0):
    at = int(time.time()) - age
    digest = hmac.new(secret.encode(), f"{at}.{body}".encode(), "sha256").hexdigest()
    return f"t={at},v1={digest}"


def send_event(event, **signing):
    body = json.dumps(event)
    headers = {"Stripe-Signature": signature(body, **signing)}
    client = Client(enforce_csrf_checks=True)
    return client.post(WEBHOOK, body, "application/json", headers=headers).status_code


class Stripe:
    """`events` are sent only by `deliver`. Each call takes the next of `faults`, if there is one.

    A function among them runs before the call is answered.
    """

    def __init__(self):
        self.sessions, self.charges, self.refunds, self._keys = {}, {}, [], {}
        self.events, self.calls, self.faults, self._stuck = [], [], deque(), []
        self.refund_status, self._unfinished = "succeeded", []
        self._lock, self._numbers = threading.RLock(), count(1)
        self.answering, self.hung = threading.Event(), threading.Semaphore(0)
        self.answering.set()
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.stripe = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.env = {
            "TABLESTOCK_STRIPE_KEY": KEY,
            "TABLESTOCK_STRIPE_WEBHOOK_SECRET": SECRET,
            "TABLESTOCK_STRIPE_URL": self.url,
            "TABLESTOCK_SITE_URL": SITE_URL,
        }
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def sessions_of(self, order):
        ids = [id for id, it in self.sessions.items() if it["client_reference_id"] == order.id]
        return [self._session(id) for id in ids]

    def refunded(self, payment_id=None):
        return [
            it["amount"]
            for it in self.refunds
            if it["status"] != "failed" and payment_id in (None, it["payment_intent"])
        ]

    def deliver(self):
        events, self.events = self.events, []
        return [send_event(event) for event in events]

    def pay(self, url, *, delayed=False, **changes):
        """As a buyer does on the hosted page. Gives the session, or None if it is not open."""
        with self._lock:
            session = self._session(url.rpartition("/")[2])
            if session["status"] != "open":
                return None
            session.update(status="complete", url=None, payment_intent=self._id("pi"), **changes)
            if not delayed:
                self._charge(session)
            self._tell("checkout.session.completed", session)
            return session

    def confirm_delayed(self, session):
        self._charge(session)
        self._tell("checkout.session.async_payment_succeeded", session)

    def refund_in_dashboard(self, payment_id, amount):
        with self._lock:
            return self._create_refund({"payment_intent": payment_id, "amount": amount})

    def end_refund(self, refund, status):
        refund["status"] = status
        self._tell("refund.failed" if status == "failed" else "refund.updated", refund)

    def recover(self):
        """Carry out the calls that hung, though nobody waits for their replies any more."""
        self.answering.set()
        while self._stuck:
            self.answer(*self._stuck.pop())

    def finish_failed(self):
        """Stripe's engineers may complete a request that was answered with 500."""
        while self._unfinished:
            with self._lock, suppress(_Refusal):
                self._route(*self._unfinished.pop())

    def answer(self, method, path, params, headers):
        """The status, the body and whether it is a replay, or None to drop the connection."""
        self.calls.append(f"{method} {path}")
        if not self.answering.is_set():
            self._stuck.append((method, path, params, headers))
            self.hung.release()
            self.answering.wait(60)
            return None
        fault = self.faults.popleft() if self.faults else None
        if callable(fault):
            fault = fault()
        if fault == "unavailable":
            return 503, {"error": {"type": "api_error", "message": "Unavailable"}}, False
        if fault == "key in use":
            return 409, {"error": {"type": "idempotency_error", "message": "In use"}}, False
        if (given := headers["Authorization"]) != f"Bearer {KEY}":
            return *_Refusal(f"Invalid API Key provided: {given}", 401).reply, False
        key = headers["Idempotency-Key"] if method == "POST" else None
        with self._lock:
            reply = self._once(key, (method, path, params), fault)
        return None if fault == "lost reply" else reply

    def _once(self, key, request, fault):
        if key in self._keys and self._now() < self._keys[key][0] + DAY:
            _, first, reply = self._keys[key]
            if first != request:
                return *_Refusal("Other parameters", type="idempotency_error").reply, False
            return *reply, True
        try:
            reply = 200, fault != "saved 500" and deepcopy(self._route(*request))
        except _Refusal as refusal:
            return *refusal.reply, False
        if fault == "saved 500":
            self._unfinished.append(request)
        if fault in ("saved 500", "saved 500 after"):
            reply = _Refusal("Something went wrong", 500, "api_error").reply
        if key:
            self._keys[key] = self._now(), request, reply
        return *reply, False

    def _route(self, method, path, params):
        match method, path.split("/")[2:]:
            case "POST", ["checkout", "sessions"]:
                return self._create_session(params)
            case "GET", ["checkout", "sessions", id]:
                return self._session(id)
            case "POST", ["checkout", "sessions", id, "expire"]:
                if (session := self._session(id))["status"] != "open":
                    raise _Refusal("Only an open session can be expired.")
                return self._expire(session)
            case "POST", ["refunds"]:
                return self._create_refund(params)
            case "GET", ["refunds"]:
                return self._list_refunds(params)
        raise _Refusal("Unrecognized request URL", 404)

    def _create_session(self, params):
        _check_names(params, SessionCreateParams)
        lines = list(params["line_items"].values())
        total = sum(int(it["price_data"]["unit_amount"]) * int(it["quantity"]) for it in lines)
        (currency,) = {line["price_data"]["currency"] for line in lines}
        expires_at = int(params.get("expires_at", self._now() + DAY))
        if len(lines) > 100 or params["mode"] != "payment" or not currency.islower():
            raise _Refusal("Invalid line items")
        if total < _LEAST.get(currency, 1):
            raise _Refusal("The total is too small.", code="amount_too_small")
        if not 30 * MINUTE <= expires_at - self._now() <= DAY:
            raise _Refusal("It must be in 30 minutes to 24 hours.", param="expires_at")
        id = self._id("cs_test")
        self.sessions[id] = {
            "id": id,
            "object": "checkout.session",
            "status": "open",
            "payment_status": "unpaid",
            "payment_intent": None,
            "amount_total": total,
            "currency": currency,
            "expires_at": expires_at,
            "url": f"{self.url}/pay/{id}",
            "metadata": params.get("metadata", {}),
            **{it: params.get(it) for it in ("client_reference_id", "success_url", "cancel_url")},
        }
        return self.sessions[id]

    def _session(self, id):
        if id not in self.sessions:
            raise _Refusal("No such checkout.session", 404, code="resource_missing")
        session = self.sessions[id]
        if session["status"] == "open" and session["expires_at"] <= self._now():
            self._expire(session)
        return session

    def _expire(self, session):
        session.update(status="expired", url=None)
        self._tell("checkout.session.expired", session)
        return session

    def _charge(self, session):
        session["payment_status"] = "paid"
        self.charges[session["payment_intent"]] = session["amount_total"]

    def _create_refund(self, params):
        _check_names(params, RefundCreateParams)
        payment_id = params["payment_intent"]
        left = self.charges[payment_id] - sum(self.refunded(payment_id))
        amount = int(params.get("amount", left))
        if not 0 < amount <= left:
            raise _Refusal("More than is left", code=None if left else "charge_already_refunded")
        if self.refund_status == "disputed":
            raise _Refusal("The charge is disputed.", code="charge_disputed")
        refund = {
            "id": self._id("re"),
            "object": "refund",
            "amount": amount,
            "payment_intent": payment_id,
            "status": self.refund_status,
            "metadata": params.get("metadata", {}),
        }
        self.refunds.append(refund)
        self._tell("refund.created", refund)
        return refund

    def _list_refunds(self, params):
        found = [
            it for it in self.refunds[::-1] if it["payment_intent"] == params["payment_intent"]
        ]
        if after := params.get("starting_after"):
            found = found[[it["id"] for it in found].index(after) + 1 :]
        limit = int(params.get("limit", 10))
        more = len(found) > limit
        return {"object": "list", "url": "/v1/refunds", "data": found[:limit], "has_more": more}

    def _tell(self, kind, subject):
        data = {"object": deepcopy(subject)}
        self.events.append({"id": self._id("evt"), "object": "event", "type": kind, "data": data})

    def _id(self, prefix):
        return f"{prefix}_{next(self._numbers)}"

    def _now(self):
        return int(timezone.now().timestamp())


def _check_names(params, declared):
    """Against the library's own list, which Stripe generates from its API."""
    if unknown := params.keys() - declared.__annotations__.keys():
        raise _Refusal(f"Received unknown parameters: {unknown}", code="parameter_unknown")


def _nested(form):
    params = {}
    for name, value in parse_qsl(form):
        *parents, last = re.findall(r"[^\[\]]+", name)
        level = params
        for parent in parents:
            level = level.setdefault(parent, {})
        level[last] = value
    return params


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        stripe, url = self.server.stripe, urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode() or url.query
        if not url.path.startswith("/v1/"):
            self._hosted_page(stripe)
        elif reply := stripe.answer(self.command, url.path, _nested(form), self.headers):
            status, body, replayed = reply
            self._send(
                status, json.dumps(body), {"Idempotent-Replayed": "true"} if replayed else {}
            )

    do_POST = do_GET

    def _hosted_page(self, stripe):
        if self.command == "POST" and (session := stripe.pay(self.path)):
            self._send(303, "", {"Location": session["success_url"]})
        else:
            page = "<main><form method=post><button>Pay</button></form></main>"
            self._send(200, page, {"Content-Type": "text/html"})

    def _send(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def stripe(settings, monkeypatch):
    """Turns cards on."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    stand_in = Stripe()
    for name, value in stand_in.env.items():
        setattr(settings, name, value)
    yield stand_in
    stand_in.stop()
