from tests.support.routes.people import ANYONE

RULES = {"api": ((), ANYONE)}
