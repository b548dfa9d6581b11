"""The built package, alone on Python's path, against ministack."""

import io
import os
import subprocess
import sys
import uuid
from importlib import metadata
from zipfile import ZipFile

import pytest
from openpyxl import Workbook
from PIL import Image

from benchmarks.measures import cold_start
from tests.support.commands import Manage
from tests.support.deployments import on_endpoint
from tests.support.engines import ministack_url  # noqa: F401
from tests.support.function_urls import HOST, SCHEDULED, function, visitor_of

pytestmark = pytest.mark.package

PASSWORD = "correct horse battery"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lambda")
    done = Manage({})("build_lambda", folder / "shop.zip")
    assert done.returncode == 0, done.stderr
    ZipFile(folder / "shop.zip").extractall(folder / "task")
    return folder / "task", done.stderr


@pytest.fixture
def package(built):
    return built[0]


def test_each_library_has_the_installed_version_or_is_named(built):
    package, said = built
    libraries = list(metadata.distributions(path=[str(package)]))
    assert {"Django", "pillow", "stripe"} <= {each.name for each in libraries}
    for each in libraries:
        installed = metadata.version(each.name)
        assert each.version == installed or f"{each.name.lower()} {installed} has no wheel" in said


@pytest.fixture
def deployed(package, ministack_url, manage, postbox):  # noqa: F811
    """The manual's steps after the stack, and then the function."""
    aws = on_endpoint(manage, ministack_url).with_env(
        **postbox.env,
        TABLESTOCK_TABLE=f"shop-{uuid.uuid4().hex[:8]}",
        TABLESTOCK_HTTPS="on",
        TABLESTOCK_PROXIES=None,
        # A folder that cannot be made, as Lambda's disk is read-only.
        TABLESTOCK_DATA_DIR=f"{os.devnull}/data",
        DJANGO_SETTINGS_MODULE=None,
        DJANGO_ALLOWED_HOSTS=HOST,
        DJANGO_SUPERUSER_PASSWORD=PASSWORD,
    )
    for command in ("populate_table", "upgrade_table", "createsuperuser --noinput --username boss"):
        assert aws(*command.split()).returncode == 0
    with function(package, aws.environment) as invoke:
        yield invoke


def test_the_package_holds_no_tools(package):
    tools = {"moto", "gunicorn", "waitress", "rich", "pip", "tests", "benchmarks", "docs", ".env"}
    assert {path.name for path in package.iterdir()} & tools == set()


def test_a_buyer_signs_up_signs_in_orders_and_gets_mail(deployed, postbox):
    buyer = visitor_of(deployed)
    sheet = buyer.open(buyer.open("/").html.find("link", rel="stylesheet")["href"])
    assert "--accent" in sheet.text
    assert sheet.response["Content-Type"].startswith("text/css")
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    signup = buyer.open("/accounts/signup/")
    signup.press("Sign up", username="zoe", email="zoe@example.com", **passwords).press("Sign out")
    login = buyer.open("/accounts/login/?next=/products/p%25234/")
    login.press("Sign in", username="zoe", password=PASSWORD).press("Order now")
    assert "Sold out" in buyer.open("/products/p%234/").text
    deployed(SCHEDULED)
    assert any("Product 4" in mail.get_content() for mail in postbox.received)


def test_staff_upload_download_and_race(deployed):
    staff = visitor_of(deployed)
    staff.open("/accounts/login/").press("Sign in", username="boss", password=PASSWORD)
    picture = io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(picture, "PNG")
    picture.seek(0)
    upload = staff.open("/products/p%231/picture/")
    assert "up to 4 MB" in upload.text
    page = upload.press("Upload", picture=picture)
    served = staff.client.get(page.html.select_one("main img[src^='/pictures/']")["src"])
    assert Image.open(io.BytesIO(served.content)).size == (40, 30)

    export = staff.client.get("/products/-/export/").content
    edited = io.BytesIO(export.replace(b"Product 1", b"Tea"))
    staff.open("/products/-/import/").press("Preview", file=edited).press("Import")
    assert staff.open("/products/p%231/").html.h1.text.strip() == "Tea"
    assert staff.open("/race/").press("Run the race").status == 200


def test_a_workbook_is_read(deployed):
    staff = visitor_of(deployed)
    staff.open("/accounts/login/").press("Sign in", username="boss", password=PASSWORD)
    book = Workbook()
    for row in (["id", "name", "price", "stock"], ["jam", "Plum jam", 3, 7]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    file.seek(0)
    staff.open("/products/-/import/").press("Preview", file=file).press("Import")
    assert "Plum jam" in staff.open("/?q=plum").text


def test_without_the_aws_backend_it_says_what_to_set(package, tmp_path):
    done = subprocess.run(
        [sys.executable, "-SB", "-c", "import tablestock.aws_lambda"],
        cwd=package,
        env={"TABLESTOCK_DATA_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "Set TABLESTOCK_BACKEND=aws" in done.stderr


def test_the_cold_start_measure_does_its_work(package, tmp_path):
    assert any(result.target for result in list(cold_start.compare(package, tmp_path, rounds=1)))
