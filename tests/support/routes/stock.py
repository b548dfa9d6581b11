from tests.support.routes.people import STAFF

RULES = {
    "product-stock": (["p#1"], STAFF),
    "product-counting": (["p#1"], STAFF),
    "drop-start": (["p#1"], STAFF),
    "drop-end": (["p#1"], STAFF),
    "race": ([], STAFF),
}
