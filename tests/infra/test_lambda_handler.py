"""The handler in this process. tests/package runs the built package."""

import io
import itertools
import time
from types import SimpleNamespace

import pytest
from django.http import HttpResponse, JsonResponse, StreamingHttpResponse
from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt

from accounts.operations import open_account
from mail.tasks import enqueue_mail
from orders.models import orders
from tablestock.aws_lambda import handler
from tests.support.function_urls import HOST, SCHEDULED, url_event, visitor_of


def echo(request):
    facts = [request.META["REMOTE_ADDR"], request.build_absolute_uri()]
    return JsonResponse([*facts, request.META["tablestock.largest_upload"]], safe=False)


urlpatterns = [
    path("echo/<path:_>", lambda request, _: echo(request)),
    path("upload/", csrf_exempt(lambda request: HttpResponse(request.FILES["file"], "image/png"))),
    path("bytes/<int:size>", lambda request, size: HttpResponse(bytes(size), "image/png")),
    path("endless/", lambda request: StreamingHttpResponse(itertools.repeat(b"x" * 100_000))),
    path("slow/", lambda request: time.sleep(60)),
    path("", include("config.urls")),
]
probes = pytest.mark.urls(__name__)


@pytest.fixture(autouse=True)
def _allow_the_host(settings):
    settings.ALLOWED_HOSTS = [HOST, "shop.example"]


@probes
def test_a_visitor_cannot_choose_their_address_host_or_scheme(settings):
    settings.TABLESTOCK_PROXIES, settings.USE_X_FORWARDED_HOST = 1, True
    claims = {"x_forwarded_for": "192.0.2.9", "x_forwarded_host": "x", "x_forwarded_proto": "http"}
    answer = handler(url_event("/echo/p%231/?q=%E8%8C%B6", **claims), None)
    assert answer["body"] == f'["192.0.2.7", "https://{HOST}/echo/p%231/?q=%E8%8C%B6", 4194304]'


@pytest.fixture
def cloudfront(monkeypatch):
    monkeypatch.setenv("TABLESTOCK_DOMAIN", "shop.example")
    monkeypatch.setenv("TABLESTOCK_EDGE_SECRET", "from the stack")
    return {"x_tablestock_edge": "from the stack", "cloudfront_viewer_address": "192.0.2.44:51000"}


@probes
@pytest.mark.parametrize(
    ("viewer", "address"),
    [("192.0.2.44:51000", "192.0.2.44"), ("2001:db8::7:443", "2001:db8::7")],
)
def test_cloudfront_gives_the_visitor_s_address_and_the_domain(cloudfront, viewer, address):
    headers = cloudfront | {"cloudfront_viewer_address": viewer, "x_forwarded_for": "192.0.2.9"}
    answer = handler(url_event("/echo/a", **headers), None)
    assert answer["body"].startswith(f'["{address}", "https://shop.example/echo/a"')


@probes
@pytest.mark.parametrize(("secret", "sent"), [("from the stack", "guessed"), ("", "")])
def test_the_function_s_own_url_cannot_claim_an_address(cloudfront, monkeypatch, secret, sent):
    monkeypatch.setenv("TABLESTOCK_EDGE_SECRET", secret)
    answer = handler(url_event("/echo/a", **cloudfront | {"x_tablestock_edge": sent}), None)
    assert answer["body"].startswith(f'["192.0.2.7", "https://{HOST}/echo/a"')


def test_a_buyer_signs_in_and_orders_through_cloudfront(shop, cloudfront):
    open_account("abel", "correct horse battery", user_id="U1")
    buyer = visitor_of(lambda event: handler(event, None), "shop.example", **cloudfront)
    login = buyer.open("/accounts/login/?next=/products/p%25234/")
    login.press("Sign in", username="abel", password="correct horse battery").press("Order now")
    assert len(list(orders.of("U1"))) == 1


@probes
def test_every_byte_survives_the_way_in_and_out():
    client = visitor_of(lambda event: handler(event, None)).client
    reply = client.post("/upload/", {"file": io.BytesIO(bytes(range(256)))})
    assert reply.content == bytes(range(256))


@probes
@pytest.mark.parametrize(
    ("url", "status"), [("/bytes/4700000", 200), ("/bytes/4800000", 413), ("/endless/", 413)]
)
def test_an_answer_past_lambda_s_limit_says_so(url, status):
    answer = handler(url_event(url), None)
    assert (answer["statusCode"], "at most 6 MB" in answer["body"]) == (status, status == 413)


@probes
def test_a_request_is_stopped_with_a_reason_before_lambda_stops_it():
    answer = handler(url_event("/slow/"), SimpleNamespace(get_remaining_time_in_millis=lambda: 100))
    assert (answer["statusCode"], "took longer" in answer["body"]) == (504, True)


def test_a_scheduled_event_sends_the_mail(shop, postbox):
    enqueue_mail("U1", "abel@example.com", "Subject", "Body")
    context = SimpleNamespace(get_remaining_time_in_millis=lambda: 300_000)
    assert "Done: 1" in handler(SCHEDULED, context)["run_tasks"]
    assert len(postbox.received) == 1


def test_a_scheduled_command_is_stopped_before_lambda_stops_it(settings, monkeypatch):
    settings.TABLESTOCK_LAMBDA_SCHEDULE = ["check"]
    monkeypatch.setattr("django.core.checks.run_checks", lambda **_: time.sleep(60))
    with pytest.raises(TimeoutError, match="check was stopped"):
        handler(SCHEDULED, SimpleNamespace(get_remaining_time_in_millis=lambda: 100))


def test_another_kind_of_event_is_refused():
    with pytest.raises(ValueError, match="function URL's event or a scheduled event"):
        handler({"Records": []}, None)
