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


def variants_of(product: Product) -> list[Product]:
    """Its group's products in the order of adding, or none if there is nothing to choose."""
    if not (product.group and is_upgraded(Product.by_group)):
        return []
    variants = products.through(Product.by_group, product.group).page(size=MAX_CHOICES).items
    return variants if any(variant.id != product.id for variant in variants) else []
