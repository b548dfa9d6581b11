"""Who may use a route. The buyer is the user U1, who owns the sample game and order."""

ANYONE = {"stranger", "buyer", "other_buyer", "staff"}
MEMBERS = ANYONE - {"stranger"}
OWNER = {"buyer", "staff"}
STAFF = {"staff"}

ORDER = "SAMPLE-ORDER"


def entity_pages(name, ids, writers):
    return {
        f"{name}-list": (ids[:-1], ANYONE),
        f"{name}-create": (ids[:-1], writers),
        f"{name}-detail": (ids, ANYONE),
        f"{name}-edit": (ids, writers),
        f"{name}-delete": (ids, writers),
    }
