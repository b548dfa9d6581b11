"""The printed policy against the calls that the pages and the commands really make."""

import io
import json
from fnmatch import fnmatchcase

import pytest
from django.core.management import call_command, get_commands

from catalog.samples import populate
from tablestock.deploy import definitions
from tablestock.table.schema import tables
from tests.support.faulty_wire import TRANSACTION, faulty_table
from tests.support.journeys import JOURNEYS, finish
from tests.support.routes import RULES, add_route_samples, address
from tests.support.walking import PAGES, PASSWORD, People

TABLE = "arn:aws:dynamodb:us-east-1:111122223333:table/"
STATEMENTS = json.loads(definitions.iam(tables.definition("tablestock")))["Statement"]


def needs(call):
    """The action and resource of each permission that AWS asks of this call."""
    request = call.request
    if call.operation == TRANSACTION:
        parts = [part for item in request["TransactItems"] for part in item.items()]
        return {(f"dynamodb:{kind}Item", TABLE + part["TableName"]) for kind, part in parts}
    index = f"/index/{request['IndexName']}" if "IndexName" in request else ""
    names = request.get("RequestItems") or [request["TableName"]]
    return {(f"dynamodb:{call.operation}", TABLE + name + index) for name in names}


def assert_exactly_allowed(calls, sids, also=()):
    needed = set().union(*map(needs, calls))
    grants = [
        (statement["Sid"], action, statement["Resource"])
        for statement in STATEMENTS
        for action in statement["Action"]
        if statement["Sid"] in (*sids, *also)
    ]
    used = {
        need: [g for g in grants if need[0] == g[1] and fnmatchcase(need[1], g[2])]
        for need in needed
    }
    assert [need for need, by in used.items() if not by] == [], "The policy does not allow these."
    unused = set(grants).difference(*used.values())
    assert [grant for grant in unused if grant[0] in sids] == [], "Nothing needs these."


def test_each_statement_is_held_by_a_test_below():
    sids = [statement["Sid"] for statement in STATEMENTS]
    assert sids == ["ServeRows", "ServeLists", "RunCommands", "CreateTable"]


@pytest.mark.slow
def test_pages_and_mail_need_the_serve_statements_and_all_of_them(tmp_path, postbox, manage):
    with faulty_table(tmp_path) as wire:
        populate()
        samples = wire.carry_out("Scan", {"TableName": "tablestock"})[1]["Items"]
        wire.calls.clear()
        for journey in JOURNEYS:
            wire.replace_rows(samples)
            steps = journey(People())
            finish(steps, next(steps).send())
        wire.replace_rows(samples)
        staff = People().staff
        assert {staff.open(url).status for url in [*PAGES, "/healthz"]} == {200}
        add_route_samples()
        for name in RULES:
            assert staff.open(address(name)).status < 500
        # What Lambda's schedule runs, under the same role.
        assert staff.open("/mail/").press("Try again").status == 200
        assert manage.json("send_mail")["sent"]
    assert_exactly_allowed(wire.calls, ["ServeRows", "ServeLists"])


@pytest.fixture
def command_lines(tmp_path, monkeypatch):
    monkeypatch.setenv("DJANGO_SUPERUSER_PASSWORD", PASSWORD)
    monkeypatch.setattr("getpass.getpass", lambda prompt: f"new {PASSWORD}")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "products.csv").write_text("id,name,price,quantity\ntea,Tea,2,9\np#0,Jam,1,5\n")
    (tmp_path / "orders.csv").write_text("order,product,quantity\n1,tea,1\n1,p#0,1\n")
    lines = """
        create_table
        populate_table
        import_products products.csv --set-stock
        place_orders orders.csv --user U1
        simulate_orders --number-of-requests 3
        start_drop tea
        simulate_orders --number-of-requests 3 --drop
        end_drop tea
        check_stock
        upgrade_table
        send_mail
        run_tasks
        inspect_table tablestock
        export_products products-out.csv
        export_orders orders-out.csv
        export_items items.jsonl
        import_items items.jsonl --overwrite
        createsuperuser --noinput --username boss
        changepassword boss
        create_token boss
        clearsessions
        print_infra iam
    """
    return [line.split() for line in lines.strip().splitlines()]


def test_commands_need_the_other_statements_and_all_of_them(tmp_path, command_lines):
    with faulty_table(tmp_path, create=False) as wire:
        call_command("create_table", stdout=io.StringIO())
        creating = len(wire.calls)
        for line in command_lines:
            call_command(*line, stdout=io.StringIO(), stderr=io.StringIO())
        # Restoring into an empty table writes what importing over the same rows does not.
        wire.replace_rows([])
        call_command("import_items", "items.jsonl", stdout=io.StringIO())
    serving = ["ServeRows", "ServeLists"]
    assert_exactly_allowed(wire.calls[:creating], ["CreateTable"], also=["RunCommands", *serving])
    assert_exactly_allowed(wire.calls[creating:], ["RunCommands"], also=serving)


def test_no_command_escapes_the_check(command_lines):
    ours = {name for name, app in get_commands().items() if not app.startswith("django")}
    # Those in `config` are `serve`, whose calls are the pages', and refusals of SQL commands.
    ours -= {name for name, app in get_commands().items() if app == "config"}
    servers = {"serve_table", "browse_table"}
    assert ours - {line[0] for line in command_lines} == {*servers, "build_lambda"}
