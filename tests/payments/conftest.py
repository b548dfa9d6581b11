from tests.support.stripe import stripe  # noqa: F401
