"""The tutorial for an existing table and the page on PynamoDB work as they are written."""

import re
import sys
import time
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from playwright.sync_api import expect

from tablestock import current_table
from tablestock.table.schema.checks import find_problems
from tests.inspecting.support import running
from tests.support.browser import PASSWORD, press, sign_in
from tests.support.commands import ROOT, Manage, free_port
from tests.support.engines import point_at, serving
from tests.support.tutorial import Reader

_BLOCK = r"(?:(Add this|Replace|save this)[^`\n]*`([^`]+)`[^`\n]*:\n\n)?```(\w+)\n(.*?)```"


def blocks(page):
    return re.findall(_BLOCK, (ROOT / "docs/backend" / page).read_text(), re.DOTALL)


def test_pynamodb_and_an_entity_share_a_table_as_the_page_shows(monkeypatch):
    with serving(current_table().engine) as url:
        point_at(url, monkeypatch)
        with running("".join(code for *_, code in blocks("pynamodb.md"))) as page:
            assert list(find_problems([page.Thread])) == []
            assert [thread.subject for thread in page.page] == ["Oolong"]
            assert (page.theirs.author, page.theirs.views, page.theirs.tags) == (
                "lee",
                50,
                {"green"},
            )
            assert page.theirs.version == page.ours.version == 5
            ours = page.threads.get("tea", "Sencha")
            assert page.ThreadModel.get("tea", "Sencha").posted == ours.posted


def browse(reader, command):
    port = free_port()
    launcher = Manage(reader.manage.env, (sys.executable, "bin/tablestock"), reader.folder)
    with launcher.listening(port, *command.split()[1:], "--port", port) as server:
        while not (link := re.search(r"http://\S+", server.output)):
            assert server.process.poll() is None, server.output
            time.sleep(0.05)
        with build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(link[0]) as response:
            assert "bike ride" in response.read().decode().lower()


def edit_in_two_tabs(reader, commands):
    create_table, create_account, serve = commands.splitlines()
    reader.run(create_table)
    reader.run(f"DJANGO_SUPERUSER_PASSWORD='{PASSWORD}' {create_account} --noinput --username boss")
    with reader.browsing(serve) as context:
        tabs = [context.new_page(), context.new_page()]
        tabs[0].goto("/staff/")
        sign_in(tabs[0], "boss")
        for tab in tabs:
            tab.goto("/staff/")
            for link in ("Bikes", "8", "Edit"):
                tab.get_by_role("main").get_by_role("link", name=link).first.click()
        for tab, name, status in zip(tabs, ["Barge", "Wagon"], [200, 409], strict=True):
            tab.get_by_label("Name").fill(name)
            assert press(tab, "Save") == status
        expect(tabs[1].get_by_role("main")).to_contain_text("Barge")


@pytest.mark.slow
def test_tutorial_leads_from_a_table_to_its_pages(tmp_path):
    script = tmp_path / "bin/tablestock"
    script.parent.mkdir()
    # As the backend alone installs it.
    code = "from tablestock.launcher import _run_without_a_project as run; run()"
    script.write_text(f"#!{sys.executable}\n{code}\n")
    script.chmod(0o755)
    environment = {"PYTHONPATH": str(ROOT), "TABLESTOCK_DATA_DIR": str(tmp_path / "data")}
    reader = Reader(tmp_path, sys.executable, **environment)
    printed, (_install, *steps, last) = "", blocks("existing-table.md")
    for verb, name, language, code in steps:
        if name:
            reader.write([(verb, name, code)])
        elif "browse_table" in code:
            browse(reader, code)
        elif language == "sh":
            printed = reader.run(f'PATH="{script.parent}:$PATH"\n{code}')
        else:
            assert code == (
                printed if language == "text" else (tmp_path / "bikes/models.py").read_text()
            )
    edit_in_two_tabs(reader, last[-1])
