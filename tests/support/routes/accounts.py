from catalog.models import User, users
from tests.support.routes.people import ANYONE, MEMBERS, STAFF, entity_pages

RULES = {
    **entity_pages("user", ["U1"], STAFF),
    "user-access": (["U1"], STAFF),
    "user-restore": (["U1"], STAFF),
    "user-erase": (["LEAVING"], STAFF),
    "user-reset-link": (["U1"], STAFF),
    "account": ([], MEMBERS),
    "tokens": ([], MEMBERS),
    "resume": (["gone"], MEMBERS),
    "password_reset": ([], ANYONE),
    "password_reset_done": ([], ANYONE),
    "password_reset_confirm": (["YWJlbA", "old-link"], ANYONE),
    "password_reset_complete": ([], ANYONE),
    "login": ([], ANYONE),
    "logout": ([], ANYONE),
    "signup": ([], ANYONE),
    "password_change": ([], MEMBERS),
}


def add_samples():
    users.create(User(id="LEAVING", name="Lee"))
