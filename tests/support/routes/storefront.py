from io import BytesIO

from PIL import Image

from catalog.models.picture import Logo, Picture, logos, pictures
from catalog.shop import stored_shop
from tests.support.routes.people import ANYONE, STAFF

RULES = {
    "home": ([], ANYONE),
    "categories": ([], ANYONE),
    "settings": ([], STAFF),
    "product-picture": (["p#1"], STAFF),
    "picture": (["p#1", "sample"], ANYONE),
    "logo": (["sample"], ANYONE),
}


def add_samples():
    Image.new("RGB", (1, 1)).save(file := BytesIO(), "WEBP")
    pictures.create(Picture(parent_id="p#1", id="sample", webp=file.getvalue()))
    logos.create(Logo(parent_id=stored_shop().id, id="sample", webp=file.getvalue()))
