from tests.support.routes.people import STAFF

RULES = {
    "product-import": ([], STAFF),
    "product-export": ([], STAFF),
}
