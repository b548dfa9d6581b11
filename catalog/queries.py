"""Reads for a product's page."""

from catalog.models import Product, products
from tablestock import is_upgraded

MAX_CHOICES = 299


def variants_of(product: Product) -> list[Product]:
    """Its group's products in the order of adding, or none if there is nothing to choose."""
    if not (product.group and is_upgraded(Product.by_group)):
        return []
    variants = products.through(Product.by_group, product.group).page(size=MAX_CHOICES).items
    return variants if any(variant.id != product.id for variant in variants) else []
