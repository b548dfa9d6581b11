"""Every page, and every page that only a collision leads to."""

from datetime import timedelta

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from catalog import stock
from catalog.models import products, projects
from catalog.operations import edit_product
from orders.models import orders
from orders.operations import place_order
from orders.wants import Want
from storefront.demo import open_demo_shop
from tests.storefront.wares import stock_up, variant, ware
from tests.support.browser import PASSWORD, press
from tests.support.routes import RULES, add_route_samples, address

PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 800}

pytestmark = pytest.mark.slow

MORE_ADDRESSES = """
    /nowhere/ /products/?q=nothing&jump=1 /products/?q=mug /table/?pk=USER%23U1 /?q=mug /?q=nothing
    /?category=Clothes&sort=-price /products/shirt-m/ /products/teapot/ /products/teapot/stock/
    /products/vase/picture/ /queue/?q=abel /queue/?customer=U1 /users/?q=abel
""".split()  # noqa: SIM905


def fill_the_shop():
    open_demo_shop()
    add_route_samples()
    stock.start_drop(products.get("teapot"), limit=2)
    long = {"name": "W" * 250, "description": "W" * 500, "category": "W" * 250, "sku": "W" * 250}
    edit_product(products.get("p#1"), **long)
    stock_up(ware("plain", picture_url="https://cdn.example.com/a.jpg"), variant("Bare", "W" * 99))
    earlier = place_order("U2", [Want("tote", 1)]).order
    orders.update(orders.get("U2", earlier.id), placed_at=earlier.placed_at - timedelta(days=2))


def every_route(page):
    for name in RULES:
        answer = page.request.get(address(name))
        if answer.status == 200 and "html" in answer.headers["content-type"]:
            page.goto(address(name))
            yield name
    for url in MORE_ADDRESSES:
        page.goto(url)
        yield url


def ordering(page):
    page.goto("/products/p%230/")
    press(page, "Add to cart")
    yield "full cart"
    press(page, "Continue to checkout")
    yield "checkout"
    details = {"name": "Zoë Ash", "address": "1 Mill Lane", "email": "zoe@example.com"}
    for name, value in details.items():
        page.locator(f"[name=delivery-{name}]").fill(value)
    products.update(products.get("p#0"), price=1)
    press(page, "Place order")
    yield "order conflict"
    press(page, "Order what is available")
    yield "an order that awaits a transfer"
    press(page, "Ship order")
    yield "shipping before it is paid"
    press(page, "Ship it unpaid")
    page.goto(page.get_by_role("link", name="Take back and refund").get_attribute("href"))
    yield "a return"
    page.goto("/settings/")
    page.get_by_label("Name").fill("W" * 60)
    press(page, "Save")
    page.goto("/orders/")
    yield "own orders"
    page.goto("/queue/?all=1")
    press(page, "Packing slips")
    yield "packing slips"


def keeping_shop(page):
    page.goto("/race/")
    press(page, "Run the race")
    yield "race result"
    page.goto("/products/-/new/")
    press(page, "Save")
    yield "form with errors"
    page.goto("/products/-/import/")
    rows = b"id,name,price,stock\ntote,Bag,30,1\nnew,New,2,3\nbad,Bad,much,1\n"
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": rows}
    page.locator("[type=file]").set_input_files(file)
    press(page, "Preview")
    yield "import preview"
    page.goto("/users/U1/access/")
    press(page, "Make a reset link")
    yield "reset link"
    page.goto("/projects/P2/edit/")
    page.get_by_label("Name").fill("W" * 250)
    projects.update(projects.get("P2"), name="Theirs")
    press(page, "Save")
    yield "edit conflict"
    projects.delete(projects.get("P2"))
    press(page, "Save these choices")
    yield "deleted during an edit"


def as_a_stranger(page):
    page.goto("/products/-/new/")
    page.get_by_label("Name").fill("Kept")
    other_tab = page.context.new_page()
    other_tab.goto("/")
    press(other_tab, "Sign out")
    other_tab.close()
    press(page, "Save")
    yield "sign in to go on"
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    yield "a form that was kept"
    press(page, "Sign out")
    for url in ("/", "/products/shirt-m/", "/accounts/signup/"):
        page.goto(url)
        yield f"{url} to a stranger"


def every_answer(page):
    """The pages that only a form leads to. Like each walk, it yields a name at each page."""
    for walk in (ordering, keeping_shop, as_a_stranger):
        yield from walk(page)


def unreachable_by_keyboard(page, part):
    # A radio group is one stop, within which the arrow keys move.
    controls = "a[href], button, summary, select, textarea, input:not([type=hidden], [type=radio])"
    stops = page.locator(part).evaluate(
        """(part, selector) => {
            part.querySelectorAll("details").forEach(details => details.open = true);
            const all = [...part.querySelectorAll(selector)];
            window.missed = new Set(all.filter(it => it.ariaHidden !== "true"));
            part.tabIndex = -1;
            part.focus();
            document.addEventListener("focusin", event => missed.delete(event.target));
            // Each part of a date or a time is a stop.
            const more = part.querySelectorAll("[type^=date], [type=radio]").length;
            return missed.size + 6 * more + 1;
        }""",
        controls,
    )
    for _ in range(stops):
        page.keyboard.press("Tab")
    return page.evaluate("[...missed].map(control => control.outerHTML)")


def faults_of(page, viewport, scheme, **options):
    page.set_viewport_size(viewport)
    page.emulate_media(color_scheme=scheme)
    # Only these come back, since sending all of axe's results takes longer than finding them.
    faults = page.evaluate(
        """async options => (await axe.run({...options, resultTypes: ["violations"]})).violations
            .filter(it => ["serious", "critical"].includes(it.impact))
            .map(it => `${it.id}: ${it.nodes[0].html}`)""",
        options,
    )
    if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
        faults.append("wider than the screen")
    return [f"{scheme}, {fault}" for fault in faults]


@pytest.mark.parametrize(("walk", "least"), [(every_route, 65), (every_answer, 15)])
def test_every_page_passes_axe_fits_the_screen_and_works_by_keyboard(visit, walk, least):
    fill_the_shop()
    page = visit("admin", "/", java_script_enabled=True)
    page.add_init_script(Axe().axe_script)
    faults, seen = [], 0
    for name in walk(page):
        seen += 1
        # The markup is the same, so only the rules about colour can find more here.
        found = faults_of(page, DESKTOP, "dark", runOnly=["color-contrast", "link-in-text-block"])
        found += faults_of(page, PHONE, "light")
        # The header and the footer are the same everywhere.
        found += unreachable_by_keyboard(page, "body" if name == "home" else "main")
        faults += [f"{name}: {fault}" for fault in found]
    assert not faults, "\n".join(faults)
    assert seen >= least


def test_an_order_can_be_placed_with_the_keyboard_alone(visit):
    page = visit(None, "/accounts/login/?next=/products/p%25230/")
    # Chromium applies autofocus when it first draws the page, which can be after it has loaded.
    expect(page.get_by_label("Username")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.type("abel")
        page.keyboard.press("Tab")
        page.keyboard.type(f"{PASSWORD}\n")
    for _ in range(20):
        if page.locator("[name=quantity]:focus").count():
            break
        page.keyboard.press("Tab")
    with page.expect_navigation():
        page.keyboard.type("2\n")
    assert [order.quantities for order in orders.of("U1")] == [{"p#0": 2}]
