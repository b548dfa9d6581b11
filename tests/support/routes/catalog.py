from tests.support.routes.people import STAFF, entity_pages

RULES = {
    **entity_pages("product", ["p#1"], STAFF),
    "product-variants": (["p#1"], STAFF),
    "variants-order": (["p#1"], STAFF),
    "product-restore": (["p#1"], STAFF),
}
