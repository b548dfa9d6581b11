"""A real `serve`: stopping it, and running it behind a proxy."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest
from bs4 import BeautifulSoup
from django.http import HttpResponse
from django.urls import reverse

from accounts.operations import open_account
from config.middleware import behind_proxy
from orders.models import orders
from tablestock.embedded import Engine
from tests.support.commands import ROOT, Manage
from tests.support.deployments import form_at, http_client, on_endpoint
from tests.support.engines import serving
from tests.support.walking import PASSWORD

slow = pytest.mark.slow
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM.")
PROXIED = {
    "X-Forwarded-Proto": "https",
    "X-Forwarded-Host": "shop.example",
    "Origin": "https://shop.example",
}


def connect(server, sent=b""):
    connection = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), timeout=60)
    connection.sendall(sent)
    return connection


class HeldEngine(Engine):
    """Keeps the calls that `holds` picks waiting until they are released."""

    def __init__(self, path):
        super().__init__(path)
        self.holds = lambda operation, body: operation == "TransactWriteItems"
        self.arrived, self.release = threading.Semaphore(0), threading.Event()

    def handle(self, operation, body, *args):
        if self.holds(operation, body):
            self.arrived.release()
            self.release.wait(60)
        return super().handle(operation, body, *args)


@pytest.fixture
def held(table, shop):
    with serving(engine := HeldEngine(table.settings.file)) as url:
        yield engine, url
        engine.release.set()


@slow
def test_pages_and_healthz_answer_with_200_stalled_connections_open(manage, shop):
    halves = [b"", b"GET / HTTP/1.1\r\nHo", b"POST /cart/ HTTP/1.1\r\nContent-Length: 99\r\n\r\na="]
    with manage.serve("--workers", 1) as server, http_client() as client, ExitStack() as stalled:
        for number in range(200):
            stalled.enter_context(connect(server, halves[number % 3]))
        assert client.get(f"{server.url}/healthz", timeout=30).text == "ok\n"
        assert "Product 0" in client.get(f"{server.url}/products/", timeout=30).text
        with connect(server, b"\0nonsense\r\n\r\n") as nonsense:
            assert b" 400 " in nonsense.recv(100)


@slow
def test_on_aws_a_worker_has_64_forms_in_flight_and_still_answers_pages(manage, held):
    engine, endpoint = held
    partitions = set()

    def holds(operation, body):
        found = re.findall(rb"PROJECT#rush\d+", body)
        # By ID, so that a second try of the same read is not counted.
        return found and found[0] not in partitions and not partitions.add(found[0])

    engine.holds = holds
    staff = http_client(open_account("admin", None, staff=True))
    with (
        on_endpoint(manage, endpoint)
        .with_env(TABLESTOCK_DEADLINE="60")
        .serve("--workers", 1) as server,
        ThreadPoolExecutor(70) as pool,
    ):
        _, data = form_at(staff, f"{server.url}/projects/P1/edit/", "name")

        def post(url):
            with http_client() as tab:
                return tab.post(url, data, cookies=staff.cookies, timeout=60)

        urls = [f"{server.url}/projects/rush{number}/edit/" for number in range(70)]
        sent = [pool.submit(post, url) for url in urls]
        assert all(engine.arrived.acquire(timeout=60) for _ in range(64))
        with http_client() as client:
            assert client.get(f"{server.url}/healthz", timeout=30).status_code == 200
            assert "Product 0" in client.get(f"{server.url}/products/", timeout=30).text
        engine.release.set()
        assert {reply.result().status_code for reply in sent} == {409}


@slow
def test_upload_over_the_limit_reaches_the_page_that_explains_it(manage, shop):
    staff = http_client(open_account("admin", None, staff=True))
    with manage.serve("--workers", 1) as server:
        path, data = form_at(staff, server.url + reverse("product-import"), "file")
        large = {"file": ("large.csv", b"id,name\n" + b"x" * 25 * 2**20)}
        reply = staff.post(server.url + path, data, files=large, timeout=60)
    assert (
        "larger than the limit"
        in BeautifulSoup(reply.text, "html.parser").select_one(".errorlist, .error").text
    )


@slow
@posix_only
def test_worker_that_is_killed_is_replaced(manage):
    with manage.serve("--workers", 1) as server:
        assert http_client().get(f"{server.url}/healthz", timeout=60).status_code == 200
        children = ["pgrep", "-P", str(server.process.pid)]
        os.kill(int(subprocess.check_output(children)), signal.SIGKILL)
        assert http_client().get(f"{server.url}/healthz", timeout=60).status_code == 200


@slow
def test_without_fork_one_process_serves(manage, shop):
    code = (
        "import django; django.setup(); from config.management.commands import serve; "
        "serve.FORKS = False; from config.cli import main; main()"
    )
    alone = Manage(
        manage.env | {"DJANGO_SETTINGS_MODULE": "config.settings"},
        (sys.executable, "-c", code),
        ROOT,
    )
    with alone.serve() as server, http_client() as client:
        assert "Product 0" in client.get(f"{server.url}/products/", timeout=60).text


@slow
@posix_only
def test_sigterm_lets_an_order_under_way_finish(manage, held):
    engine, endpoint = held
    client = http_client(open_account("abel", None, user_id="U1"))
    with (
        on_endpoint(manage, endpoint).serve("--workers", 1) as server,
        ThreadPoolExecutor() as pool,
    ):
        path, data = form_at(client, f"{server.url}/products/p%230/", "quantity")
        order = pool.submit(client.post, server.url + path, data, allow_redirects=False, timeout=60)
        assert engine.arrived.acquire(timeout=60)
        server.process.terminate()
        # Long enough for a server that drops its requests to have done so.
        time.sleep(1)
        assert server.process.poll() is None
        engine.release.set()
        assert order.result().status_code == 302
        client.close()
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.output
    assert len(list(orders.of("U1"))) == 1


@slow
@posix_only
def test_idle_connections_do_not_hold_up_a_shutdown(manage):
    """The grace period is over an hour here, and connections are kept alive for 75 seconds."""
    with (
        manage.with_env(TABLESTOCK_DEADLINE="3600").serve("--workers", 1) as server,
        # A browser opens such connections ahead of need, and may never use them.
        connect(server),
        connect(server, b"GET / HT"),
        http_client() as client,
    ):
        reply = client.get(f"{server.url}/projects/", timeout=60)
        assert reply.headers.get("Connection") != "close"
        server.process.terminate()
        assert server.process.wait(20) == 0


@slow
def test_deploy_check_is_clean_with_https_on_and_warns_without(manage):
    # With the key that it generates, as on a new machine.
    fresh = manage.with_env(DJANGO_SECRET_KEY=None, TABLESTOCK_PROXIES=None)
    check = ("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (2 silenced)" in fresh.with_env(TABLESTOCK_HTTPS="on")(*check).stdout
    assert "SECURE_SSL_REDIRECT" in fresh.refusal(*check)


@slow
def test_behind_a_tls_proxy_a_visitor_can_sign_in(manage, shop):
    open_account("abel", PASSWORD, user_id="U1")
    https = manage.with_env(
        TABLESTOCK_HTTPS="on", TABLESTOCK_PROXIES=None, DJANGO_ALLOWED_HOSTS="shop.example"
    )
    with https.serve("--workers", 1) as server, http_client() as proxy:
        login = f"{server.url}/accounts/login/"
        plain = PROXIED | {"X-Forwarded-Proto": "http"}
        moved = proxy.get(login, headers=plain, allow_redirects=False)
        assert moved.headers["Location"] == "https://shop.example/accounts/login/"

        proxy.headers.update(PROXIED)
        _, data = form_at(proxy, login, "username")
        data |= {"username": "abel", "password": PASSWORD}
        # By hand, as the cookie is secure and the hop from the proxy is not.
        cookies = proxy.cookies.get_dict()
        elsewhere = {"Origin": "https://other.example"}
        assert proxy.post(login, data, cookies=cookies, headers=elsewhere).status_code == 403
        signed_in = proxy.post(login, data, cookies=cookies, allow_redirects=False)

    assert (signed_in.status_code, signed_in.headers["Location"]) == (302, "/")
    assert signed_in.headers["Strict-Transport-Security"] == "max-age=31536000"
    assert "sessionid" in signed_in.cookies
    assert all(cookie.secure for cookie in signed_in.cookies)


@slow
def test_forwarded_headers_are_ignored_without_a_proxy(manage):
    direct = manage.with_env(TABLESTOCK_HTTPS="on", TABLESTOCK_PROXIES="0")
    with direct.serve("--workers", 1) as server, http_client() as client:
        reply = client.get(f"{server.url}/", headers=PROXIED, allow_redirects=False)
    assert reply.headers["Location"] == server.url.replace("http:", "https:") + "/"


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "", "127.0.0.1"),
        (1, "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.66, 192.0.2.1,192.0.2.2", "192.0.2.1"),
    ],
)
def test_client_address_is_the_one_that_our_outermost_proxy_saw(
    rf, settings, proxies, forwarded, address
):
    settings.TABLESTOCK_PROXIES = proxies
    echo = behind_proxy(lambda request: HttpResponse(request.META["REMOTE_ADDR"]))
    assert echo(rf.get("/", headers={"X-Forwarded-For": forwarded})).text == address


@slow
def test_serve_upgrades_an_embedded_table_by_itself(manage, table):
    table.settings.data_dir.mkdir(exist_ok=True)
    shutil.copy(ROOT / "tests/stored/layout-2.sqlite3", table.settings.file)
    assert manage.process("upgrade_table", "--check").returncode == 1
    with manage.serve("--workers", 1) as server:
        assert "Upgrading the table" in server.output
    assert manage.process("upgrade_table", "--check").returncode == 0
