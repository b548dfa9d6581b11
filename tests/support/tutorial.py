"""Follows a tutorial, taking every command and line of code from the page itself."""

import os
import re
import select
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.support.browser import PASSWORD, chromium, press, sign_in
from tests.support.commands import ROOT, Manage, free_port

_FILE = r"(Add this|Replace|save this)[^`\n]*`([^`]+)`[^`\n]*:\n\n```\w+\n(.*?)```"


def shell(script, folder, **env):
    env = os.environ | env
    env.pop("DJANGO_SETTINGS_MODULE", None)
    env.pop("PYTEST_ADDOPTS", None)
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def files_of(page):
    return re.findall(_FILE, page, re.S)


def scripts_of(page):
    return re.findall(r"```sh\n(.*?)```", page, re.S)


class Reader:
    """Someone in an empty folder, with the environment of this Python."""

    def __init__(self, folder, python, **env):
        self.folder = folder
        self.env = env | {"PATH": f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"}
        unset = dict.fromkeys(["DJANGO_SETTINGS_MODULE"])
        self.manage = Manage(self.env | unset, (str(python), "manage.py"), folder)

    def run(self, script):
        return shell(script, self.folder, **self.env)

    def write(self, files):
        for verb, name, code in files:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (self.folder / name).open("a" if verb == "Add this" else "w") as file:
                file.write(code)

    @contextmanager
    def browsing(self, serve):
        port = free_port()
        with (
            self.manage.listening(port, *serve.split()[2:], "--noreload", port) as site,
            chromium() as browser,
        ):
            yield browser.new_context(base_url=site.url, java_script_enabled=False)


_BUILDING, _DEPLOYING = (ROOT / "docs/backend/tutorial.md").read_text().split("## Deploy it")
INSTALL, _START, _SUPERUSER, _SERVE, _TEST = scripts_of(_BUILDING)
(PACKAGE,) = scripts_of(_DEPLOYING)


def follow(folder, python, **env):
    """From the first `django-admin` up to `PACKAGE`, which needs a package index."""
    reader = Reader(folder, python, **env)
    reader.run(_START)
    reader.write(files_of(_BUILDING))
    _create_superuser(reader)
    with reader.browsing(_SERVE) as context:
        _try_it(context)
    assert "1 passed" in reader.run(_TEST)
    reader.write(files_of(_DEPLOYING))
    return reader


def _create_superuser(reader):
    """It asks nothing of a pipe, and drops what is typed ahead of a prompt."""
    answers = {"Username": "boss", "Email": "boss@example.com", "Password": PASSWORD}
    ours, theirs = os.openpty()
    terminal = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    options = reader.manage._options() | terminal | {"start_new_session": True}
    process, seen = subprocess.Popen(_SUPERUSER.split(), **options), ""
    try:
        while "created" not in seen:
            assert select.select([ours], [], [], 30)[0], seen
            seen += os.read(ours, 1024).decode()
            if prompt := re.search(r"^(Username|Email|Password).*: \Z", seen, re.M):
                os.write(ours, f"{answers[prompt[1]]}\n".encode())
        assert process.wait(30) == 0
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


def _try_it(context):
    page = context.new_page()

    def go(*links):
        for link in links:
            page.get_by_role("link", name=link).first.click()

    def add_book(name, published):
        go("Books", "New book")
        page.get_by_label("Name").fill(name)
        page.get_by_label("Author").select_option(label="Jane Austen")
        page.get_by_label("Shelf mark").fill("A1")
        page.get_by_label("Published").fill(published)
        return press(page, "Save")

    page.goto("/")
    assert "/accounts/login/" in page.url
    sign_in(page, "boss")
    go("Authors", "New author")
    page.get_by_label("Name").fill("Jane Austen")
    press(page, "Save")
    assert add_book("Sense and Sensibility", "1811-10-30") == 200
    assert add_book("Emma", "1815-12-23") == 409
    expect(page.locator(".field", has_text="Shelf mark")).to_contain_text("Another book has")
    page.get_by_label("Shelf mark").fill("A2")
    press(page, "Save")
    emma, names = page.url, page.locator("tbody td:first-child")
    go("Books")
    expect(names).to_have_text(["Emma", "Sense and Sensibility"])
    go("Published")
    expect(names).to_have_text(["Sense and Sensibility", "Emma"])
    page.get_by_role("searchbox").fill("sensib SENSE")
    press(page, "Search")
    expect(names).to_have_text(["Sense and Sensibility"])
    go("Jane Austen", "Delete")
    assert press(page, "Delete") == 409
    see_a_conflict(context, emma, "Shelf mark")
    press(page, "Sign out")
    page.goto("/books/")
    assert "/accounts/login/" in page.url


def see_a_conflict(context, book_url, other_field):
    one, two = context.new_page(), context.new_page()

    def edit_twice(*edits):
        for tab, (label, value) in zip((one, two), edits, strict=True):
            tab.goto(f"{book_url}edit/")
            tab.get_by_label(label).fill(value)
        return [press(tab, "Save") for tab in (one, two)]

    assert edit_twice(("Name", "Emma I"), (other_field, "Merged")) == [200, 200]
    assert edit_twice(("Name", "Emma II"), ("Name", "Emma III")) == [200, 409]
    expect(two.locator(".three")).to_have_css("display", "grid")
    press(two, "Save these choices")
    expect(two.locator(".facts")).to_contain_text("Emma III")
    expect(two.locator(".facts")).to_contain_text("Merged")
