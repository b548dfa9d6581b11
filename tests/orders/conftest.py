from tests.support.paying import provider  # noqa: F401
