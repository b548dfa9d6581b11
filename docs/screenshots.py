"""Makes the README's pictures from a real server: `python -m docs.screenshots`."""

import re
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, ViewportSize

from tests.support.browser import PASSWORD, chromium, press, sign_in
from tests.support.commands import Manage, free_port

IMAGES = Path(__file__).parent / "images"
SIZE: ViewportSize = {"width": 1080, "height": 400}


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


def browse_table(browser: Browser, folder: Path) -> None:
    """On the model from the tutorial."""
    tutorial = (IMAGES.parent / "backend/existing-table.md").read_text()
    (model := folder / "bikes.json").write_text(tutorial.split("```json")[1].split("```")[0])
    manage = Manage({"TABLESTOCK_BACKEND": "embedded", "TABLESTOCK_DATA_DIR": str(folder)})
    manage("import_items", model, "--as-table")
    port = free_port()
    with manage.listening(port, "browse_table", "Bikes", "--port", port) as server:
        page = browser.new_page(viewport=SIZE)
        page.goto(re.findall(r"http://\S+", server.output)[0])
        for link in ("Bikes", "7"):
            page.locator("main").get_by_role("link", name=link).first.click()
        page.screenshot(path=IMAGES / "browse_table.png", full_page=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        env = {"TABLESTOCK_BACKEND": "embedded", "TABLESTOCK_DATA_DIR": folder}
        manage = Manage(env | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD})
        manage("shell", "-c", "from storefront.demo import open_demo_shop; open_demo_shop()")
        manage("createsuperuser", "--noinput", "--username", "admin")
        with manage.serve("--workers", 1) as server:
            page = browser.new_context(base_url=server.url, viewport=SIZE).new_page()
            for scene in (storefront, edit_conflict, race):
                scene(page)
                page.screenshot(path=IMAGES / f"{scene.__name__}.png", full_page=True)
        (theirs := Path(folder, "theirs")).mkdir()
        browse_table(browser, theirs)


if __name__ == "__main__":
    main()
