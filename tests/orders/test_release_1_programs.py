"""The shop's own functions, called as a program written against release 1 calls them."""

from django.contrib.auth import authenticate
from django.contrib.sessions.backends.signed_cookies import SessionStore

from accounts.models import SignedIn
from catalog import queries
from catalog.models import Membership, memberships, products
from orders.cart import Cart
from orders.operations import place_order
from orders.queries import queue
from orders.wants import Want


def test_a_cart_takes_an_id_and_a_quantity():
    cart = Cart(SessionStore())
    cart.add("a", 2)
    assert [cart.add_once("form", "a", 1) for _ in range(2)] == [True, False]
    assert cart.quantities == {"a": 3}


def test_a_queue_is_a_whole_listing(shop):
    placed = [place_order("U1", [Want("p#0", 1)]).order.id for _ in range(3)]
    assert [order.id for order in queue("placed")] == placed
    assert len(queue("placed").page(size=2)) == 2


def test_the_catalogue_s_queries_answer(shop):
    products.update(products.get("p#0"), archived=True)
    memberships.create(Membership(parent_id="U1", id="P1", role="Member"))
    page = memberships.of("U1").page()
    assert len(list(queries.visible(products.all(), archived=False))) == 5
    assert queries.with_projects(page)[0][1].name == "Project 1"
    assert queries.with_users(page)[0][1].name == "Abel"


def test_a_superuser_s_password_is_the_second_argument():
    SignedIn.objects.create_superuser("boss", "a test password")
    assert authenticate(username="boss", password="a test password").is_staff
