from tests.support.routes.people import ANYONE, MEMBERS, STAFF, entity_pages

RULES = {
    **entity_pages("user", ["U1"], STAFF),
    "user-access": (["U1"], STAFF),
    "user-restore": (["U1"], STAFF),
    "login": ([], ANYONE),
    "logout": ([], ANYONE),
    "signup": ([], ANYONE),
    "password_change": ([], MEMBERS),
}
