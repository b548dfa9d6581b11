"""Uploaded pictures: a row for each size, outside `GSI1`, deleted with what it shows."""

from catalog.models.product import Product
from catalog.models.shop import Shop
from tablestock import Children, Entity, Field, child_of


class Bytes(Field[bytes]):
    attr_type = "B"

    def __init__(self) -> None:
        super().__init__(None, b"")


class Image(Entity):
    """Its ID is the picture's name and a size, such as `3f9c…-small`."""

    never_shown = True

    webp: Bytes = Bytes()


class Picture(Image):
    key = child_of(Product, "#PICTURE")


class Logo(Image):
    key = child_of(Shop, "#LOGO")


pictures = Children(Picture)
logos = Children(Logo)
