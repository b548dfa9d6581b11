from tests.support.routes.people import ORDER, OWNER

# With cards off, as they are here, the webhook is for nobody.
RULES = {"stripe-webhook": ([], set()), "card-return": ([ORDER], OWNER)}
