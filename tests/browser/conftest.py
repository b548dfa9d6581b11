from contextlib import ExitStack

import pytest

from accounts.operations import open_account
from tests.support.browser import PASSWORD, chromium, find_chromium, sign_in
from tests.support.slow_line import slow_line


# Not for the whole session: Playwright keeps an event loop running while it is open.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not installed.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(shop, manage):
    for username, user_id in {"abel": "U1", "nestor": "U2", "admin": "", "boss": ""}.items():
        open_account(username, PASSWORD, user_id=user_id, staff=not user_id)
    # One worker, so that a change of the shop's settings shows on the next page.
    with manage.serve("--workers", 1) as server:
        yield server


@pytest.fixture
def visit(browser, server):
    """Opens a page in a browser context of its own, with JavaScript off unless asked for.

    With `delay`, the reply to each form arrives that many seconds late.
    """

    def visit(username, url, delay=0, **options):
        address = stack.enter_context(slow_line(server.url, delay)) if delay else server.url
        options = {"java_script_enabled": False} | options
        page = stack.enter_context(browser.new_context(base_url=address, **options)).new_page()
        if username:
            sign_in(page, username)
        page.goto(url)
        return page

    with ExitStack() as stack:
        yield visit
