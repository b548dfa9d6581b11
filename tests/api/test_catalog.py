from decimal import Decimal
from functools import partial

from catalog.models import movements, products
from tests.support.api import caller, statuses
from tests.support.rows import at_once, put_own_row
from tests.support.stock import buy, move

ONE = "/api/products/p%231/"


def test_a_product_has_its_price_as_text_and_nothing_of_the_books(stranger):
    reply = stranger.get(ONE)
    product = reply.json()
    assert [product[it] for it in ("id", "name", "price", "available")] == [
        "p#1",
        "Product 1",
        "24.50",
        4,
    ]
    assert reply["ETag"] == f'"{products.get("p#1").stamp}"'
    assert not product.keys() & {"quantity", "units_sold", "shortfall"}
    assert stranger.listed("/api/products/?page_size=4") == [f"p#{n}" for n in range(6)]


def test_another_program_s_price_is_shown_as_it_is_charged(buyer):
    put_own_row("PRODUCT", "odd", Name="Odd", price=Decimal("3.3000000000000003"), quantity=1)
    line = {
        "product": "odd",
        "quantity": 1,
        "price": buyer.get("/api/products/odd/").json()["price"],
    }
    assert buyer.make("/api/orders/", {"lines": [line]})["total"] == line["price"] == "3.30"


def test_of_twenty_changes_with_one_etag_one_wins(staff):
    etag = staff.get(ONE)["ETag"]
    # Two that change different attributes would both pass a merge.
    changes = [{("name", "sku", "description", "category")[n % 4]: f"v{n}"} for n in range(20)]
    replies = at_once(*(partial(staff.send, "PATCH", ONE, it, etag=etag) for it in changes))
    assert statuses(replies) == [200] + [412] * 19
    won, now = next(it for it in replies if it.status_code == 200), staff.get(ONE)
    assert (won.json(), won["ETag"]) == (now.json(), now["ETag"])
    assert all(it.json()["current"] == now.json() for it in replies if it is not won)


def test_a_change_needs_the_etag_and_cannot_set_the_stock(staff):
    assert staff.send("PATCH", ONE, {"name": "A"}).status_code == 428
    assert staff.send("DELETE", ONE).status_code == 428
    for name in ("available", "quantity", "id"):
        assert list(staff.patch(ONE, {name: 99}).json()["fields"]) == [name]
    assert staff.patch(ONE, staff.get(ONE).json() | {"price": 3.5}).json()["price"] == "3.50"
    assert products.get("p#1").quantity == 4


def test_a_new_product_has_its_opening_stock_and_its_etag_is_good(staff, manage):
    new = {"id": "a/b c", "name": "Mug", "price": "7", "stock": 5, "group": "mugs", "variant": "S"}
    made = staff.post("/api/products/", new, key="k")
    assert (made.status_code, made.json()["available"]) == (201, 5)
    assert staff.send("PATCH", made["Location"], {"sku": "M"}, etag=made["ETag"]).status_code == 200
    assert staff.post("/api/products/", new, key="k").json()["sku"] == "M"
    assert staff.post("/api/products/", new).status_code == 409
    assert list(staff.post("/api/products/", new | {"id": "c"}).json()["fields"]) == ["variant"]
    assert [it.change for it in movements.of("a/b c")] == [5]
    assert staff.listed("/api/products/?search=mugs") == ["a/b c"]
    assert staff.listed("/api/products/?list=variants&group=mugs") == ["a/b c"]
    assert manage("check_stock").returncode == 0


def test_a_product_that_is_not_counted_shows_no_number(staff):
    made = staff.make(
        "/api/products/", {"id": "art", "name": "Art", "price": "1", "counted": False}
    )
    assert (made["available"], made["counted"], made["on_sale"]) == (None, False, True)


def test_deleting_a_sold_product_archives_it_and_hides_it_from_lists(staff, stranger):
    buy("p#1")
    assert staff.delete(ONE).json()["archived"] is True
    assert staff.delete("/api/products/p%232/").status_code == 204
    assert stranger.listed("/api/products/") == ["p#0", "p#3", "p#4", "p#5"]
    assert "p#1" in staff.listed("/api/products/")


def test_a_delivery_sent_many_times_is_recorded_once(staff):
    send = partial(staff.post, f"{ONE}movements/", {"kind": "received", "units": 3}, key="van")
    assert statuses(at_once(*[send] * 8)) == [201] * 8
    assert staff.listed(f"{ONE}movements/", "change") == [3, 4]
    assert staff.post(f"{ONE}movements/", {"kind": "written_off", "units": 8}).status_code == 409
    assert products.get("p#1").available == 7


def test_a_count_survives_a_sale_but_not_a_delivery(staff):
    count = partial(staff.post, f"{ONE}movements/", {"kind": "counted", "units": 9})
    assert count().status_code == 428
    etag = staff.get(f"{ONE}stock/")["ETag"]
    buy("p#1")
    assert count(etag=etag).json()["change"] == 5
    etag = staff.get(f"{ONE}stock/")["ETag"]
    move("p#1", "received", 2)
    stale = count(etag=etag)
    assert (stale.status_code, stale.json()["current"]["on_hand"]) == (412, 11)


def test_a_private_user_exists_only_for_themselves_and_staff(stranger, buyer, staff):
    kim, _ = caller("kim"), caller("kit")
    (id,) = set(kim.listed("/api/users/")) - {"U1", "U2"}
    kim.make(f"/api/users/{id}/games/", {"id": "G", "name": "Go"})
    for url in ("", "games/", "games/G/", "memberships/"):
        replies = (it.get(f"/api/users/{id}/{url}") for it in (stranger, buyer, kim, staff))
        assert [reply.status_code for reply in replies] == [404, 404, 200, 200]
    assert kim.get(f"/api/users/{id}/").json().keys() == {"id", "name", "description", "archived"}
    for query in ("search=ki", "id__startswith=user-"):
        page = buyer.get(f"/api/users/?{query}&page_size=1").json()
        assert (page["results"], page["next"]) == ([], None)


def test_staff_add_and_remove_users_and_members(staff, buyer):
    user = staff.make("/api/users/", {"name": "Jo"}, key="k")
    assert user["id"].startswith("user-")
    assert staff.make("/api/users/", {"name": "Jo"}, key="k") == user
    url = f"/api/users/{user['id']}/"
    assert staff.post(f"{url}memberships/", {"id": "nowhere", "role": "Lead"}).status_code == 400
    staff.make(f"{url}memberships/", {"id": "P1", "role": "Lead"})
    assert staff.delete("/api/projects/P1/").status_code == 409
    assert staff.delete(url).status_code == 204
    assert staff.get(f"{url}games/").status_code == 404
    assert staff.delete("/api/users/U1/").json()["archived"] is True
    assert buyer.get("/api/orders/").status_code == 401
