"""Signing in and out as a real browser does it: with its caches, and on a slow line."""

import pytest

from orders.operations import place_order
from orders.wants import Want
from tests.support.browser import PASSWORD, double_click, go_back, press, sign_in, text

pytestmark = pytest.mark.slow

NEW = "another test password"


def test_back_after_signing_out_shows_nothing_of_the_last_buyer(visit):
    order = place_order("U1", [Want("p#1", 1)]).order
    page = visit("abel", "/products/p%230/")
    urls = ["/orders/", f"/orders/{order.id}/", "/accounts/", "/cart/"]
    for url in urls:
        page.goto(url)
    press(page, "Sign out")
    for _ in range(len(urls) + 1):
        go_back(page)
        shown = page.locator("body").inner_text()
        assert ("abel" in shown.lower(), "Product 1" in shown) == (False, False), page.url
    assert "Product 0" in shown


def fill(page, **values):
    for name, value in values.items():
        page.locator(f"main [name={name}]").fill(value)


def test_double_clicks_on_a_slow_line_lose_neither_cart_nor_session(visit):
    def stranger_with_a_cart():
        page = visit(None, "/products/p%230/", delay=1)
        press(page, "Add to cart")
        return page

    def check(page, username):
        page.goto("/cart/")
        assert ("Product 0" in text(page), username in page.inner_text("header")) == (True, True)

    page = stranger_with_a_cart()
    page.goto("/accounts/login/")
    fill(page, username="abel", password=PASSWORD)
    double_click(page, "Sign in")
    check(page, "abel")

    page.goto("/accounts/password_change/")
    fill(page, old_password=PASSWORD, new_password1=NEW, new_password2=NEW)
    double_click(page, "Save")
    assert "Your password is changed" in text(page)
    check(page, "abel")

    page = stranger_with_a_cart()
    page.get_by_role("link", name="Sign up").click()
    fill(page, username="kim", password1=NEW, password2=NEW)
    double_click(page, "Sign up")
    assert page.url.endswith("/cart/")
    check(page, "kim")


def test_a_late_form_leads_back_to_what_was_typed(visit):
    page = visit("admin", "/projects/P1/edit/")
    fill(page, description="Typed\nat length")
    page.context.clear_cookies()
    press(page, "Save")
    fill(page, username="admin", password=PASSWORD)
    press(page, "Sign in")
    press(page, "Send it now")
    assert (page.url.endswith("/projects/P1/"), "Typed\nat length" in text(page)) == (True, True)

    page.goto("/projects/P1/edit/")
    fill(page, name="From the first tab")
    sign_in(page.context.new_page(), "admin")
    press(page, "Save")
    assert "signed in as admin" in text(page)
    press(page, "Send it now")
    assert page.inner_text("h1") == "From the first tab"


def test_a_shared_browser_shows_the_next_person_nothing_that_the_last_one_typed(visit):
    def type_details(page):
        page.goto("/accounts/")
        fill(page, name="Abel of Secret Street", email="abel@example.com")

    # Refused for want of the password, so the form is what Back and reload send again.
    page = visit("abel", "/")
    type_details(page)
    assert press(page, "Save") == 400
    press(page, "Sign out")
    sign_in(page, "nestor")
    history = page.context.new_cdp_session(page)
    (*_, refused) = (
        entry["id"]
        for entry in history.send("Page.getNavigationHistory")["entries"]
        if entry["url"].endswith("/accounts/")
    )
    with page.expect_event("load"):
        history.send("Page.navigateToHistoryEntry", {"entryId": refused})
    with page.expect_response(lambda reply: reply.request.method == "POST") as reply:
        page.reload()
    assert (reply.value.status, "nestor" in page.inner_text("header")) == (403, True)
    assert "Secret Street" not in page.content()

    # The session ends, and someone else signs in where the form waits.
    page = visit("abel", "/")
    type_details(page)
    page.context.clear_cookies(name="sessionid")
    press(page, "Save")
    fill(page, username="nestor", password=PASSWORD)
    assert press(page, "Sign in") == 410
    assert "Secret Street" not in page.content()
