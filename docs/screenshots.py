"""Makes the README's pictures from a real server: `python -m docs.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import Page

from tests.support.browser import PASSWORD, chromium, press, sign_in
from tests.support.commands import Manage

IMAGES = Path(__file__).parent / "images"


def storefront(page: Page) -> None:
    page.goto("/")
    page.wait_for_load_state("networkidle")


def edit_conflict(page: Page) -> None:
    sign_in(page, "admin")
    other_tab = page.context.new_page()
    for tab in (page, other_tab):
        tab.goto("/products/p%231/edit/")
    other_tab.get_by_label("Name").fill("Oak chess set")
    other_tab.get_by_label("Price").fill("29.00")
    press(other_tab, "Save")
    page.get_by_label("Name").fill("Travel chess set")
    press(page, "Save")


def race(page: Page) -> None:
    page.goto("/race/")
    # The first run pays for opening connections, which would stretch the picture's scale.
    for _ in range(2):
        press(page, "Run the race")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        env = {"TABLESTOCK_BACKEND": "embedded", "TABLESTOCK_DATA_DIR": folder}
        manage = Manage(env | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD})
        manage("shell", "-c", "from storefront.demo import open_demo_shop; open_demo_shop()")
        manage("createsuperuser", "--noinput", "--username", "admin")
        with manage.serve("--workers", 1) as server:
            size = {"width": 1080, "height": 400}
            page = browser.new_context(base_url=server.url, viewport=size).new_page()
            for scene in (storefront, edit_conflict, race):
                scene(page)
                page.screenshot(path=IMAGES / f"{scene.__name__}.png", full_page=True)


if __name__ == "__main__":
    main()
