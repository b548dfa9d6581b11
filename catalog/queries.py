"""Reads for the catalogue's pages."""

from catalog.models import Membership, Product, Project, User, products, projects, users
from tablestock import Page, is_upgraded

MAX_CHOICES = 299


def with_users(page: Page[Membership]) -> list[tuple[Membership, User | None]]:
    found = users.get_many(membership.parent_id for membership in page)
    return [(membership, found.get(membership.parent_id)) for membership in page]


def with_projects(page: Page[Membership]) -> list[tuple[Membership, Project | None]]:
    found = projects.get_many(membership.id for membership in page)
    return [(membership, found.get(membership.id)) for membership in page]


def variants_of(product: Product, cursor: str | None = None) -> Page[Product]:
    """A page of its group's products in their order, or none if there is nothing to choose."""
    if not (product.group and is_upgraded(Product.by_group)):
        return Page([])
    listing = products.through(Product.by_group, product.group).where(lambda it: not it.deleting)
    page = listing.page(cursor, MAX_CHOICES)
    return page if cursor or any(variant.id != product.id for variant in page) else Page([])
