"""Walking through the sample shop: who does it, where they can go, and the steps they share."""

from typing import NamedTuple

from django.utils.functional import cached_property

from accounts.operations import open_account
from catalog.models import products
from tests.support.visitors import Visitor

PASSWORD = "correct horse battery"
# What staff can read.
PAGES = """
    / /products/ /products/?q=product+3 /products/p%230/ /products/p%230/stock/ /cart/ /orders/
    /users/ /users/U1/ /users/U1/games/ /users/U1/games/G1/ /users/U1/memberships/
    /users/U1/access/ /projects/ /projects/P1/ /projects/P1/edit/ /projects/P1/delete/
    /queue/ /queue/shipped/ /queue/cancelled/ /table/?pk=USER%23U1 /table/?index=PRODUCT
    /products/-/import/ /products/-/export/ /queue/-/export/
""".split()  # noqa: SIM905


class People:
    @cached_property
    def buyer(self):
        return Visitor(open_account("abel", None, user_id="U1"))

    @cached_property
    def staff(self):
        return Visitor(open_account("admin", None, staff=True))


class Form(NamedTuple):
    visitor: Visitor
    url: str
    data: dict

    def send(self):
        return self.visitor.post(self.url, self.data)


def form(visitor, url, button, **typed):
    return Form(visitor, *visitor.open(url).form(button, **typed))


def fill_cart(visitor):
    for id in ("p%230", "p%234"):
        visitor.open(f"/products/{id}/").press("Add to cart")


def quantities(page):
    return [box["value"] for box in page.html.select("input[name^=quantity-]")]


def stock(*ids):
    return [products.get(id).quantity for id in ids]
