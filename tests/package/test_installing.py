"""The distribution, in clean environments outside the checkout: `pytest -m package`."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import tutorial
from tests.support.browser import PASSWORD
from tests.support.commands import ROOT, Manage, fetch, free_port
from tests.support.deployments import http_client, on_endpoint
from tests.support.engines import client_for, environment_for, serve_embedded
from tests.support.function_urls import HOST, function, visitor_of
from tests.support.tutorial import shell

pytestmark = pytest.mark.package

CLEAN = {"DJANGO_SETTINGS_MODULE": None, "DJANGO_SECRET_KEY": None, "TABLESTOCK_DATA_DIR": "data"}


def build(source, folder):
    # The wheel is built from the source distribution, which tests that too.
    shell(f"'{sys.executable}' -m build --outdir '{folder}' '{source}'", folder)
    (wheel,) = folder.glob("*.whl")
    return wheel


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build(ROOT, tmp_path_factory.mktemp("dist"))


def install(folder, version, *requirements):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"Python {version} is not installed.")
    shell(f"'{python}' -m venv --without-pip venv", folder)
    pip(folder, "install", *requirements)
    return Manage(CLEAN, (str(folder / "venv/bin/tablestock"),), folder)


def pip(folder, *arguments):
    command = [sys.executable, "-m", "pip", "--python", "venv/bin/python", *map(str, arguments)]
    return shell(shlex.join(command), folder, PIP_NO_COMPILE="0")


def install_and_use(folder, version, django, requirement):
    tablestock = install(folder, version, requirement, f"Django=={django}.*")
    assert tablestock.json("populate_table")["created"] == 13
    race = tablestock.json("simulate_orders", "--policy=resolve", "--stock=10", "--processes=2")
    assert (race["placed"], race["sold_out"]) == (10, 90)
    assert tablestock.json("run_tasks")["failed"] == 0
    assert tablestock("upgrade_table", "--check").returncode == 0
    assert "class " in tablestock("inspect_table", "tablestock").stdout
    gunicorn, port = Manage(CLEAN, (str(folder / "venv/bin/gunicorn"),), folder), free_port()
    other_server = gunicorn.listening(port, "--bind", f"127.0.0.1:{port}", "tablestock.wsgi")
    for start in (tablestock.serve(), other_server):
        with start as server:
            assert "Product 1" in fetch(server.url)
            assert "Product 1" in fetch(f"{server.url}/products/p%231/")
            assert "Product 1" in fetch(f"{server.url}/api/products/")
            assert fetch(f"{server.url}/static/storefront/shop.css")
            assert "--accent" in fetch(f"{server.url}/static/tablestock/style.css")
    installed = pip(folder, "list", "--format=freeze").lower()
    assert [tool for tool in ("pytest", "playwright", "mypy", "oscar") if tool in installed] == []


def test_the_wheel_has_one_top_level_package_and_is_typed(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info/" not in name} == {"tablestock"}
    assert "tablestock/py.typed" in names


def test_the_wheel_holds_every_file_of_every_app(wheel, settings):
    apps = [app for app in settings.INSTALLED_APPS if not app.startswith(("django", "tablestock"))]
    files = shell(f"git ls-files templates {' '.join(apps)}", ROOT).splitlines()
    names = zipfile.ZipFile(wheel).namelist()
    assert [file for file in files if f"tablestock/_site/{file}" not in names] == []


def test_the_wheel_runs_from_any_folder(wheel, tmp_path):
    install_and_use(tmp_path, "3.14", "6", wheel)


def test_a_git_url_installs_the_same(tmp_path):
    install_and_use(tmp_path, "3.13", "6.0", f"git+{ROOT.as_uri()}")


def test_the_backend_s_wheel_is_the_same_package_without_the_shop(wheel, tmp_path):
    def files(of):
        return {name for name in zipfile.ZipFile(of).namelist() if ".dist-info/" not in name}

    alone = build(ROOT / "tablestock", tmp_path)
    shop = {name for name in files(wheel) if name.startswith("tablestock/_site/")}
    assert files(alone) == files(wheel) - shop - {"tablestock/wsgi.py"}


def test_the_backend_alone_brings_little_and_works_on_a_team_s_table(tmp_path):
    tablestock = install(tmp_path, "3.12", f"git+{ROOT.as_uri()}#subdirectory=tablestock")
    installed = set(re.findall(r"^[\w-]+", pip(tmp_path, "list", "--format=freeze").lower(), re.M))
    others = "moto pillow gunicorn waitress stripe babel chardet openpyxl djangorestframework"
    assert ("tablestock-backend" in installed, installed & {*others.split()}) == (True, set())
    assert "extra “embedded”" in tablestock.refusal("create_table")
    for part, extra in (("rest", "rest"), ("aws_lambda", "lambda")):
        done = shell(f"venv/bin/python -c 'import tablestock.{part}' 2>&1 || true", tmp_path)
        assert f"extra “{extra}”" in done

    with serve_embedded(tmp_path / "theirs.sqlite3") as url:
        client = client_for(url)
        client.create_table(
            TableName="Fleet",
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": "S"}],
            BillingMode="PAY_PER_REQUEST",
        )
        client.put_item(TableName="Fleet", Item={"id": {"S": "VAN#7"}, "seats": {"N": "3"}})
        on_aws, port = on_endpoint(tablestock, url), free_port()
        assert 'class Fleet(Entity):\n    key = table.keyed(pk="VAN#{van_id}")' in (
            on_aws("inspect_table", "Fleet").stdout
        )
        site = on_aws.listening(port, "browse_table", "Fleet", "--port", port)
        with site as server, http_client() as browser:
            assert browser.get(server.url).status_code == 403
            assert '/fleet/"' in browser.get(re.search(r"http://\S+", server.output)[0]).text
        assert client.list_tables()["TableNames"] == ["Fleet"]


def test_the_tutorial_works_from_its_first_line_to_lambda(tmp_path):
    shell(f"git clone --quiet '{ROOT}' tablestock && mkdir empty", tmp_path)
    folder = tmp_path / "empty"
    shell(tutorial.INSTALL, folder)
    python = folder / ".venv/bin/python"
    reader = tutorial.follow(folder, python)
    checked = reader.run("python manage.py check")
    assert checked == "System check identified no issues (0 silenced).\n"
    reader.run(tutorial.PACKAGE)
    assert not (folder / "db.sqlite3").exists()
    zipfile.ZipFile(folder / "library.zip").extractall(task := tmp_path / "task")
    assert {"data", "config", ".venv"} & {path.name for path in task.iterdir()} == set()
    assert (task / "books/templates/tablestock/base.html").exists()
    assert sum(path.stat().st_size for path in task.rglob("*") if path.is_file()) < 60e6

    stack = json.loads((folder / "stack.json").read_text())
    kinds = {each["Type"] for each in stack["Resources"].values()}
    assert {"AWS::Lambda::Url", "AWS::DynamoDB::Table"} <= kinds
    variables = stack["Resources"]["Function"]["Properties"]["Environment"]["Variables"]
    variables |= {"DJANGO_SECRET_KEY": "made by the stack", "DJANGO_ALLOWED_HOSTS": HOST}
    variables |= {"TABLESTOCK_DOMAIN": "", "TABLESTOCK_EDGE_SECRET": ""}
    with (
        serve_embedded(folder / "data/tablestock.sqlite3") as url,
        function(task, environment_for(url) | variables, python) as invoke,
    ):
        visitor = visitor_of(invoke)
        page = visitor.open("/books/").press("Sign in", username="boss", password=PASSWORD)
        assert "Sense and Sensibility" in page.text
        assert "--accent" in visitor.open("/static/tablestock/style.css").text
