"""Finding the products that a file means, where it does not give their IDs."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.functional import cached_property

from catalog.cards import variants_in
from catalog.models import Product, products
from tablestock import Invalid, plain_words

# Past this many, one pass over the products takes fewer calls than a query for each.
_FEW_GROUPS = 100


def variants_of(groups: set[str]) -> Iterator[Product]:
    if len(groups) > _FEW_GROUPS:
        return (it for it in products.all() if it.group in groups and not it.archived)
    return (variant for group in groups for variant in variants_in(group))


class Catalogue:
    """One pass over the products, made when it is first needed, serves any number of rows."""

    def with_sku(self, sku: str, name: str = "") -> str | None:
        """The ID of the product that has it. A name tells apart sizes that share one."""
        found = self._by_sku.get(sku, [])
        if len(found) > 1:
            found = [each for each in found if each[1] == _plain(name)] or found
        if len(found) > 1:
            ids = f"“{found[0][0]}” and “{found[1][0]}”"
            raise Invalid(f"{ids} both have the SKU “{sku}”. Give the ID")
        return found[0][0] if found else None

    def with_name(self, name: str) -> str | None:
        """The ID of the only product that has it."""
        found = self._by_name.get(_plain(name), [])
        return found[0] if len(found) == 1 else None

    @cached_property
    def _by_sku(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for product in products.all():
            found[product.sku].append((product.id, _plain(str(product))))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for named in self._by_sku.values():
            for id, name in named:
                found[name].append(id)
        return found


def _plain(name: str) -> str:
    """“Boot - 39” is “Boot (39)”."""
    return " ".join(plain_words(name)) or name
