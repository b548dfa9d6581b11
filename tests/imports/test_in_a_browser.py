import pytest

from accounts.operations import open_account
from catalog.models import products
from tests.support.browser import PASSWORD, chromium, find_chromium, press, sign_in
from tests.support.files import saved

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_chromium(), reason="Chromium is not installed."),
]


def test_a_long_import_goes_on_by_itself_on_another_server_without_javascript(manage, tmp_path):
    open_account("admin", PASSWORD, staff=True)
    text = "id,name,price,stock\n" + "".join(f"n{n},Tea {n},2,5\n" for n in range(800))
    hurried = manage.with_env(TABLESTOCK_DEADLINE="2")
    with manage.serve() as first, hurried.serve() as second, chromium() as browser:
        page = browser.new_context(base_url=first.url, java_script_enabled=False).new_page()
        sign_in(page, "admin")
        page.goto("/products/-/import/")
        page.set_input_files("[name=file]", saved(tmp_path, text))
        press(page, "Preview")
        confirm = page.locator("form[action*=confirm]").get_attribute("action")
        page.goto(second.url + confirm)
        page.get_by_role("button", name="Import", exact=True).click()
        page.get_by_text("Imported: 800 created").wait_for(timeout=120_000)
    assert sum(product.levels.available for product in products.all()) == 4000
