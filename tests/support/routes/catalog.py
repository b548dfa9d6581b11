from tests.support.routes.people import ANYONE, STAFF, entity_pages

RULES = {
    "home": ([], ANYONE),
    **entity_pages("product", ["p#1"], STAFF),
    "product-restore": (["p#1"], STAFF),
}
