"""`browse_table`, as a process with no project, in Chromium."""

import http.client
import json
import re
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tablestock import current_table
from tests.support.browser import press, text
from tests.support.commands import ROOT, Manage, free_port

pytestmark = pytest.mark.slow

SHARED = ROOT.parent / "shared" / "data"
LAUNCHER = (sys.executable, "-c", "from tablestock.launcher import main; main()")
ROWS = [
    {
        "Id": {"S": f"BOOK/{id}"},
        "Title": {"S": title},
        "Copies": {"S": "5"},
        "LockerPassword": {"S": "hunter2"},
    }
    for id, title in [("emma", "Emma"), ("..", "<b>Odd</b>")]
]
KEY = {"PartitionKey": {"AttributeName": "Id", "AttributeType": "S"}}
MODEL = {"DataModel": [{"TableName": "Library", "KeyAttributes": KEY, "TableData": ROWS}]}


@pytest.fixture
def browsing(manage, tmp_path):
    @contextmanager
    def browsing(model, *flags):
        if not isinstance(path := model, Path):
            (path := tmp_path / "model.json").write_text(json.dumps(model))
        manage.json("import_items", path, "--as-table")
        name, port = json.loads(path.read_text())["DataModel"][0]["TableName"], free_port()
        env = {"DJANGO_SETTINGS_MODULE": None, "PYTHONPATH": str(ROOT)}
        alone = Manage(manage.env | env, LAUNCHER, tmp_path)
        with alone.listening(port, "browse_table", name, "--port", port, *flags) as server:
            while not (link := re.search(r"http://\S+", server.output)):
                assert server.process.poll() is None, server.output
                time.sleep(0.02)
            yield link[0]
            assert "Traceback" not in server.output

    return browsing


def ask(link, path, method="GET", **headers):
    connection = http.client.HTTPConnection(urlsplit(link).netloc)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def enter(link):
    """The site's root, and the cookie that opens it."""
    entry = ask(link, f"/?{urlsplit(link).query}")
    return entry.headers["Location"], entry.headers["Set-Cookie"]


def rows():
    return current_table().call("Scan", TableName="Library")["Items"]


def test_only_who_has_the_link_reads_and_nobody_writes(browsing):
    with browsing(MODEL) as link:
        root, cookie = enter(link)
        assert f"Path={root}" in cookie
        mine = {"Cookie": cookie.partition(";")[0]}
        index = ask(link, root, **mine)
        assert (index.status, index.headers["Referrer-Policy"]) == (200, "same-origin")
        books = re.search(r'class="card" href="([^"]+)', index.text)[1]
        pages = [ask(link, books, **mine).text]
        pages.append(ask(link, re.search(r'href="([^"]*emma/)"', pages[0])[1], **mine).text)
        assert [("Emma" in it, "hunter2" in it) for it in pages] == [(True, False)] * 2
        assert [ask(link, it).status for it in ("/", "/?token=x", "/?token=%FF", books)] == [
            403
        ] * 4
        assert ask(link, books, Host="rebound.example", **mine).status == 400
        assert ask(link, f"{books}-/new/", **mine).status == 403
        assert "read-only" in ask(link, f"{books}-/new/", "POST", **mine).text


def test_with_write_two_edits_meet_on_the_conflict_page(browsing, browser):
    with browsing(MODEL, "--write") as link, browser.new_context() as context:
        mine, theirs = context.new_page(), context.new_page()
        for page in (mine, theirs):
            page.goto(link)
            page.locator("main a.card").click()
            page.locator("tr", has_text="<b>Odd</b>").get_by_role("link").click()
            page.get_by_role("link", name="Edit").click()
        cookie = {"Cookie": enter(link)[1].partition(";")[0]}
        assert ask(link, urlsplit(mine.url).path, "POST", **cookie).status == 403
        theirs.get_by_label("Copies").fill("4")
        assert press(theirs, "Save") == 200
        mine.get_by_label("Copies").fill("6")
        assert (press(mine, "Save"), press(mine, "Save these choices")) == (409, 200)
        assert "Saved" in text(mine)
    assert ROWS[1] | {"Copies": {"S": "6"}} in rows()


@pytest.mark.skipif(not SHARED.is_dir(), reason="../shared/data is absent.")
@pytest.mark.parametrize(
    ("file", "count"), [("AnOnlineShop_14.json", 19), ("GamePlayerProfilesSchema.json", 14)]
)
def test_each_row_of_a_published_design_has_one_page(browsing, browser, file, count):
    def links(selector):
        return page.eval_on_selector_all(selector, "all => all.map(link => link.href)")

    with browsing(SHARED / file) as link, browser.new_context() as context:
        page = context.new_page()
        page.goto(link)
        found = []
        for url in links("main a.card"):
            page.goto(url)
            found += links("tbody td:first-child a")
        assert len(found) == len(set(found)) == count
        assert [context.request.get(url).status for url in found] == [200] * count
