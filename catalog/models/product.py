"""What the shop sells."""

from catalog.models.named import Named
from catalog.models.stocked import Stocked
from tablestock import Independents, independent


class Product(Stocked, Named):
    key = independent("PRODUCT")


products = Independents(Product)
