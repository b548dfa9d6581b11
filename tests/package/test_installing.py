"""The distribution, in clean environments outside the checkout: `pytest -m package`."""

import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import tutorial
from tests.support.browser import PASSWORD
from tests.support.commands import ROOT, Manage, fetch, free_port
from tests.support.engines import environment_for, serve_embedded
from tests.support.function_urls import HOST, function, visitor_of
from tests.support.tutorial import shell

pytestmark = pytest.mark.package

CLEAN = {"DJANGO_SETTINGS_MODULE": None, "DJANGO_SECRET_KEY": None, "TABLESTOCK_DATA_DIR": "data"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    # The wheel is built from the source distribution, which tests that too.
    shell(f"'{sys.executable}' -m build --outdir '{folder}'", ROOT)
    (wheel,) = folder.glob("*.whl")
    return wheel


def install_and_use(folder, version, django, requirement):
    python = shutil.which(f"python{version}")
    if not python or subprocess.run([python, "-V"], capture_output=True).returncode:
        pytest.skip(f"Python {version} is not installed.")
    install = f"venv/bin/pip install --no-compile '{requirement}' 'Django=={django}.*'"
    shell(f"'{python}' -m venv venv && {install}", folder)
    tablestock = Manage(CLEAN, (str(folder / "venv/bin/tablestock"),), folder)
    assert tablestock.json("populate_table")["created"] == 13
    race = tablestock.json("simulate_orders", "--policy=resolve", "--stock=10", "--processes=2")
    assert (race["placed"], race["sold_out"]) == (10, 90)
    assert tablestock.json("send_mail")["waiting"] == 0
    assert tablestock("upgrade_table", "--check").returncode == 0
    gunicorn, port = Manage(CLEAN, (str(folder / "venv/bin/gunicorn"),), folder), free_port()
    other_server = gunicorn.listening(port, "--bind", f"127.0.0.1:{port}", "tablestock.wsgi")
    for start in (tablestock.serve(), other_server):
        with start as server:
            assert "Product 1" in fetch(server.url)
            assert "Product 1" in fetch(f"{server.url}/products/p%231/")
            assert fetch(f"{server.url}/static/storefront/shop.css")
            assert "--accent" in fetch(f"{server.url}/static/tablestock/style.css")
    installed = shell("venv/bin/pip list --format=freeze", folder).lower()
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


@pytest.mark.parametrize(("python", "django"), [("3.11", "5.2"), ("3.13", "6")])
def test_the_wheel_runs_from_any_folder(wheel, tmp_path, python, django):
    install_and_use(tmp_path, python, django, wheel)


def test_a_git_url_installs_the_same(tmp_path):
    install_and_use(tmp_path, "3.12", "6.0", f"git+{ROOT.as_uri()}")


def test_the_tutorial_works_from_its_first_line_to_lambda(tmp_path):
    shell(f"git clone --quiet '{ROOT}' tablestock && mkdir empty", tmp_path)
    folder = tmp_path / "empty"
    shell(tutorial.INSTALL, folder)
    python = folder / ".venv/bin/python"
    reader = tutorial.follow(folder, python)
    reader.run(tutorial.PACKAGE)
    zipfile.ZipFile(folder / "library.zip").extractall(task := tmp_path / "task")
    assert {"data", "config", ".venv"} & {path.name for path in task.iterdir()} == set()

    stack = json.loads((folder / "stack.json").read_text())
    variables = stack["Resources"]["Function"]["Properties"]["Environment"]["Variables"]
    variables |= {"DJANGO_SECRET_KEY": "made by the stack", "DJANGO_ALLOWED_HOSTS": HOST}
    with (
        serve_embedded(folder / "data/tablestock.sqlite3") as url,
        function(task, environment_for(url) | variables, python) as invoke,
    ):
        visitor = visitor_of(invoke)
        page = visitor.open("/books/").press("Sign in", username="boss", password=PASSWORD)
        assert "Sense and Sensibility" in page.text
        assert "--accent" in visitor.open("/static/tablestock/style.css").text
