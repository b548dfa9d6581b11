"""Chromium, driven by Playwright, against a real `serve`."""

import shutil
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

PASSWORD = "a test password"


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(),
            # Playwright turns it off, which hides what Back shows to real people.
            ignore_default_args=["--disable-back-forward-cache"],
        )
        yield browser
        browser.close()


def sign_in(page, username):
    page.goto("/accounts/login/")
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")


def press(page, label):
    """Press a button and give the status of the page that it leads to."""
    with page.expect_navigation() as navigation:
        page.get_by_role("button", name=label, exact=True).first.click()
    return navigation.value.status


def double_click(page, label, gap=0.5):
    """Press a button again before its reply arrives, on a page visited with a longer `delay`."""
    button = page.get_by_role("button", name=label, exact=True).first
    button.scroll_into_view_if_needed()
    box = button.bounding_box()
    spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    # The second press aborts the first one's navigation, so that is not what to wait for.
    with page.expect_event("load"):
        page.mouse.click(*spot)
        time.sleep(gap)
        page.mouse.click(*spot)


def go_back(page):
    """Press Back. A page from the back/forward cache fires no load event to wait for."""
    page.go_back(wait_until="commit")
    page.locator("main").wait_for()


def text(page):
    return page.locator("main").inner_text()
