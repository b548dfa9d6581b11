from catalog.models import Membership, memberships
from tests.support.routes.people import OWNER, STAFF, entity_pages

RULES = {
    **entity_pages("project", ["P1"], STAFF),
    **entity_pages("game", ["U1", "G1"], OWNER),
    **entity_pages("membership", ["U1", "P1"], STAFF),
    "project-join": (["P1"], STAFF),
    "project-leave": (["P1"], STAFF),
    "order-export": ([], STAFF),
    "reports": ([], STAFF),
    "low-stock": ([], STAFF),
    "table": ([], STAFF),
}


def add_samples():
    memberships.create(Membership(parent_id="U1", id="P1", role="Lead"))
