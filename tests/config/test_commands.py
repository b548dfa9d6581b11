import re
import socket
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from catalog.models import products
from tablestock.auth import accounts
from tests.support.commands import Manage, fetch, free_port
from tests.support.shopping import DETAILS
from tests.support.visitors import Visitor

# Nearly all of them start a process, since that is when settings are read.
pytestmark = pytest.mark.slow

AWS = {
    "TABLESTOCK_BACKEND": "aws",
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_PROFILE": None,
}


def test_the_demo_is_served_with_working_passwords_and_survives_a_restart(manage):
    with manage.serve("--demo") as server:
        assert "Stoneware mug" in fetch(server.url)
        assert "--accent" in fetch(f"{server.url}/static/tablestock/style.css")
        passwords = dict(re.findall(r"^  (\w+) +(\w+)$", server.output, re.MULTILINE))
        assert "“tablestock” on the embedded backend" in server.output
    assert list(passwords) == ["admin", "abel", "nestor"]
    assert (accounts.get("admin").staff, accounts.get("abel").user_id) == (True, "U1")
    page = Visitor().open("/accounts/login/?next=/products/p%25234/")
    checkout = page.press("Sign in", username="abel", password=passwords["abel"]).press("Order now")
    checkout.press("Place order", **DETAILS)
    with manage.serve("--demo") as server:
        assert "Sold out" in fetch(f"{server.url}/products/p%234/")
        assert "added nothing" in server.output
    assert products.get("p#4").quantity == 0


def test_runserver_works_too(shop, manage):
    port = free_port()
    with manage.listening(port, "runserver", "--noreload", f"127.0.0.1:{port}") as server:
        assert "Product 0" in fetch(server.url)
        assert "--accent" in fetch(f"{server.url}/static/tablestock/style.css")
        assert "on the embedded backend" in server.output


def test_a_port_in_use_is_named(manage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen" in manage.refusal("serve", "--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("env", "cause"),
    [
        ({"TABLESTOCK_BACKEND": "sqlite"}, "TABLESTOCK_BACKEND is “embedded” or “aws”"),
        ({"TABLESTOCK_TABLE": "a b"}, "TABLESTOCK_TABLE takes"),
        ({"TABLESTOCK_ORDER_POLICY": "none"}, "TABLESTOCK_ORDER_POLICY"),
        ({"TABLESTOCK_HTTPS": "maybe"}, "TABLESTOCK_HTTPS is “on” or “off”"),
        ({"TABLESTOCK_DEADLINE": "0"}, "TABLESTOCK_DEADLINE"),
        ({"TABLESTOCK_DATA_DIR": __file__, "DJANGO_SECRET_KEY": ""}, "TABLESTOCK_DATA_DIR"),
        (AWS | {"DJANGO_SECRET_KEY": ""}, "DJANGO_SECRET_KEY is required"),
        (AWS | {"AWS_ENDPOINT_URL_DYNAMODB": "not a url"}, "Invalid endpoint"),
    ],
)
def test_a_wrong_setting_is_one_line_that_names_it(manage, env, cause):
    (line,) = manage.with_env(**env).refusal("check_stock").splitlines()
    assert cause in line


def test_an_unreachable_endpoint_is_named(manage):
    endpoint = f"http://127.0.0.1:{free_port()}"
    unreachable = manage.with_env(
        **AWS, AWS_ENDPOINT_URL_DYNAMODB=endpoint, TABLESTOCK_DEADLINE="1"
    )
    assert f"could not connect to {endpoint}" in unreachable.refusal("populate_table")


def test_an_endpoint_that_is_some_other_server_is_named(manage):
    class Website(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n<h1>Welcome</h1>")

    with HTTPServer(("127.0.0.1", 0), Website) as site:
        threading.Thread(target=site.handle_request, daemon=True).start()
        wrong = manage.with_env(
            **AWS, AWS_ENDPOINT_URL_DYNAMODB=f"http://127.0.0.1:{site.server_port}"
        )
        assert "is not DynamoDB" in wrong.refusal("check_stock")


def test_a_missing_table_is_named(manage):
    port = free_port()
    with manage.listening(port, "serve_table", "--port", port) as engine:
        missing = manage.with_env(
            **AWS, AWS_ENDPOINT_URL_DYNAMODB=engine.url, TABLESTOCK_TABLE="lost"
        )
        for command in (["check_stock"], ["serve", "--port", free_port()]):
            assert "“lost” does not exist. Run the command create_table" in missing.refusal(
                *command
            )


def test_the_embedded_backend_ignores_aws_settings(manage):
    confused = manage.with_env(AWS_PROFILE="missing", AWS_USE_FIPS_ENDPOINT="true")
    assert confused.json("populate_table")["created"] == 13


def test_a_dotenv_file_is_read_and_the_generated_key_is_private_and_kept(manage, tmp_path):
    (tmp_path / ".env").write_text("TABLESTOCK_TABLE=from-dotenv\n")
    env = {"TABLESTOCK_DATA_DIR": "data", "TABLESTOCK_TABLE": None, "DJANGO_SECRET_KEY": ""}
    there = Manage(env, cwd=tmp_path)
    assert "“from-dotenv”" in there("populate_table").stdout
    key = (tmp_path / "data/secret_key").read_text()
    there("check_stock")
    assert (tmp_path / "data/secret_key").read_text() == key
    for path in (tmp_path / "data", *(tmp_path / "data").iterdir()):
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path


@pytest.mark.parametrize(
    ("command", "instead"), [("migrate --noinput", "create_table"), ("dumpdata", "export_items")]
)
def test_an_sql_command_names_the_one_to_use(manage, command, instead):
    assert f"Use {instead} instead" in manage.process.refusal(*command.split())


def test_a_host_that_is_not_allowed_is_named():
    page = Visitor(HTTP_HOST="other.test").open("/")
    assert (page.status, "DJANGO_ALLOWED_HOSTS" in page.text) == (400, True)
